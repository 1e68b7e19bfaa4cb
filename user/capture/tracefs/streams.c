// SPDX-License-Identifier: GPL-2.0
#include "capture/tracefs/streams.h"

#include <errno.h>
#include <traceevent/kbuffer.h>
#include <poll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define TIMER_PAUSE_NS (200 * NSEC_PER_MSEC)
#define OTHER_DESCRIPTORS 64
#define PAGE_FOLLOWS_LOSS (1U << 31)

struct page_header {
	u64 time_ns;
	u64 commit;
};

struct stream {
	int fd; /* -1 for a CPU that is not present */
	bool is_watched;
	struct page_header *page;
	struct kbuffer *parser;
	struct raw_event next; /* its data is NULL if the page is used up */
	u64 lost; /* so far */
};

struct streams {
	struct instance *instance;
	struct capture_context *context;
	size_t page_bytes;
	int timer_fd;
	u64 until_ns;
	struct stream *taken; /* its next event was given out, and it is first in the heap */
	struct stream **heap; /* those that have an event in this pass, the earliest first */
	u32 heap_size;
	u32 count;
	struct stream streams[];
};

/* A page has the number only if there was room for it. */
static u64 count_lost(const struct streams *streams, const struct stream *stream)
{
	const int stated = kbuffer_missed_events(stream->parser);
	g_autofree char *file = NULL, *stats = NULL;
	const char *overrun;
	u64 total;

	if (stated > 0)
		return stated;
	file = g_strdup_printf("per_cpu/cpu%u/stats", stream->next.cpu);
	stats = instance_read(streams->instance, file);
	overrun = stats ? strstr(stats, "\noverrun: ") : NULL;
	total = overrun ? g_ascii_strtoull(overrun + strlen("\noverrun: "), NULL, 10) : 0;
	return total > stream->lost ? total - stream->lost : 1;
}

/* A CPU that has never been online has no buffer, and polling its file would fail at once. */
static bool read_page(struct streams *streams, struct stream *stream)
{
	const ssize_t size = stream->fd < 0 ? 0 :
					      read(stream->fd, stream->page, streams->page_bytes);

	if (!stream->is_watched && streams->timer_fd < 0 &&
	    (size > 0 || (size < 0 && errno == EAGAIN))) {
		capture_watch(streams->context, stream->fd);
		stream->is_watched = true;
	}
	return size >= (ssize_t)sizeof(*stream->page) &&
	       kbuffer_load_subbuffer(stream->parser, stream->page) == 0;
}

static bool fill(struct streams *streams, struct stream *stream)
{
	struct raw_event *next = &stream->next;

	while (!next->data) {
		if (!read_page(streams, stream))
			return false;
		/* kbuffer hides the flag if the page starts with a time stamp, so it is read here. */
		if (stream->page->commit & PAGE_FOLLOWS_LOSS) {
			const u64 lost = count_lost(streams, stream);

			next->lost += lost;
			stream->lost += lost;
		}
		next->data = kbuffer_read_event(stream->parser, &next->time_ns);
	}
	next->size = kbuffer_event_size(stream->parser);
	return true;
}

static bool advance(struct streams *streams, struct stream *stream)
{
	if (stream->next.lost)
		stream->next.lost = 0;
	else if (stream->next.data)
		stream->next.data = kbuffer_next_event(stream->parser, &stream->next.time_ns);
	return fill(streams, stream);
}

static bool is_due(const struct streams *streams, const struct stream *stream)
{
	return stream->next.lost || stream->next.time_ns <= streams->until_ns;
}

static void sift_down(struct streams *streams, u32 at)
{
	struct stream **heap = streams->heap, *moving = heap[at];

	for (u32 child; (child = 2 * at + 1) < streams->heap_size; at = child) {
		child += child + 1 < streams->heap_size &&
			 heap[child + 1]->next.time_ns < heap[child]->next.time_ns;
		if (moving->next.time_ns <= heap[child]->next.time_ns)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static void reorder_first(struct streams *streams)
{
	const struct stream *first = streams->heap[0];

	if (!first->next.data || !is_due(streams, first))
		streams->heap[0] = streams->heap[--streams->heap_size];
	sift_down(streams, 0);
}

/* This also clears its last expiry. */
static bool set_timer(const struct streams *streams)
{
	const struct itimerspec pause = { .it_value.tv_nsec = TIMER_PAUSE_NS };

	return timerfd_settime(streams->timer_fd, 0, &pause, NULL) == 0;
}

void streams_begin(struct streams *streams, u64 until_ns)
{
	if (streams->timer_fd >= 0)
		set_timer(streams);
	streams->until_ns = until_ns;
	for (struct stream *stream = streams->streams; stream < streams->streams + streams->count;
	     stream++)
		if (fill(streams, stream) && is_due(streams, stream))
			streams->heap[streams->heap_size++] = stream;
	for (u32 at = streams->heap_size / 2; at-- > 0;)
		sift_down(streams, at);
}

bool streams_next(struct streams *streams, struct raw_event *event)
{
	if (streams->taken)
		advance(streams, g_steal_pointer(&streams->taken));
	if (streams->heap_size)
		reorder_first(streams);
	if (!streams->heap_size)
		return false;
	streams->taken = streams->heap[0];
	*event = streams->taken->next;
	/* A gap that outlasts the pass began within it. */
	event->time_ns = MIN(event->time_ns, streams->until_ns);
	return true;
}

bool streams_next_if(struct streams *streams, u16 type, struct raw_event *event)
{
	struct stream *stream = g_steal_pointer(&streams->taken);

	if (!advance(streams, stream) || stream->next.lost || raw_event_type(&stream->next) != type)
		return false;
	streams->taken = stream;
	*event = stream->next;
	return true;
}

/*
 * Before Linux 6.1 and its backports, poll() ignores buffer_percent. Any event would then wake the
 * reader, whose waking is an event. One marker in the empty buffers shows whether that is so.
 */
static bool has_watermark(const struct streams *streams)
{
	bool is_quiet = instance_write(streams->instance, "tracing_on", "1") &&
			instance_write(streams->instance, "trace_marker", "pwrtrace");

	instance_write(streams->instance, "tracing_on", "0");
	for (u32 cpu = 0; is_quiet && cpu < streams->count; cpu++) {
		struct pollfd file = { .fd = streams->streams[cpu].fd, .events = POLLIN };

		is_quiet = poll(&file, 1, 0) >= 0 && !(file.revents & POLLIN);
	}
	return is_quiet;
}

static bool start_timer(struct streams *streams, GError **error)
{
	streams->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (streams->timer_fd < 0 || !set_timer(streams))
		return fail_errno(error, "cannot set a timer");
	capture_watch(streams->context, streams->timer_fd);
	return true;
}

static bool open_stream(struct streams *streams, u32 cpu, GError **error)
{
	g_autofree char *file = g_strdup_printf("per_cpu/cpu%u/trace_pipe_raw", cpu);
	struct stream *stream = &streams->streams[cpu];

	*stream = (struct stream){ .fd = -1, .next.cpu = cpu };
	if (!streams->context->header.cpus[cpu].present)
		return true;
	if (!fd_set_aside(1, OTHER_DESCRIPTORS))
		return fail(error,
			    "--no-module needs an open file for each CPU; raise 'ulimit -Hn'");
	stream->fd = instance_open(streams->instance, file);
	if (stream->fd < 0) {
		fd_give_back(1);
		return fail_errno(error, "cannot open the trace buffer of CPU %u", cpu);
	}
	stream->page = g_malloc0(streams->page_bytes);
	stream->parser = kbuffer_alloc(KBUFFER_LSIZE_8, KBUFFER_ENDIAN_LITTLE);
	return stream->parser || fail_errno(error, "cannot read the trace buffer of CPU %u", cpu);
}

struct streams *streams_open(struct instance *instance, struct capture_context *context,
			     GError **error)
{
	const u32 nr_cpus = context->info.nr_cpus;
	struct streams *streams = g_malloc0(sizeof(*streams) + nr_cpus * sizeof(struct stream));
	bool ok = true;

	streams->instance = instance;
	streams->context = context;
	streams->page_bytes = sysconf(_SC_PAGESIZE);
	streams->timer_fd = -1;
	streams->heap = g_new(struct stream *, nr_cpus);
	while (ok && streams->count < nr_cpus)
		ok = open_stream(streams, streams->count++, error);
	if (!ok || (!has_watermark(streams) && !start_timer(streams, error))) {
		streams_close(streams);
		return NULL;
	}
	/* A file is watched from its first read on. */
	for (u32 cpu = 0; cpu < nr_cpus; cpu++)
		fill(streams, &streams->streams[cpu]);
	return streams;
}

static void close_watched(struct streams *streams, int fd)
{
	if (fd < 0)
		return;
	capture_unwatch(streams->context, fd);
	close(fd);
}

void streams_close(struct streams *streams)
{
	for (u32 cpu = 0; cpu < streams->count; cpu++) {
		struct stream *stream = &streams->streams[cpu];

		close_watched(streams, stream->fd);
		fd_give_back(stream->fd >= 0);
		g_clear_pointer(&stream->parser, kbuffer_free);
		g_free(stream->page);
	}
	close_watched(streams, streams->timer_fd);
	g_free(streams->heap);
	g_free(streams);
}

bool streams_use_timer(const struct streams *streams)
{
	return streams->timer_fd >= 0;
}
