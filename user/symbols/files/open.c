// SPDX-License-Identifier: GPL-2.0
#include "symbols/files/open.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "symbols/files/proxy.h"

/* A larger file, such as a vmlinux, is read in place once its server has answered. */
#define MAX_COPIED_BYTES (64 << 20)
#define COPY_STEP_BYTES (256 << 10)
#define ASKING_PAUSE_MS 250

int open_regular(const char *format, ...)
{
	g_autofree char *path = NULL;
	struct stat status;
	va_list args;
	int fd;

	va_start(args, format);
	path = g_strdup_vprintf(format, args);
	va_end(args);
	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return -1;
	/* The path may have changed since. */
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd >= 0 && (fstat(fd, &status) || !S_ISREG(status.st_mode))) {
		close(fd);
		return -1;
	}
	return fd;
}

int open_regular_nofollow(const char *path)
{
	struct stat named, opened;
	int fd;

	if (lstat(path, &named) || !S_ISREG(named.st_mode))
		return -1;
	fd = open_regular("%s", path);
	if (fd >= 0 && (fstat(fd, &opened) || opened.st_ino != named.st_ino ||
			opened.st_dev != named.st_dev)) {
		close(fd);
		return -1;
	}
	return fd;
}

int copy_part(int fd, u64 offset, u64 size)
{
	const int copy = memfd_create("pwrread-copy", MFD_CLOEXEC);
	const off_t end = (off_t)(offset + size);
	off_t at = (off_t)offset;
	struct stat status;

	while (at < end && sendfile(copy, fd, &at, MIN(end - at, COPY_STEP_BYTES)) > 0)
		proxy_report_progress();
	if (at == end && !lseek(copy, 0, SEEK_SET) && !fstat(fd, &status) &&
	    !futimens(copy, (struct timespec[]){ status.st_atim, status.st_mtim }))
		return copy;
	if (copy >= 0)
		close(copy);
	return -1;
}

int open_bytes(const void *bytes, size_t size)
{
	const int fd = memfd_create("pwrread-copy", MFD_CLOEXEC);

	if (fd >= 0 && write(fd, bytes, size) != (ssize_t)size) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Takes fd. Reading a remote file, and even closing it, would wait if its server then stopped. */
static int copy_to_memory(int fd)
{
	struct stat status;
	int copy;

	if (fd < 0 || fstat(fd, &status) || status.st_size > MAX_COPIED_BYTES)
		return fd;
	copy = copy_part(fd, 0, status.st_size);
	close(fd);
	return copy;
}

static int fetch(const char *path, void *answer)
{
	return copy_to_memory(open_regular("%s", path));
}

static int fetch_nofollow(const char *path, void *answer)
{
	return copy_to_memory(open_regular_nofollow(path));
}

int open_remote(const struct remote_mount *mount, const char *path)
{
	return proxy_run(mount, fetch, path).fd;
}

int open_remote_nofollow(const struct remote_mount *mount, const char *path)
{
	return proxy_run(mount, fetch_nofollow, path).fd;
}

int open_anywhere(const char *format, ...)
{
	g_autofree char *path = NULL;
	struct remote_mount mount;
	va_list args;

	va_start(args, format);
	path = g_strdup_vprintf(format, args);
	va_end(args);
	return path_is_remote(0, path, &mount) ? open_remote(&mount, path) :
						 open_regular("%s", path);
}

static int check_access(const char *path, void *answer)
{
	*(u64 *)answer = !access(path, R_OK);
	return -1;
}

bool is_readable(const char *path)
{
	struct remote_mount mount;

	if (path_is_remote(0, path, &mount))
		return proxy_run(&mount, check_access, path).answer[0];
	return !access(path, R_OK);
}

/* No cache answers this call. */
static int ask_server(const char *path, void *answer)
{
	struct statfs status;

	statfs(path, &status);
	return -1;
}

bool mount_answers(const char *path, u32 extra_ms)
{
	struct remote_mount mount;

	if (!path_is_remote(0, path, &mount))
		return true;
	for (u32 ms = 0; proxy_run(&mount, ask_server, mount.name).is_silent;
	     ms += ASKING_PAUSE_MS) {
		if (ms >= extra_ms)
			return false;
		g_usleep(ASKING_PAUSE_MS * 1000UL);
	}
	return true;
}
