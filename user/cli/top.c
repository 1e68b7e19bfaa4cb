// SPDX-License-Identifier: GPL-2.0
/* `pwrread top`: the views, live. */
#include <unistd.h>

#include "cli/command.h"
#include "cli/out_of_memory.h"
#include "report/summary.h"
#include "top/loop.h"
#include "top/screen.h"

#define DEFAULT_INTERVAL_NS (2 * NSEC_PER_SEC)
#define MAX_INTERVAL_NS (60 * NSEC_PER_SEC)

static const struct option_spec top_options[] = {
	{ "top", "interval", 'i', "SECONDS", "between refreshes, from 1 to 60 (2)" },
	{ "top", "view", 0, "VIEW", "the view to start with (culprits)" },
};
DEFINE_OPTIONS(top_options);

static const struct view *check_settings(const struct settings *settings, u64 *interval_ns,
					 GError **error)
{
	const char *name = settings_get(settings, "view");
	const struct view *view = view_find(
		name && g_ascii_strcasecmp(name, summary_view.name) ? name : "culprits", error);

	if (!view || !settings_time(settings, "interval", interval_ns, error))
		return NULL;
	if (*interval_ns < NSEC_PER_SEC || *interval_ns > MAX_INTERVAL_NS)
		fail(error,
		     "--interval must be from 1 to 60 seconds: storms are judged over one second");
	else if (settings_get(settings, "from") || settings_get(settings, "to"))
		fail(error, "top shows the last interval; for --from and --to, record a result");
	else if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		fail(error,
		     "top needs a terminal; for a pipe or a script, use 'pwrread' or 'pwrread report'");
	else
		return view;
	return NULL;
}

static enum exit_status run(const struct invocation *invocation, GError **error)
{
	u64 interval_ns = DEFAULT_INTERVAL_NS;
	const struct view *view = check_settings(invocation->settings, &interval_ns, error);

	out_of_memory_set_cleanup(screen_abandon);
	return view && top_run(view, invocation->settings, interval_ns, say_all, error) ?
		       EXIT_DONE :
		       EXIT_ERROR;
}

static const struct command top_command = {
	.name = "top",
	.order = 15,
	.usage = "[options]",
	.help = "Show the views live. Tab chooses a view, Left and Right sort, Enter opens a row's stack.",
	.examples = "  pwrread top\n"
		    "  pwrread top --view timers --interval 5 --cpu 2\n",
	.option_groups = { "top", "source", "capture", "filter", "analysis" },
	.run = run,
};
DEFINE_COMMAND(top_command);
