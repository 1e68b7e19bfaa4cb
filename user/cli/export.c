// SPDX-License-Identifier: GPL-2.0
#include "report/export/export.h"

#include <unistd.h>

#include "cli/output.h"
#include "cli/report.h"
#include "libraries.h"

static const struct option_spec export_options[] = {
	{ "export", "format", 0, "FORMAT",
	  "trace-json for Perfetto, folded for flame graphs, or pprof (trace-json)" },
	{ "export", "stacks", 0, "WHAT",
	  "for folded and pprof: samples, wakeups or timers (samples, if the result has any)" },
	{ "export", "output", 'o', "OUT", "write to this file, not to standard output" },
};
DEFINE_OPTIONS(export_options);

static bool write_pprof(struct analysis *analysis, const char *stacks, struct output *output,
			GPtrArray *notes, GError **error)
{
#ifdef WITHOUT_NANOPB
	return fail(error, "cannot write pprof: " WITHOUT_NANOPB);
#else
	if (isatty(fileno(output->target)))
		return fail(error,
			    "a pprof profile is no text for a terminal; name a file with -o");
	return export_pprof(analysis, stacks, output->file, notes, error);
#endif
}

static const char *default_stacks(const struct result *result, GPtrArray *notes)
{
	if (result->header.nr_counters)
		return "samples";
	note(notes, "This result has no samples, so these stacks are of wake-ups.");
	return "wakeups";
}

static bool export_file(const char *path, const struct settings *settings, GPtrArray *notes,
			GError **error)
{
	const char *format = settings_get(settings, "format") ?: "trace-json";
	const char *stacks = settings_get(settings, "stacks");
	const bool is_trace = !g_ascii_strcasecmp(format, "trace-json");
	const bool is_pprof = !g_ascii_strcasecmp(format, "pprof");
	g_autoptr(opened_t) opened = NULL;
	g_autoptr(output_t) output = NULL;
	bool ok;

	if (!is_trace && !is_pprof && g_ascii_strcasecmp(format, "folded") != 0)
		return fail(
			error,
			"export's --format is pprof, trace-json or folded, not '%s'; 'pwrread report' writes tables",
			format);
	if (stacks && is_trace)
		return fail(error, "--stacks needs --format folded or pprof");
	opened = opened_new(path, settings, error);
	output = opened ? output_open(settings_get(settings, "output"), error) : NULL;
	if (!output)
		return false;
	if (!is_trace && !stacks)
		stacks = default_stacks(opened->result, notes);
	if (is_trace)
		ok = export_trace_json(opened->analysis, output->file, notes, error);
	else if (is_pprof)
		ok = write_pprof(opened->analysis, stacks, output, notes, error);
	else
		ok = export_folded(opened->analysis, stacks, output->file, notes, error);
	return ok && output_commit(output, error);
}

static enum exit_status run(const struct invocation *invocation, GError **error)
{
	const char *path = invocation->nr_arguments ? invocation->arguments[0] : DEFAULT_RESULT;
	g_autoptr(GPtrArray) notes = notes_new();

	if (!export_file(path, invocation->settings, notes, error))
		return EXIT_ERROR;
	say_all(notes);
	return EXIT_DONE;
}

static const struct command export_command = {
	.name = "export",
	.order = 55,
	.usage = "[FILE] [options]",
	.help = "Write a result (" DEFAULT_RESULT
		") for Perfetto, or as stacks for a flame graph or pprof.",
	.examples = "  pwrread export --format trace-json -o trace.json\n"
		    "  pwrread export --format folded --stacks wakeups -o wakeups.folded\n"
		    "  pwrread export --format pprof --stacks timers -o timers.pb.gz\n",
	.option_groups = { "export", "symbols", "filter", "analysis" },
	.max_arguments = 1,
	.run = run,
};
DEFINE_COMMAND(export_command);
