// SPDX-License-Identifier: GPL-2.0
#include "capture/io_loop.h"

#include <errno.h>
#include <liburing.h>
#include <poll.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "trace/writer.h"

#define QUEUE_DEPTH 64
#define REGISTER_IOWQ_AFF 17 /* which liburing has only from 2.1 */
#define TAG_NONE 0
#define TAG_WRITE 1 /* higher tags are those of polls */

struct watch {
	int fd;
	u64 tag; /* of its pending poll, or TAG_NONE */
};

struct io_loop {
	bool has_ring;
	struct io_uring ring;
	GArray *watches;
	u64 last_tag;
	bool is_pinned;
	cpu_set_t affinity[MAX_CPUS / CPU_SETSIZE]; /* as it was before io_loop_stay_on_cpu() */
};

struct io_loop *io_loop_new(GPtrArray *warnings)
{
	struct io_loop *loop = g_new0(struct io_loop, 1);
	int status = io_uring_queue_init(QUEUE_DEPTH, &loop->ring, 0);

	loop->has_ring = status == 0;
	loop->watches = g_array_new(FALSE, FALSE, sizeof(struct watch));
	loop->last_tag = TAG_WRITE;
	if (status)
		note(warnings,
		     "io_uring is disabled or unavailable (%s); using poll and write instead",
		     strerror(-status));
	return loop;
}

void io_loop_free(struct io_loop *loop)
{
	io_loop_leave_cpu(loop);
	if (loop->has_ring)
		io_uring_queue_exit(&loop->ring);
	g_array_unref(loop->watches);
	g_free(loop);
}

bool io_loop_has_io_uring(const struct io_loop *loop)
{
	return loop->has_ring;
}

static struct watch *watch_at(const struct io_loop *loop, guint index)
{
	return &g_array_index(loop->watches, struct watch, index);
}

/* Notes which polls have ended. True if the write has, with its result. */
static bool reap(struct io_loop *loop, int *written)
{
	struct io_uring_cqe *done;
	bool has_write = false;

	while (io_uring_peek_cqe(&loop->ring, &done) == 0) {
		if (done->user_data == TAG_WRITE) {
			has_write = true;
			*written = done->res;
		}
		for (guint i = 0; i < loop->watches->len; i++)
			if (watch_at(loop, i)->tag == done->user_data)
				watch_at(loop, i)->tag = TAG_NONE;
		io_uring_cqe_seen(&loop->ring, done);
	}
	return has_write;
}

/* NULL only if the kernel takes no more requests. */
static struct io_uring_sqe *next_request(struct io_loop *loop)
{
	if (!io_uring_sq_space_left(&loop->ring))
		io_uring_submit(&loop->ring);
	return io_uring_get_sqe(&loop->ring);
}

void io_loop_add(struct io_loop *loop, int fd)
{
	struct watch watch = { fd, TAG_NONE };

	g_array_append_val(loop->watches, watch);
}

/* A pending poll holds its file open, and the device's would keep the session alive. */
static void cancel_poll(struct io_loop *loop, const struct watch *watch)
{
	struct io_uring_sqe *request = watch->tag == TAG_NONE ? NULL : next_request(loop);
	int unused;

	if (!request)
		return;
	/* liburing 2.2 changed the tag's type in this call. */
	io_uring_prep_poll_remove(request, 0);
	request->addr = watch->tag;
	request->user_data = TAG_NONE;
	while (watch->tag != TAG_NONE) {
		int status = io_uring_submit_and_wait(&loop->ring, 1);

		if (status < 0 && status != -EINTR)
			return;
		reap(loop, &unused);
	}
}

void io_loop_remove(struct io_loop *loop, int fd)
{
	for (guint i = loop->watches->len; i-- > 0;) {
		if (watch_at(loop, i)->fd == fd) {
			cancel_poll(loop, watch_at(loop, i));
			g_array_remove_index_fast(loop->watches, i);
		}
	}
}

/*
 * Not in io_uring_enter(), which counts as waiting for I/O: the CPU would show iowait and I/O
 * pressure, and the idle governor would choose shallower states for it.
 */
static int submit_and_sleep(struct io_loop *loop)
{
	struct pollfd completions = { .fd = loop->ring.ring_fd, .events = POLLIN };
	int status = io_uring_submit(&loop->ring);

	if (status < 0 || io_uring_cq_ready(&loop->ring))
		return status;
	return poll(&completions, 1, -1) < 0 ? -errno : 0;
}

/*
 * Polls are single-shot and level-triggered. If one completed during a write, it is submitted again
 * here and completes at once, so no readiness is missed.
 */
static int wait_with_ring(struct io_loop *loop)
{
	int status, unused;

	reap(loop, &unused);
	for (guint i = 0; i < loop->watches->len; i++) {
		struct watch *watch = watch_at(loop, i);
		struct io_uring_sqe *request;

		if (watch->tag != TAG_NONE)
			continue;
		request = next_request(loop);
		if (!request)
			return -EBUSY;
		watch->tag = ++loop->last_tag;
		io_uring_prep_poll_add(request, watch->fd, POLLIN);
		request->user_data = watch->tag;
	}
	status = submit_and_sleep(loop);
	reap(loop, &unused);
	return status;
}

static int wait_with_poll(struct io_loop *loop)
{
	g_autofree struct pollfd *files = g_new0(struct pollfd, loop->watches->len);

	for (guint i = 0; i < loop->watches->len; i++)
		files[i] = (struct pollfd){ .fd = watch_at(loop, i)->fd, .events = POLLIN };
	return poll(files, loop->watches->len, -1) < 0 ? -errno : 0;
}

bool io_loop_wait(struct io_loop *loop, GError **error)
{
	int status = loop->has_ring ? wait_with_ring(loop) : wait_with_poll(loop);

	errno = -status;
	return status >= 0 || status == -EINTR || fail_errno(error, "cannot wait for events");
}

static int write_once(struct io_loop *loop, int fd, const struct iovec *vectors, int count,
		      u64 offset)
{
	struct io_uring_sqe *request = next_request(loop);
	int written = 0;

	if (!request)
		return -EBUSY;
	io_uring_prep_writev(request, fd, vectors, count, offset);
	request->user_data = TAG_WRITE;
	do {
		int status = io_uring_submit_and_wait(&loop->ring, 1);

		if (status < 0 && status != -EINTR)
			return status;
	} while (!reap(loop, &written));
	return written;
}

int io_loop_write(void *context, int fd, struct iovec *vectors, int count, u64 offset)
{
	struct io_loop *loop = context;

	if (!loop->has_ring)
		return write_vectors(NULL, fd, vectors, count, offset);
	while (count) {
		int written = write_once(loop, fd, vectors, count, offset);

		/* A stop signal or the freezer interrupts io_uring's workers too. */
		if (written == -EINTR || written == -ECANCELED)
			return write_vectors(NULL, fd, vectors, count, offset);
		if (written <= 0)
			return written ? written : -ENOSPC;
		offset += written;
		count = skip_vectors(&vectors, count, written);
	}
	return 0;
}

void io_loop_stay_on_cpu(struct io_loop *loop)
{
	cpu_set_t here[MAX_CPUS / CPU_SETSIZE] = { 0 };
	int cpu = sched_getcpu();

	if (!loop->has_ring || loop->is_pinned || cpu < 0 ||
	    sched_getaffinity(0, sizeof(loop->affinity), loop->affinity) != 0)
		return;
	CPU_SET_S(cpu, sizeof(here), here);
	loop->is_pinned = sched_setaffinity(0, sizeof(here), here) == 0;
	syscall(SYS_io_uring_register, loop->ring.ring_fd, REGISTER_IOWQ_AFF, here, sizeof(here));
}

void io_loop_leave_cpu(struct io_loop *loop)
{
	if (loop->is_pinned)
		sched_setaffinity(0, sizeof(loop->affinity), loop->affinity);
	loop->is_pinned = false;
}
