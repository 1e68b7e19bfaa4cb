// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <unistd.h>

#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/out_of_memory.h"
#include "libraries.h"
#include "model/formula_file.h"
#include "symbols/files/open.h"

#define FIRST_LONG_OPTION 256 /* getopt's codes from here on are places in the options */
#define HELP_CODE 'h'

void say(const char *format, ...)
{
	g_autofree char *text = NULL, *printable = NULL, *line = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	printable = text_printable(text, "");
	line = g_strdup_printf("pwrread: %s\n", printable);
	progress_print(line);
}

void say_all(GPtrArray *messages)
{
	for (guint i = 0; i < messages->len; i++)
		say("%s", (const char *)messages->pdata[i]);
	g_ptr_array_set_size(messages, 0);
}

static const struct command *find_command(const char *name, GError **error)
{
	g_autoptr(GPtrArray) commands = commands_sorted();
	g_autoptr(GString) known = g_string_new(NULL);

	for (guint i = 0; i < commands->len; i++) {
		const struct command *command = commands->pdata[i];

		if (!strcmp(command->name, name))
			return command;
		g_string_append_printf(known, "%s%s", known->len ? ", " : "", command->name);
	}
#ifdef WITHOUT_NCURSES
	if (!strcmp(name, "top")) {
		fail(error, "there is no top, since " WITHOUT_NCURSES);
		return NULL;
	}
#endif
	if (g_str_has_suffix(name, ".pwr"))
		fail(error, "unknown command '%s'; to open a result, run 'pwrread report %s'", name,
		     name);
	else
		fail(error,
		     "unknown command '%s'; the commands are %s. To capture while a program runs, put it after '--'",
		     name, known->str);
	return NULL;
}

struct parser {
	const struct command *command;
	GPtrArray *specs;
	struct settings *settings;
	GPtrArray *arguments;
	bool wants_help;
};

static bool misused(const struct command *command, GError **error, const char *what,
		    const char *word)
{
	return fail(error, "%s '%s'; see 'pwrread %s%s--help'", what, word, command->name,
		    *command->name ? " " : "");
}

static const struct option_spec *spec_for(const struct parser *parser, int code)
{
	for (guint i = 0; i < parser->specs->len; i++) {
		const struct option_spec *spec = parser->specs->pdata[i];

		if (code == FIRST_LONG_OPTION + (int)i || code == spec->letter)
			return spec;
	}
	return NULL;
}

/* Leaves optind at what follows "--". */
static bool parse_options(struct parser *parser, int argc, char **argv, GError **error)
{
	g_autofree struct option *options = g_new0(struct option, parser->specs->len + 2);
	/* '-' gives the arguments in their order, and ':' tells a missing value from a wrong name. */
	g_autoptr(GString) letters = g_string_new("-:h");
	int code;

	for (guint i = 0; i < parser->specs->len; i++) {
		const struct option_spec *spec = parser->specs->pdata[i];

		options[i] = (struct option){ spec->name,
					      spec->value ? required_argument : no_argument, NULL,
					      FIRST_LONG_OPTION + (int)i };
		if (spec->letter)
			g_string_append_printf(letters, "%c%s", spec->letter,
					       spec->value ? ":" : "");
	}
	options[parser->specs->len] = (struct option){ "help", no_argument, NULL, HELP_CODE };

	for (int at = optind; (code = getopt_long(argc, argv, letters->str, options, NULL)) != -1;
	     at = optind) {
		const struct option_spec *spec = spec_for(parser, code);

		if (spec)
			settings_add(parser->settings, spec->name, optarg);
		else if (code == 1)
			g_ptr_array_add(parser->arguments, optarg);
		else if (code == HELP_CODE)
			parser->wants_help = true;
		else
			return misused(parser->command, error,
				       code == ':' ? "a value is missing after" : "unknown option",
				       argv[at]);
	}
	return true;
}

static bool check_arguments(const struct command *command, const struct invocation *invocation,
			    GError **error)
{
	if (invocation->nr_arguments > command->max_arguments)
		return misused(command, error,
			       command->takes_command ? "put a command after '--'; unexpected" :
							"unexpected",
			       invocation->arguments[command->max_arguments]);
	if (invocation->nr_arguments < command->min_arguments)
		return fail(error, "an argument is missing; usage: pwrread %s %s", command->name,
			    command->usage);
	return true;
}

static enum exit_status run_command(const struct command *command, int argc, char **argv,
				    GError **error)
{
	g_autoptr(GPtrArray) specs = command_options(command);
	g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	g_autoptr(settings_t) settings = settings_new();
	struct parser parser = { command, specs, settings, arguments, false };
	struct invocation invocation = { .settings = settings };

	if (!parse_options(&parser, argc, argv, error))
		return EXIT_ERROR;
	if (parser.wants_help) {
		print_help(command, stdout);
		return EXIT_DONE;
	}
	if (command->takes_command && optind < argc)
		invocation.command = &argv[optind];
	for (; !command->takes_command && optind < argc; optind++)
		g_ptr_array_add(arguments, argv[optind]);
	invocation.arguments = (char **)arguments->pdata;
	invocation.nr_arguments = (int)arguments->len;
	return check_arguments(command, &invocation, error) ? command->run(&invocation, error) :
							      EXIT_ERROR;
}

static enum exit_status dispatch(int argc, char **argv, GError **error)
{
	const char *word = argc > 1 ? argv[1] : "";
	const bool is_help = !strcmp(word, "help");
	const bool is_named = *word && *word != '-';
	const struct command *command;

	if (!strcmp(word, "--version")) {
		puts("pwrread " PWRREAD_VERSION);
		return EXIT_DONE;
	}
	if (is_help)
		word = argc > 2 ? argv[2] : "";
	command = find_command(is_named ? word : "", error);
	if (!command)
		return EXIT_ERROR;
	if (is_help) {
		print_help(command, stdout);
		return EXIT_DONE;
	}
	return run_command(command, argc - is_named, argv + is_named, error);
}

/*
 * Otherwise the next file would take a closed stream's number, and our messages with it. Opened the
 * wrong way round, the stand-in fails as the closed stream would.
 */
static void reserve_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	enum exit_status status;

	reserve_closed_streams();
	fd_raise_limit();
	/* Past the limit on file size, a write then fails as it does on a full disk. */
	signal_survive(SIGXFSZ);
	out_of_memory_catch();
	progress_set_stream(stderr);
	/* One of them is in the home directory, whose server may be down. */
	formula_files_guard(is_readable);
	status = dispatch(argc, argv, &error);
	progress_end();
	if ((fflush(stdout) != 0 || ferror(stdout)) && !error) {
		fail_errno(&error, "cannot write the output");
		status = EXIT_ERROR;
	}
	if (error && strstr(error->message, strerror(ENOMEM)))
		say("%s; %s", error->message, out_of_memory_advice());
	else if (error && strstr(error->message, strerror(EFBIG)))
		say("%s; 'ulimit -f' or the file system limits the size of a file", error->message);
	else if (error && strstr(error->message, strerror(EMFILE)))
		say("%s; raise 'ulimit -n'", error->message);
	else if (error)
		say("%s", error->message);
	out_of_memory_release();
	return status;
}
