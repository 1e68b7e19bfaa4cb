// SPDX-License-Identifier: GPL-2.0
#include "capture/live.h"

#include <sys/mman.h>
#include <unistd.h>

#define NAME "the live capture"

static bool slice_open(struct slice *slice, GError **error)
{
	slice->fd = memfd_create("pwrread", MFD_CLOEXEC);
	if (slice->fd < 0)
		return fail_errno(error, "cannot keep " NAME " in memory");
	slice->writer = writer_new(slice->fd, NAME, false);
	return true;
}

bool slice_begin(struct slice *slice, struct capture *capture, GError **error)
{
	if (!slice_open(slice, error))
		return false;
	capture_begin(capture, slice->writer);
	return writer_ok(slice->writer, error);
}

void slice_discard(struct slice *slice)
{
	if (slice->writer)
		close(slice->fd);
	g_clear_pointer(&slice->writer, writer_free);
}

struct result *slice_finish(struct slice *slice, struct capture *capture, GError **error)
{
	struct slice finished = { 0 };
	struct result *result = NULL;

	if (capture_end(capture, slice->writer, error) && slice_open(&finished, error) &&
	    capture_finish(capture, slice->fd, NAME, finished.writer, error))
		result = result_open_fd(finished.fd, NAME, error);
	slice_discard(&finished);
	slice_discard(slice);
	return result;
}
