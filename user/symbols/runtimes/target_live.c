// SPDX-License-Identifier: GPL-2.0
/* A target's bytes from /proc. Its open directory names one process, even if the pid is reused. */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "symbols/elf/identity.h"
#include "symbols/runtimes/target.h"

struct live_process {
	int directory;
	int memory;
	s64 monotonic_offset_ns; /* of its time namespace from ours */
};

#define IN_DIRECTORY "/proc/self/fd/%d/"

static bool read_memory(void *context, u64 address, void *buffer, size_t size)
{
	const struct live_process *process = context;

	return pread(process->memory, buffer, size, (off_t)address) == (ssize_t)size;
}

static char *list_threads(const struct live_process *process)
{
	g_autofree char *path = g_strdup_printf(IN_DIRECTORY "task", process->directory);
	g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
	GString *list = g_string_new(NULL);
	const char *tid;

	for (u32 i = 0; threads && i < TARGET_MAX_THREADS && (tid = g_dir_read_name(threads)); i++)
		g_string_append_printf(list, "%s\n", tid);
	return g_string_free(list, false);
}

static char *read_proc(void *context, const char *name)
{
	const struct live_process *process = context;

	return strcmp(name, "task") ? sysfs_text(IN_DIRECTORY "%s", process->directory, name) :
				      list_threads(process);
}

/* map_files has the very file, even a deleted one, but only for a privileged reader. */
static int open_mapped(void *context, u64 start, u64 end, const char *path)
{
	const struct live_process *process = context;
	const int fd = open_regular(IN_DIRECTORY "map_files/%llx-%llx", process->directory, start,
				    end);

	return fd >= 0 ? fd : open_regular(IN_DIRECTORY "root%s", process->directory, path);
}

static u64 clock_ns(void *context, clockid_t clock)
{
	const struct live_process *process = context;
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec +
	       (clock == CLOCK_MONOTONIC ? process->monotonic_offset_ns : 0);
}

static void close_process(void *context)
{
	struct live_process *process = context;

	close(process->memory);
	close(process->directory);
	g_free(process);
}

static s64 monotonic_offset_ns(char *taken_offsets)
{
	g_autofree char *offsets = taken_offsets;
	s64 seconds, ns;

	return offsets && sscanf(offsets, "monotonic %lld %lld", &seconds, &ns) == 2 ?
		       seconds * (s64)NSEC_PER_SEC + ns :
		       0;
}

bool target_source_open(struct target_source *source, u32 pid, GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/%u", pid);
	struct live_process process = { open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) };

	if (process.directory < 0)
		return fail(error, "it had exited");
	process.memory = openat(process.directory, "mem", O_RDONLY | O_CLOEXEC);
	if (process.memory < 0) {
		fail_errno(error, "its memory cannot be read");
		close(process.directory);
		return false;
	}
	process.monotonic_offset_ns = monotonic_offset_ns(read_proc(&process, "timens_offsets")) -
				      monotonic_offset_ns(sysfs_text("/proc/self/timens_offsets"));
	*source = (struct target_source){ read_memory,	 read_proc,
					  open_mapped,	 clock_ns,
					  close_process, g_memdup2(&process, sizeof(process)) };
	return true;
}
