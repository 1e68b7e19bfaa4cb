// SPDX-License-Identifier: GPL-2.0
/* `pwrread watch`: the flight recorder. */
#include "watch/watch.h"

#include "cli/command.h"

#define MAX_SPAN_NS (120 * NSEC_PER_SEC)

static const struct option_spec watch_options[] = {
	{ "watch", "dir", 0, "DIR", "where to save results; made if need be" },
	{ "watch", "before", 0, "SECONDS", "to save from before a storm or SIGUSR1 (10)" },
	{ "watch", "after", 0, "SECONDS", "the most to save from a storm's start on (10)" },
	{ "watch", "calm", 0, "SECONDS", "after which a culprit's storm is a new one (10)" },
	{ "watch", "max-files", 0, "N", "results to keep; the oldest are deleted (20)" },
	{ "watch", "max-bytes", 0, "SIZE", "that they may take together (256M)" },
	{ "watch", "metrics", 0, "FILE", "keep this file for node_exporter's textfile collector" },
};
DEFINE_OPTIONS(watch_options);

static bool parse_span(const struct settings *settings, const char *name, u64 *ns, GError **error)
{
	*ns = 10 * NSEC_PER_SEC;
	if (!settings_time(settings, name, ns, error))
		return false;
	return (*ns >= NSEC_PER_SEC && *ns <= MAX_SPAN_NS) ||
	       fail(error, "--%s must be from 1 to %llu seconds, not '%s'", name,
		    MAX_SPAN_NS / NSEC_PER_SEC, settings_get(settings, name));
}

static bool parse_archive(struct archive *archive, const struct settings *settings, GError **error)
{
	double files = 20;

	archive->directory = settings_get(settings, "dir");
	archive->max_bytes = 256U << 20;
	if (!archive->directory || !*archive->directory)
		return fail(error, "watch needs --dir DIR, a directory for its results");
	if (g_file_test(archive->directory, G_FILE_TEST_EXISTS) &&
	    !g_file_test(archive->directory, G_FILE_TEST_IS_DIR))
		return fail(error, "--dir %s is not a directory", archive->directory);
	if (!settings_real(settings, "max-files", 1, 1e6, &files, error) ||
	    !settings_size(settings, "max-bytes", &archive->max_bytes, error))
		return false;
	archive->max_files = (u32)files;
	if (archive->max_files != files)
		return fail(error, "--max-files must be a whole number");
	return archive->max_bytes || fail(error, "--max-bytes must be more than 0");
}

/* A newer GLib also looks for ./NAME along PATH, where running it would not. */
static bool is_program(const char *name)
{
	g_autofree char *found = NULL;

	if (strchr(name, '/'))
		return g_file_test(name, G_FILE_TEST_IS_EXECUTABLE) &&
		       !g_file_test(name, G_FILE_TEST_IS_DIR);
	found = g_find_program_in_path(name);
	return found;
}

static bool parse(struct watch_config *config, GError **error)
{
	const struct settings *settings = config->settings;
	const char *metrics = config->metrics_path;
	char **command = config->command;

	if (metrics && (!*metrics || (g_file_test(metrics, G_FILE_TEST_EXISTS) &&
				      !g_file_test(metrics, G_FILE_TEST_IS_REGULAR))))
		return fail(error,
			    "--metrics needs a regular file, such as pwrtrace.prom, not '%s'",
			    metrics);
	if (command && !is_program(command[0]))
		return fail(error, "cannot find the command '%s', or it is not executable",
			    command[0]);
	return parse_archive(&config->archive, settings, error) &&
	       parse_span(settings, "before", &config->policy.before_ns, error) &&
	       parse_span(settings, "after", &config->policy.after_ns, error) &&
	       parse_span(settings, "calm", &config->policy.calm_ns, error) &&
	       storm_limits_parse(&config->policy.limits, settings, error);
}

static enum exit_status run_watch(const struct invocation *invocation, GError **error)
{
	struct watch_config config = {
		.settings = invocation->settings,
		.metrics_path = settings_get(invocation->settings, "metrics"),
		.command = invocation->command,
		.say = say,
	};

	return parse(&config, error) && watch_run(&config, error) ? EXIT_DONE : EXIT_ERROR;
}

static const struct command watch_command = {
	.name = "watch",
	.order = 70,
	.usage = "--dir DIR [options] [-- COMMAND]",
	.help = "Stay on, and save the seconds around each timer storm. SIGUSR1 saves the last seconds too. COMMAND runs after each save, with the file as its last argument.",
	.examples =
		"  pwrread watch --dir /var/lib/pwrtrace\n"
		"  pwrread watch --dir storms --metrics /var/lib/prometheus/node-exporter/pwrtrace.prom\n"
		"  pwrread watch --dir storms -- ./upload\n",
	.option_groups = { "watch", "capture", "analysis" },
	.takes_command = true,
	.run = run_watch,
};
DEFINE_COMMAND(watch_command);
