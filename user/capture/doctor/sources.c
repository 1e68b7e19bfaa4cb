// SPDX-License-Identifier: GPL-2.0
/* The checks of what a capture can hold. */
#include <errno.h>
#include <glob.h>
#include <liburing.h>
#include <linux/magic.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "capture/doctor/checks.h"
#include "capture/collectors/event_names.h"

#define TRACEFS "/sys/kernel/tracing"

/* The first path that matches, interned; or NULL. */
static const char *first_match(const char *pattern)
{
	glob_t found = { 0 };
	const char *path = NULL;

	if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
		path = intern(found.gl_pathv[0]);
	globfree(&found);
	return path;
}

/* The errno of sampling this thread's own cycles, which takes the least privilege; or 0. */
static int try_cycles(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = G_MAXINT32,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

static struct finding check_pmu(void)
{
	const char *loss = "hotspots come from the tick, and there is no CPI or top-down";
	const bool is_listed = first_match(EVENT_SOURCES "/{cpu,*/cpus}");
	const int code = try_cycles();

	if (!code)
		return finding_of(CHECK_OK, NULL, "cycles can be sampled");
	if (code == ENOSYS)
		return finding_of(CHECK_LIMITED, "boot a kernel built with CONFIG_PERF_EVENTS",
				  "no perf events: %s", loss);
	if (!is_listed || (code != EACCES && code != EPERM))
		return finding_of(
			CHECK_LIMITED,
			"give a virtual machine a PMU (QEMU with KVM: -cpu host); on a board, enable CONFIG_ARM_PMU and its device tree node",
			"no counters that can sample: %s", loss);
	if (!is_administrator())
		return finding_of(CHECK_UNKNOWN, "ask again with sudo",
				  "there is one, but only root may try it");
	return finding_of(CHECK_LIMITED,
			  "allow that call in the seccomp, SELinux or AppArmor policy",
			  "perf_event_open is refused: %s", loss);
}
DEFINE_CHECK(check_pmu, "pmu", 80);

static struct finding check_io_uring(void)
{
	const char *loss = "the reader uses poll and write instead";
	const s64 disabled = sysfs_number(0, "/proc/sys/kernel/io_uring_disabled");
	struct io_uring ring;
	const int code = -io_uring_queue_init(1, &ring, 0);

	if (!code) {
		io_uring_queue_exit(&ring);
		return finding_of(CHECK_OK, NULL, "available");
	}
	if (disabled == 1 && !is_administrator())
		return finding_of(CHECK_OK, NULL, "kept for root by kernel.io_uring_disabled=1");
	if (disabled > 1)
		return finding_of(CHECK_LIMITED, "sysctl kernel.io_uring_disabled=0",
				  "disabled by kernel.io_uring_disabled=%lld: %s", disabled, loss);
	return finding_of(
		CHECK_LIMITED,
		"use a kernel with CONFIG_IO_URING, and allow io_uring_setup in the seccomp policy",
		"unavailable (%s): %s", strerror(code), loss);
}
DEFINE_CHECK(check_io_uring, "io_uring", 100);

static struct finding check_symbols(void)
{
	g_autofree char *places = g_strdup_printf(
		"{/usr/lib/debug/boot/vmlinux-%1$s,/usr/lib/debug/lib/modules/%1$s/vmlinux,/lib/modules/%1$s/{build/,}vmlinux,/boot/vmlinux-%1$s}",
		kernel_release());
	const char *image = first_match(places);

	if (access("/proc/self", F_OK) != 0)
		return finding_of(CHECK_LIMITED, "mount -t proc none /proc",
				  "without /proc, running programs' functions have no names");
	if (access("/proc/kallsyms", F_OK) != 0)
		return finding_of(CHECK_BLOCKED, "boot a kernel built with CONFIG_KALLSYMS",
				  "this kernel has no names for its functions");
	if (!image)
		return finding_of(
			CHECK_LIMITED,
			"install the kernel's debug package (Debian: linux-image-$(uname -r)-dbg)",
			"kernel functions are named, but without a vmlinux they have no source lines");
	return finding_of(CHECK_OK, NULL, "kernel functions are named, and there is %s", image);
}
DEFINE_CHECK(check_symbols, "symbols", 110);

static struct finding check_tracefs(void)
{
	static const char *const roots[] = { TRACEFS, "/sys/kernel/debug/tracing" };
	const char *loss = "applications cannot write markers";
	struct statfs status;

	for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
		g_autofree char *marker = g_build_filename(roots[i], "trace_marker", NULL);

		if (statfs(roots[i], &status) != 0 || status.f_type != TRACEFS_MAGIC)
			continue;
		if (status.f_flags & ST_RDONLY)
			return finding_of(CHECK_LIMITED, "mount it again, with -o remount,rw",
					  "%s is read-only: %s", roots[i], loss);
		if (is_administrator() && sysfs_number(-1, "%s/tracing_on", roots[i]) < 0)
			return finding_of(CHECK_LIMITED,
					  "see lockdown: the level confidentiality closes tracefs",
					  "%s cannot be opened: %s", marker, loss);
		return finding_of(CHECK_OK, NULL, "markers go to %s", marker);
	}
	if (access(TRACEFS, F_OK) != 0)
		return finding_of(CHECK_LIMITED,
				  "mount sysfs, on a kernel built with CONFIG_TRACING",
				  "there is no " TRACEFS ": %s", loss);
	return finding_of(CHECK_LIMITED, "mount -t tracefs none " TRACEFS, "not mounted: %s", loss);
}
DEFINE_CHECK(check_tracefs, "tracefs", 120);
