// SPDX-License-Identifier: GPL-2.0
/* `pwrread record`, and plain `pwrread`, which also prints the summary. */
#include "capture/record.h"

#include <unistd.h>

#include "analysis/storm_rules.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/report.h"

#define DEFAULT_DURATION_NS (10 * NSEC_PER_SEC)

static const struct option_spec record_options[] = {
	{ "record", "output", 'o', "FILE", "where to save the result (" DEFAULT_RESULT ")" },
	{ "record", "duration", 'd', "SECONDS",
	  "how long to capture; a COMMAND that still runs then gets SIGTERM (until COMMAND ends; without one, 10 s, or for record until Ctrl-C)" },
	{ "record", "max-size", 0, "SIZE",
	  "end the capture when its file is this large, before compression; a COMMAND goes on" },
};
DEFINE_OPTIONS(record_options);

static void announce(const struct recording *recording, GPtrArray *warnings)
{
	g_autofree char *duration = text_duration((double)recording->duration_ns);

	say_all(warnings);
	if (!isatty(STDERR_FILENO) || recording->command)
		return;
	if (recording->duration_ns)
		say("capturing for %s into %s; Ctrl-C ends it sooner", duration, recording->path);
	else
		say("capturing into %s until Ctrl-C", recording->path);
}

static const char *result_path(const struct invocation *invocation)
{
	const char *path = settings_get(invocation->settings, "output");

	return path ? path : DEFAULT_RESULT;
}

static bool capture(const struct invocation *invocation, u64 default_ns, GError **error)
{
	g_autoptr(GPtrArray) warnings = notes_new();
	struct recording recording = {
		.settings = invocation->settings,
		.path = result_path(invocation),
		.duration_ns = invocation->command ? 0 : default_ns,
		.command = invocation->command,
		.started = announce,
		.warn_all = say_all,
	};

	if (!settings_time(invocation->settings, "duration", &recording.duration_ns, error))
		return false;
	if (!recording.duration_ns && settings_get(invocation->settings, "duration"))
		return fail(error, "--duration must be more than 0 seconds");
	if (!settings_size(invocation->settings, "max-size", &recording.max_bytes, error))
		return false;
	if (!recording.max_bytes && settings_get(invocation->settings, "max-size"))
		return fail(error, "--max-size must be more than 0 bytes");
	return record(&recording, warnings, error);
}

static enum exit_status run_record(const struct invocation *invocation, GError **error)
{
	return capture(invocation, 0, error) ? EXIT_DONE : EXIT_ERROR;
}

static enum exit_status run_plain(const struct invocation *invocation, GError **error)
{
	struct storm_limits limits;

	/* Checked before capturing, so that a mistyped option does not waste a whole capture. */
	if (!storm_limits_parse(&limits, invocation->settings, error) ||
	    !capture(invocation, DEFAULT_DURATION_NS, error) ||
	    !report_file(result_path(invocation), invocation->settings, NULL, error))
		return EXIT_ERROR;
	return EXIT_DONE;
}

static const struct command plain_command = {
	.name = "",
	.usage = "[options] [-- COMMAND]",
	.help = "Says what wakes this machine, who armed it, and what it costs. With no other command it captures the whole system, saves the result and prints the summary. Capturing needs root, and 'insmod pwrtrace.ko' or --no-module.",
	.examples = "  pwrread                           capture for ten seconds\n"
		    "  pwrread -- ./server --selftest    capture while a command runs\n"
		    "  pwrread report --view timers      then look closer\n",
	.option_groups = { "record", "source", "capture", "analysis" },
	.takes_command = true,
	.run = run_plain,
};
DEFINE_COMMAND(plain_command);

static const struct command record_command = {
	.name = "record",
	.order = 10,
	.usage = "[options] [-- COMMAND]",
	.help = "Capture into a result, and print nothing.",
	.examples = "  pwrread record -d 60 -o night.pwr\n"
		    "  pwrread record --buffer 16M -- make -j8\n",
	.option_groups = { "record", "source", "capture" },
	.takes_command = true,
	.run = run_record,
};
DEFINE_COMMAND(record_command);
