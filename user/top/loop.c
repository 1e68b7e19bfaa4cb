// SPDX-License-Identifier: GPL-2.0
#include "top/loop.h"

#include <signal.h>
#include <unistd.h>

#include "base/signals.h"
#include "base/sysfs.h"
#include "capture/io_loop.h"
#include "capture/live.h"
#include "model/formula_file.h"
#include "symbols/files/memo.h"
#include "top/screen.h"

struct top {
	struct capture *capture;
	struct screen *screen;
	struct slice slice;
	u64 interval_ns;
	int signal_fd;
	bool quit;
};

static void read_signals(struct top *top)
{
	for (int number; (number = signals_next(top->signal_fd));) {
		if (number == SIGWINCH)
			screen_resize(top->screen);
		else
			top->quit = true;
	}
}

static bool show_one_interval(struct top *top, GError **error)
{
	struct capture *capture = top->capture;
	const u64 deadline_ns = capture->drained_ns + top->interval_ns;
	struct result *result;

	if (!slice_begin(&top->slice, capture, error))
		return false;
	for (;;) {
		if (!capture_wait(capture, deadline_ns, error) ||
		    !screen_read_keys(top->screen, &top->quit, error))
			return false;
		read_signals(top);
		if (top->quit)
			return true;
		if (capture_now(&capture->context) >= deadline_ns)
			break;
		if (!capture_drain(capture, top->slice.writer, error))
			return false;
	}
	memo_age();
	sysfs_refresh();
	result = slice_finish(&top->slice, capture, error);
	return result && screen_show(top->screen, result, error);
}

static bool show_until_quit(struct top *top, const struct view *view, GError **error)
{
	struct capture_context *context = &top->capture->context;
	bool ok = true;

	top->screen = screen_open(view, context->settings, error);
	if (!top->screen)
		return false;
	capture_watch(context, top->signal_fd);
	capture_watch(context, STDIN_FILENO);
	memo_enable();
	formula_files_keep();
	io_loop_stay_on_cpu(context->loop);
	while (ok && !top->quit)
		ok = show_one_interval(top, error);
	slice_discard(&top->slice);
	screen_close(top->screen);
	return ok;
}

bool top_run(const struct view *view, const struct settings *settings, u64 interval_ns,
	     void (*warn_all)(GPtrArray *warnings), GError **error)
{
	struct top top = { .interval_ns = interval_ns };
	g_autoptr(GPtrArray) warnings = notes_new();
	struct capture *capture;
	bool ok;

	top.signal_fd = signals_take((const int[]){ SIGWINCH, 0 }, error);
	if (top.signal_fd < 0)
		return false;
	sysfs_refresh();
	capture = capture_open(settings, 0, warnings, error);
	top.capture = capture;
	warn_all(warnings);
	ok = capture && capture_start(capture, error) && show_until_quit(&top, view, error);
	g_clear_pointer(&capture, capture_close);
	signals_release(top.signal_fd);
	return ok;
}
