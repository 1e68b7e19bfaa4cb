// SPDX-License-Identifier: GPL-2.0
#include "cli/report.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/progress.h"
#include "cli/output.h"
#include "report/core_type_key.h"
#include "report/html/html.h"
#include "report/view.h"
#include "analysis/replay/replay.h"
#include "symbols/elf/debuginfod.h"

static const struct option_spec report_options[] = {
	{ "view", "view", 0, "VIEW", "what to show (summary)" },
	{ "view", "group-by", 0, "KEY,...", "a row for each value of these columns" },
	{ "symbols", "sysroot", 0, "DIR", "where the traced machine's binaries are" },
};
DEFINE_OPTIONS(report_options);

static void note_later_capture(struct result *result)
{
	g_autofree char *unfinished = g_strconcat(result->path, UNFINISHED_SUFFIX, NULL);
	struct stat own, other;

	if (fstat(result->fd, &own) == 0 && stat(unfinished, &other) == 0 &&
	    other.st_mtime >= own.st_mtime)
		note(result->notes,
		     "This is the earlier result. A later capture is still running or was cut short, and is in %s.",
		     unfinished);
}

static void say_download_starts(const char *binary)
{
	if (isatty(STDERR_FILENO))
		say("asking debuginfod about %s", binary);
}

static void say_download_failed(const char *why)
{
	say("cannot ask debuginfod (%s), so some names may be missing; check or unset DEBUGINFOD_URLS",
	    why);
}

struct opened *opened_new(const char *path, const struct settings *settings, GError **error)
{
	const char *sysroot = settings_get(settings, "sysroot");
	g_autoptr(opened_t) opened = g_new0(struct opened, 1);

	if (sysroot && !g_file_test(sysroot, G_FILE_TEST_IS_DIR)) {
		fail(error,
		     "--sysroot must be a directory with the traced machine's files, and '%s' is none",
		     sysroot);
		return NULL;
	}
	progress_begin("analysing");
	opened->result = result_open(path, error);
	if (!opened->result)
		return NULL;
	note_later_capture(opened->result);
	opened->symbols = symbols_open(opened->result, sysroot, error);
	if (!opened->symbols)
		return NULL;
	symbols_allow_downloads(opened->symbols,
				&(struct download_listener){ say_download_starts,
							     say_download_failed });
	opened->analysis = analysis_new(opened->result, opened->symbols, settings, error);
	return opened->analysis ? g_steal_pointer(&opened) : NULL;
}

void opened_free(struct opened *opened)
{
	g_clear_pointer(&opened->analysis, analysis_free);
	g_clear_pointer(&opened->symbols, symbols_close);
	result_close(opened->result);
	g_free(opened);
}

static bool print_view(const struct view *view, struct analysis *analysis,
		       const struct table_style *style, FILE *out, GError **error)
{
	const char *group_by = settings_get(analysis->settings, "group-by");
	g_autoptr(table_t) table = NULL;

	if (style->format == FORMAT_HTML)
		return html_report(analysis, out, error);
	table = view_prepare(view, analysis, group_by, error);
	if (!table || (style->sort_by && table_sort_column(table, style->sort_by, error) < 0) ||
	    !analysis_run(analysis, error))
		return false;
	if (style->format == FORMAT_TEXT && !group_by)
		identity_show_instances(analysis, table);
	if (style->format != FORMAT_CSV && !group_by)
		core_type_key_show(table, &analysis->result->header);
	view_fill(view, analysis, table);
	if (style->format != FORMAT_TEXT || !view->print_text || group_by || style->sort_by)
		return output_table(table, style, out, error);
	view->print_text(analysis, table, out);
	return true;
}

bool report_file(const char *path, const struct settings *settings, const char *output_path,
		 GError **error)
{
	const char *name = settings_get(settings, "view");
	const struct view *view = view_find(name ? name : "summary", error);
	g_autoptr(opened_t) opened = NULL;
	g_autoptr(output_t) output = NULL;
	struct table_style style;

	if (!view || !table_style_parse(&style, settings, error))
		return false;
	opened = opened_new(path, settings, error);
	output = opened ? output_open(output_path, error) : NULL;
	return output &&
	       print_view(view, opened->analysis, &style, output_file_for(output, &style), error) &&
	       output_commit(output, error);
}

static enum exit_status run(const struct invocation *invocation, GError **error)
{
	const char *path = invocation->nr_arguments ? invocation->arguments[0] : DEFAULT_RESULT;
	const struct settings *settings = invocation->settings;

	return report_file(path, settings, settings_get(settings, "output"), error) ? EXIT_DONE :
										      EXIT_ERROR;
}

static const struct command report_command = {
	.name = "report",
	.order = 20,
	.usage = "[FILE] [options]",
	.help = "Analyse a result (" DEFAULT_RESULT "), on any machine and without root.",
	.examples = "  pwrread report --view timers\n"
		    "  pwrread report --view wakeups --group-by reason,object,stack\n"
		    "  pwrread report --view hotspots --object epoll_wait --from 2 --to 5\n"
		    "  pwrread report board.pwr --sysroot rootfs/ --view idle --format json\n"
		    "  pwrread report --format html -o report.html\n",
	.option_groups = { "view", "table", "symbols", "filter", "analysis" },
	.max_arguments = 1,
	.lists_views = true,
	.run = run,
};
DEFINE_COMMAND(report_command);
