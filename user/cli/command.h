/* SPDX-License-Identifier: GPL-2.0 */
/* A command of pwrread. Each is declared in a file of its own. */
#ifndef PWR_CLI_COMMAND_H
#define PWR_CLI_COMMAND_H

#include <stdio.h>

#include "base/settings.h"

enum exit_status {
	EXIT_DONE = 0,
	EXIT_GATE = 1, /* a --fail-if gate tripped */
	EXIT_ERROR = 2,
};

struct invocation {
	const struct settings *settings;
	char **arguments; /* ending in NULL */
	int nr_arguments;
	char **command; /* what follows --, for a command that takes one; else NULL */
};

struct command {
	const char *name; /* "" for plain pwrread */
	int order; /* in the help */
	const char *usage; /* after the name */
	const char *help;
	const char *examples; /* lines, indented by two */
	const char *option_groups[6];
	int min_arguments;
	int max_arguments;
	bool takes_command;
	bool lists_views; /* in its help */
	/* Sets *error if it returns EXIT_ERROR, unless it has said all itself. */
	enum exit_status (*run)(const struct invocation *invocation, GError **error);
};

DECLARE_REGISTRY(commands);
#define DEFINE_COMMAND(command) REGISTER(commands, command)

/* A line on standard error, made printable. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Says each of them, and empties the array. */
void say_all(GPtrArray *messages);

/* The command's options, as struct option_spec, in the order of its groups; to be freed. */
GPtrArray *command_options(const struct command *command);
/* The commands in the order of the help; to be freed. */
GPtrArray *commands_sorted(void);
void print_help(const struct command *command, FILE *out);

#endif
