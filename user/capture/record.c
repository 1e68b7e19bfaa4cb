// SPDX-License-Identifier: GPL-2.0
#include "capture/record.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/progress.h"
#include "base/signals.h"
#include "base/temp_file.h"
#include "base/text.h"
#include "capture/capture.h"
#include "capture/io_loop.h"
#include "capture/size_limit.h"

/*
 * A quiet machine takes minutes to reach a watermark, and a killed reader would lose all of that.
 * So the reader also drains after a pause, which doubles from the first to the longest. Each write
 * starts kernel timers, which on an idle machine outnumber all others, so there it waits longer.
 */
#define FIRST_PAUSE_NS NSEC_PER_SEC
#define LONGEST_BUSY_PAUSE_NS (10 * NSEC_PER_SEC)
#define LONGEST_IDLE_PAUSE_NS (30 * NSEC_PER_SEC)
#define COMMAND_GRACE_SECONDS 2

struct run {
	const struct recording *recording;
	struct capture *capture;
	struct writer *writer;
	struct size_limit limit;
	char *why_full; /* NULL unless that limit has ended the capture */
	u64 shown_ns; /* the drain that the progress line last showed */
	int signal_fd;
	pid_t child; /* 0 if there is none, or no longer */
	int child_status; /* -1 until it has ended */
	s64 child_deadline_us; /* the end of the duration, as g_get_monotonic_time() */
	bool spares_child;
	bool is_over; /* by a signal or the command's end */
};

pid_t record_spawn(char **command, GError **error)
{
	posix_spawnattr_t attributes;
	sigset_t none;
	pid_t child;
	int code;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	fd_restore_limit();
	code = posix_spawnp(&child, command[0], NULL, &attributes, command, environ);
	fd_raise_limit();
	if (code) {
		errno = code;
		child = 0;
		fail_errno(error, "cannot run the command '%s'", command[0]);
	}
	posix_spawnattr_destroy(&attributes);
	return child;
}

static void reap_command(struct run *run)
{
	int status;

	if (!run->child || waitpid(run->child, &status, WNOHANG) != run->child)
		return;
	run->child_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	run->child = 0;
	run->is_over = true;
}

/* Says so if it is the duration that ends it, and not a signal that the user sent. */
static void end_command(struct run *run, GPtrArray *warnings)
{
	const struct timespec grace = { .tv_sec = COMMAND_GRACE_SECONDS };
	sigset_t child_signal;

	reap_command(run);
	if (!run->child)
		return;
	if (!run->is_over)
		note(warnings, "--duration is over, so the command (pid %d) was sent SIGTERM",
		     run->child);
	sigemptyset(&child_signal);
	sigaddset(&child_signal, SIGCHLD);
	kill(run->child, SIGTERM);
	while (run->child && sigtimedwait(&child_signal, NULL, &grace) > 0)
		reap_command(run);
}

static void describe_ending(struct run *run, GPtrArray *warnings)
{
	const struct capture *capture = run->capture;
	g_autofree char *elapsed =
		text_duration((double)(capture->end_ns - capture->context.config.start_ns));

	if (run->why_full) {
		writer_note(run->writer, "The capture ended after %s, because %s.", elapsed,
			    run->why_full);
		note(warnings, "the capture ended after %s, because %s", elapsed, run->why_full);
	}
	if (run->child_status >= 0)
		writer_property(run->writer, "command_status", "%d", run->child_status);
	else if (run->spares_child)
		writer_note(
			run->writer,
			"The command went on after the capture, so it has no status, and the figures cover only a part of it.");
	else if (run->child)
		writer_note(
			run->writer,
			"The command (pid %d) outlived the capture and SIGTERM, so it has no status.",
			run->child);
}

static void read_signals(struct run *run)
{
	for (int number; (number = signals_next(run->signal_fd));) {
		if (number == SIGCHLD)
			reap_command(run);
		else
			run->is_over = true;
	}
}

/* Whoever started the reader counts on the command having ended when the reader has. */
static void wait_for_command(struct run *run, GPtrArray *warnings, const GError *failure)
{
	struct pollfd signals = { .fd = run->signal_fd, .events = POLLIN };

	if (failure)
		note(warnings, "%s", failure->message);
	note(warnings, "the command (pid %d) goes on without the capture", run->child);
	run->recording->warn_all(warnings);
	while (!run->is_over) {
		const s64 left_ms = (run->child_deadline_us - g_get_monotonic_time()) / 1000;

		if (left_ms <= 0)
			break;
		poll(&signals, 1, (int)MIN(left_ms, G_MAXINT));
		read_signals(run);
	}
	end_command(run, warnings);
	if (run->child_status > 0)
		note(warnings, "the command ended with status %d", run->child_status);
}

/*
 * Only after a drain, so that the line wakes the reader no more often. A command has the terminal
 * to itself.
 */
static void show_progress(struct run *run)
{
	const struct capture *capture = run->capture;
	const u64 duration_ns = run->recording->duration_ns;
	const u64 elapsed_ns = capture->drained_ns - capture->context.config.start_ns;
	g_autofree char *size = NULL, *duration = NULL, *count = NULL, *text = NULL;
	g_autoptr(GArray) losses = NULL;
	u64 lost = 0;

	if (run->child || (duration_ns && duration_ns <= PROGRESS_DELAY_NS) ||
	    elapsed_ns < FIRST_PAUSE_NS || capture->drained_ns - run->shown_ns < PROGRESS_DELAY_NS)
		return;
	run->shown_ns = capture->drained_ns;
	losses = capture_losses(capture);
	for (guint i = 0; i < losses->len; i++)
		lost += g_array_index(losses, struct lane_loss, i).lost;
	size = text_size(writer_bytes(run->writer));
	count = text_count((s64)lost);
	duration = g_strdup_printf(" of %.10g s", (double)duration_ns / NSEC_PER_SEC);
	text = g_strdup_printf("capturing, %llu s%s: %s, %s records lost",
			       elapsed_ns / NSEC_PER_SEC, duration_ns ? duration : "", size,
			       lost ? count : "no");
	progress_show(text);
}

static bool is_full(struct run *run)
{
	run->why_full = size_limit_reached(&run->limit, writer_bytes(run->writer));
	return run->why_full;
}

static bool drain_until_over(struct run *run, GError **error)
{
	struct capture *capture = run->capture;
	const u64 start_ns = capture->context.config.start_ns;
	const u64 duration_ns = run->recording->duration_ns;
	const u64 end_ns = duration_ns ? start_ns + duration_ns : G_MAXINT64;
	u64 pause_ns = FIRST_PAUSE_NS, wait_ns = pause_ns;

	for (;;) {
		if (!capture_wait(capture, MIN(capture->drained_ns + wait_ns, end_ns), error))
			return false;
		read_signals(run);
		if (run->is_over || capture_now(&capture->context) >= end_ns)
			return true;
		if (!capture_drain(capture, run->writer, error))
			return false;
		if (is_full(run))
			return true;
		show_progress(run);
		pause_ns = MIN(2 * pause_ns,
			       capture->was_idle ? LONGEST_IDLE_PAUSE_NS : LONGEST_BUSY_PAUSE_NS);
		wait_ns = MIN(pause_ns,
			      size_limit_pause_ns(&run->limit, capture->drained_ns - start_ns));
		wait_ns = MIN(wait_ns, capture_longest_pause_ns(capture));
	}
}

/* Writes the unfinished result. It is named raw_path as soon as it has enough to be opened. */
static bool write_raw(struct run *run, struct temp_file *raw, const char *raw_path,
		      GPtrArray *warnings, GError **error)
{
	const struct recording *recording = run->recording;
	struct capture *capture = run->capture;
	bool ok;

	if (!capture_start(capture, error))
		return false;
	capture_watch(&capture->context, run->signal_fd);
	io_loop_stay_on_cpu(capture->context.loop);
	capture_begin(capture, run->writer);
	if (!writer_ok(run->writer, error))
		return false;
	if (is_full(run))
		return fail(error, "the capture cannot start, because %s; give it more room",
			    run->why_full);
	if (recording->command) {
		g_autofree char *line = g_strjoinv(" ", recording->command);

		writer_property(run->writer, "command", "%s",
				settings_get(capture->context.settings, "no-command-lines") ?
					recording->command[0] :
					line);
		/* The command must not inherit our one CPU. */
		io_loop_leave_cpu(capture->context.loop);
		run->child = record_spawn(recording->command, error);
		if (!run->child)
			return false;
		if (recording->duration_ns)
			run->child_deadline_us = g_get_monotonic_time() +
						 (s64)(recording->duration_ns / NSEC_PER_USEC);
		io_loop_stay_on_cpu(capture->context.loop);
	}

	ok = temp_file_publish(raw, raw_path, error);
	if (ok)
		recording->started(recording, warnings);
	ok = ok && drain_until_over(run, error);
	capture_stop(capture);
	run->spares_child = run->child && (!ok || run->why_full);
	if (!run->spares_child)
		end_command(run, warnings);
	if (!run->child)
		progress_begin("finishing");
	describe_ending(run, warnings);
	return ok && capture_end(capture, run->writer, error);
}

static bool write_finished(struct run *run, const struct temp_file *raw, GError **error)
{
	const char *path = run->recording->path;
	g_autoptr(temp_file_t) finished = temp_file_new(path, error);
	struct writer *writer;
	bool ok;

	if (!finished)
		return false;
	writer = writer_new(finished->fd, path, true);
	ok = capture_finish(run->capture, raw->fd, path, writer, error);
	writer_free(writer);
	if (ok && !temp_file_sync(finished))
		return fail_errno(error, "cannot write %s", path);
	return ok && temp_file_publish(finished, path, error);
}

/* The unfinished result is whole and valid, only larger, so it stands in if finishing fails. */
static bool finish(struct run *run, struct temp_file *raw, const char *raw_path,
		   GPtrArray *warnings, GError **error)
{
	const char *path = run->recording->path;
	g_autoptr(GError) why = NULL;

	if (write_finished(run, raw, &why)) {
		if (strcmp(raw_path, path) != 0)
			unlink(raw_path);
		return true;
	}
	note(warnings, "%s; the result is whole, but left uncompressed and with raw stack bytes",
	     why->message);
	return temp_file_publish(raw, path, NULL) ||
	       fail_errno(error, "cannot rename %s to %s", raw_path, path);
}

static void explain_cut(GError **error, const char *raw_path)
{
	g_autoptr(GError) cause = g_steal_pointer(error);

	fail(error, "%s. The capture is cut short; 'pwrread report %s' opens what was written%s",
	     cause->message, raw_path,
	     cause->code == ENOMEM ? "" : ". Free some space, or choose another place with -o");
}

bool record(const struct recording *recording, GPtrArray *warnings, GError **error)
{
	const char *path = recording->path;
	struct stat earlier;
	bool has_earlier = stat(path, &earlier) == 0 && earlier.st_size;
	g_autofree char *raw_path = g_strconcat(path, has_earlier ? UNFINISHED_SUFFIX : "", NULL);
	struct run run = {
		.recording = recording,
		.signal_fd = signals_take((const int[]){ SIGCHLD, 0 }, error),
		.child_status = -1,
		.child_deadline_us = G_MAXINT64,
	};
	g_autoptr(capture_t) capture = NULL;
	g_autoptr(temp_file_t) raw = NULL;
	bool ok = false;

	if (run.signal_fd < 0)
		return false;
	signal(SIGCHLD, SIG_DFL);
	capture = capture_open(recording->settings, 0, warnings, error);
	raw = capture ? temp_file_new(path, error) : NULL;
	if (raw) {
		run.capture = capture;
		run.writer = writer_new(raw->fd, raw_path, false);
		run.limit = size_limit_begin(raw->fd, recording->max_bytes);
		ok = write_raw(&run, raw, raw_path, warnings, error);
		if (!ok && raw->is_published)
			explain_cut(error, raw_path);
		ok = ok && finish(&run, raw, raw_path, warnings, error);
		progress_end();
		writer_free(run.writer);
	}
	/* The command may run for hours yet, and the device and the disk's space are free meanwhile. */
	g_clear_pointer(&raw, temp_file_free);
	g_clear_pointer(&capture, capture_close);
	if (run.spares_child)
		wait_for_command(&run, warnings, error ? *error : NULL);
	g_free(run.why_full);
	recording->warn_all(warnings);
	signals_release(run.signal_fd);
	return ok;
}
