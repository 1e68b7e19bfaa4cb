// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/progress.h"
#include "base/text.h"
#include "cli/command.h"
#include "import/importer.h"
#include "trace/result.h"

static const struct option_spec import_options[] = {
	{ "import", "output", 'o', "FILE", "where to save the result (" DEFAULT_RESULT ")" },
};
DEFINE_OPTIONS(import_options);

static enum exit_status run(const struct invocation *invocation, GError **error)
{
	const char *output = settings_get(invocation->settings, "output") ?: DEFAULT_RESULT;
	g_autofree char *word = text_shell_word(output);
	g_autoptr(result_t) result = NULL;

	progress_begin("importing");
	if (!import_file(invocation->arguments[0], output, invocation->settings, error))
		return EXIT_ERROR;
	result = result_open(output, error);
	if (!result)
		return EXIT_ERROR;
	say_all(result->notes);
	if (isatty(STDERR_FILENO))
		say("imported; next: pwrread report %s", word);
	return EXIT_DONE;
}

static const struct command import_command = {
	.name = "import",
	.order = 50,
	.usage = "TRACE [options]",
	.help = "Turn another tool's trace or counts into a result. It reads Perfetto traces, perf.data, trace.dat, tracefs and 'trace-cmd report' text, systrace and sleepgraph HTML, and the output of 'atrace -z', 'perf script' and 'perf stat', also compressed or in a zip or tar; TRACE may be - for standard input.",
	.examples =
		"  pwrread import trace.dat -o board.pwr\n"
		"  adb exec-out atrace -z -t 10 sched idle irq | pwrread import - -o phone.pwr\n",
	.option_groups = { "import" },
	.min_arguments = 1,
	.max_arguments = 1,
	.run = run,
};
DEFINE_COMMAND(import_command);
