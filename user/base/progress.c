// SPDX-License-Identifier: GPL-2.0
#include "base/progress.h"

#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LINE_BYTES 128
#define USUAL_COLUMNS 80
#define STALL_MS 1000
#define ERASE_TO_END "\033[K"

static struct {
	FILE *stream;
	const char *task; /* NULL unless the thread runs */
	pthread_t thread;

	/* These take no lock, so that a forked child may set them. */
	_Atomic(const char *) step;
	atomic_ullong total_bytes;
	atomic_ullong done_bytes;

	GMutex lock; /* for what follows, and for the stream */
	GCond changed;
	bool is_stopping;
	bool is_drawn;
	bool is_impatient;
	u64 nr_dropped; /* messages, since the stream stalled */
} progress;

static bool has_terminal(void)
{
	return progress.stream && isatty(fileno(progress.stream)) &&
	       g_strcmp0(getenv("TERM"), "dumb") != 0;
}

/* The call fails on a terminal that does not control this process, which has no background. */
static bool is_in_background(void)
{
	const pid_t foreground = tcgetpgrp(fileno(progress.stream));

	return foreground > 0 && foreground != getpgrp();
}

/* Whether PIPE_BUF bytes can be written at once. A pipe may be full, or a terminal stopped. */
static bool has_room(int wait_ms)
{
	struct pollfd stream = { .fd = fileno(progress.stream), .events = POLLOUT };

	return poll(&stream, 1, wait_ms) != 0;
}

/* Allocates nothing: a thread's first allocation would reserve 64 MiB of addresses. */
static void draw(const char *text)
{
	char line[LINE_BYTES];
	struct winsize size = { 0 };

	if (is_in_background() || !has_room(0))
		return;
	ioctl(fileno(progress.stream), TIOCGWINSZ, &size);
	/* A line that wrapped could not be overwritten. */
	snprintf(line, MIN(sizeof(line), (size_t)size.ws_col ?: USUAL_COLUMNS), "pwrread: %s",
		 text);
	fprintf(progress.stream, "\r%s" ERASE_TO_END, line);
	progress.is_drawn = true;
}

static void erase(void)
{
	if (progress.is_drawn && !is_in_background() &&
	    (!progress.is_impatient || has_room(STALL_MS)))
		fputs("\r" ERASE_TO_END, progress.stream);
	progress.is_drawn = false;
}

static void draw_task(s64 seconds)
{
	const u64 total = progress.total_bytes, done = progress.done_bytes;
	const char *step = progress.step;
	char text[LINE_BYTES], amount[32] = "";

	if (step && total)
		snprintf(amount, sizeof(amount), ", %llu%%", MIN(100 * done / total, 100));
	else if (step && done)
		snprintf(amount, sizeof(amount), ", %llu MiB", done >> 20);
	snprintf(text, sizeof(text), "%s, %lld s%s%s%s", progress.task, seconds, step ? ": " : "",
		 step ?: "", amount);
	draw(text);
}

static void *keep_drawing(void *unused)
{
	const s64 start_us = g_get_monotonic_time();
	s64 next_us = start_us + (s64)(PROGRESS_DELAY_NS / NSEC_PER_USEC);

	g_mutex_lock(&progress.lock);
	while (!progress.is_stopping) {
		if (g_cond_wait_until(&progress.changed, &progress.lock, next_us))
			continue;
		next_us = g_get_monotonic_time();
		draw_task((next_us - start_us) / G_USEC_PER_SEC);
		next_us += G_USEC_PER_SEC;
	}
	g_mutex_unlock(&progress.lock);
	return NULL;
}

void progress_set_stream(FILE *stream)
{
	progress.stream = stream;
}

void progress_show(const char *text)
{
	if (!has_terminal())
		return;
	g_mutex_lock(&progress.lock);
	draw(text);
	g_mutex_unlock(&progress.lock);
}

void progress_begin(const char *task)
{
	if (progress.task || !has_terminal())
		return;
	progress.task = task;
	progress.is_stopping = false;
	if (!thread_start(&progress.thread, keep_drawing))
		progress.task = NULL;
}

bool progress_is_running(void)
{
	return progress.task;
}

void progress_end(void)
{
	g_mutex_lock(&progress.lock);
	progress.is_stopping = true;
	erase();
	g_cond_signal(&progress.changed);
	g_mutex_unlock(&progress.lock);
	if (progress.task)
		pthread_join(progress.thread, NULL);
	progress.task = NULL;
}

void progress_set_patience(bool is_patient)
{
	g_mutex_lock(&progress.lock);
	progress.is_impatient = !is_patient;
	g_mutex_unlock(&progress.lock);
}

/* Only the first message of a stall waits at all. */
static bool put(const char *text)
{
	for (size_t left = strlen(text), part; left; left -= part, text += part) {
		part = MIN(left, PIPE_BUF);
		if (progress.is_impatient && !has_room(progress.nr_dropped ? 0 : STALL_MS))
			return false;
		fwrite(text, 1, part, progress.stream);
	}
	return true;
}

static void tell_of_dropped(void)
{
	char line[LINE_BYTES];

	snprintf(line, sizeof(line), "pwrread: messages dropped while nothing read them: %llu\n",
		 progress.nr_dropped);
	if (put(line))
		progress.nr_dropped = 0;
}

void progress_print_last(const char *text)
{
	if (has_room(0)) {
		const ssize_t ignored G_GNUC_UNUSED = write(fileno(progress.stream), text,
							    strlen(text));
	}
}

void progress_print(const char *text)
{
	g_mutex_lock(&progress.lock);
	erase();
	if (progress.nr_dropped)
		tell_of_dropped();
	progress.nr_dropped += !put(text);
	g_mutex_unlock(&progress.lock);
}

void progress_step(const char *name, u64 total_bytes)
{
	progress.done_bytes = 0;
	progress.total_bytes = total_bytes;
	progress.step = name;
}

void progress_advance(u64 bytes)
{
	progress.done_bytes += bytes;
}
