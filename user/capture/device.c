// SPDX-License-Identifier: GPL-2.0
#include "capture/device.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/sysfs.h"

#define TOTALS_ROOM_BYTES (PWR_MAX_SITES * sizeof(struct pwr_site_totals))
/* The memory that more than these have touched is given back. */
#define FEW_TOTALS 512

#define BUSY_TRIES 100
#define BUSY_PAUSE_US 50000
#define FIRST_RELEASE_FLAGS (PWR_CONFIG_THREAD_SITES - 1)

static bool explain_open(GError **error)
{
	const int code = errno;
	const bool is_loaded = access("/sys/module/" PWR_DEVICE_NAME, F_OK) == 0;
	g_autofree char *lockdown = sysfs_text("/sys/kernel/security/lockdown");

	if (code == ENOENT && is_loaded)
		return fail(error, "the module is loaded, but there is no " DEVICE_PATH
				   "; mount devtmpfs, or in a container pass the device in");
	if (code == ENOENT || code == ENODEV || code == ENXIO)
		return fail(
			error,
			"the pwrtrace module is not loaded (no " DEVICE_PATH
			"); as root, run 'insmod pwrtrace.ko' or 'modprobe pwrtrace'. Or add --no-module, which costs more and knows less, but needs nothing loaded");
	if (code == EPERM && lockdown && strstr(lockdown, "[confidentiality]"))
		return fail(
			error,
			"kernel lockdown (confidentiality) forbids tracing; boot with lockdown=integrity");
	if (code == EACCES || code == EPERM)
		return fail(error, "no permission to open " DEVICE_PATH
				   ": capturing needs root (CAP_SYS_ADMIN); run it with sudo");
	errno = code;
	return fail_errno(error, "cannot open " DEVICE_PATH);
}

bool device_open(struct device *device, GError **error)
{
	*device = (struct device){ .fd = open(DEVICE_PATH, O_RDWR | O_CLOEXEC) };
	if (device->fd < 0)
		return explain_open(error);
	if (ioctl(device->fd, PWR_IOC_INFO, &device->info) != 0)
		return fail(
			error,
			DEVICE_PATH
			" does not speak this reader's ABI (version %u); build the module and pwrread from the same source, and reload the module",
			PWR_ABI_VERSION);
	if (device->info.abi_version != PWR_ABI_VERSION)
		return fail(
			error,
			"ABI mismatch: the module has version %u and this reader version %u; build both from the same source, and reload the module",
			device->info.abi_version, PWR_ABI_VERSION);
	if (device->info.nr_cpus > MAX_CPUS)
		return fail(error, "this machine has more than the %u CPUs that pwrread supports",
			    MAX_CPUS);
	return true;
}

static bool has_room(const struct pwr_info *info, u32 flags)
{
	return !info->holder_pid ||
	       (!(info->flags & PWR_INFO_FULL) &&
		!pwr_sessions_conflict(info->holder_flags, flags | PWR_CONFIG_SHARED));
}

static bool explain_busy(const struct pwr_info *info, GError **error)
{
	if (info->flags & PWR_INFO_FULL)
		return fail(
			error,
			DEVICE_PATH
			" is busy: %d readers are capturing, which is the most; wait for one, or stop one. They include %.16s (pid %u), and 'fuser -v " DEVICE_PATH
			"' lists them",
			PWR_MAX_SESSIONS, info->holder_comm, info->holder_pid);
	if (info->holder_flags & PWR_CONFIG_OVERWRITE)
		return fail(
			error,
			DEVICE_PATH
			" is busy: '%.16s watch' (pid %u) holds it. For a snapshot run 'kill -USR1 %u', which saves the last seconds in its --dir and logs the file's name; 'pwrread report FILE' opens it",
			info->holder_comm, info->holder_pid, info->holder_pid);
	return fail(
		error,
		DEVICE_PATH
		" is busy: another reader, %.16s (pid %u), is capturing; wait for it, or stop it with 'kill %u'",
		info->holder_comm, info->holder_pid, info->holder_pid);
}

/*
 * A killed reader's session lasts until the kernel has torn down its io_uring, which holds the
 * device open.
 */
bool device_check_free(struct device *device, u32 flags, GError **error)
{
	for (int tries = 0;; tries++) {
		g_autofree char *status = NULL;

		if (ioctl(device->fd, PWR_IOC_INFO, &device->info) != 0)
			return fail_errno(error, "cannot query " DEVICE_PATH);
		if (has_room(&device->info, flags))
			return true;
		status = sysfs_text("/proc/%u/status", device->info.holder_pid);
		if (tries == BUSY_TRIES || (status && !strstr(status, "\nState:\tZ") && tries >= 2))
			return explain_busy(&device->info, error);
		g_usleep(BUSY_PAUSE_US);
	}
}

bool device_is_shared(const struct device *device)
{
	struct pwr_info info;

	if (ioctl(device->fd, PWR_IOC_INFO, &info) != 0)
		return false;
	return device->config.start_ns ? info.flags & PWR_INFO_SEVERAL : info.holder_pid;
}

static bool explain_start(struct device *device, const struct pwr_config *config, GError **error)
{
	const int code = errno;

	if (config->failed_counter >= 0)
		return fail_errno(error, "the kernel cannot sample event %d",
				  config->failed_counter + 1);
	if (code == EBUSY && !device_check_free(device, config->flags, error))
		return false;
	errno = code;
	if (code == ENOSPC)
		return fail(
			error,
			"other drivers hold all of the kernel's CPU hotplug states, and a capture needs one; unload a module that /sys/devices/system/cpu/hotplug/states names");
	if (code == EXDEV)
		return fail(
			error,
			"cannot capture from inside a pid namespace; run pwrread on the host, or give the container the host's pids (--pid=host)");
	if (code == E2BIG)
		return fail(
			error,
			"buffers of %u KiB per CPU would take over a quarter of this machine's memory, or over half of what is free; use a smaller --buffer",
			config->lane_bytes[PWR_LANE_MAIN] >> 10);
	if (code == ENOMEM)
		return fail(
			error,
			"too little memory for buffers of %u KiB per CPU, on the machine or in this cgroup; use a smaller --buffer",
			config->lane_bytes[PWR_LANE_MAIN] >> 10);
	return fail_errno(error, "the module cannot start a capture (dmesg may say why)");
}

static size_t lanes_bytes(const struct device *device, u32 nr_lanes)
{
	size_t bytes = 0;

	for (u32 lane = 0; lane < nr_lanes; lane++)
		bytes += device->config.lane_bytes[lane];
	return bytes;
}

static void *map(struct device *device, size_t bytes, int protection, u64 offset)
{
	void *memory = mmap(NULL, bytes, protection, MAP_SHARED, device->fd, (off_t)offset);

	return memory == MAP_FAILED ? NULL : memory;
}

static bool start_session(struct device *device, struct pwr_config *config)
{
	config->flags |= PWR_CONFIG_THREAD_SITES;
	if (device->info.flags & PWR_INFO_SHARES)
		config->flags |= PWR_CONFIG_SHARED;
	if (ioctl(device->fd, PWR_IOC_START, config) == 0)
		return true;
	if (errno != EINVAL || config->failed_counter >= 0)
		return false;
	/* A module of the first release knows no later flag, and works without them. */
	config->flags &= FIRST_RELEASE_FLAGS;
	return ioctl(device->fd, PWR_IOC_START, config) == 0;
}

bool device_start(struct device *device, struct pwr_config *config, GError **error)
{
	const u32 nr_cpus = device->info.nr_cpus;

	config->abi_version = PWR_ABI_VERSION;
	config->failed_counter = -1;
	if (!start_session(device, config))
		return explain_start(device, config, error);
	device->config = *config;

	device->status = map(device, nr_cpus * sizeof(*device->status), PROT_READ, PWR_MMAP_STATUS);
	device->positions = map(device, nr_cpus * sizeof(*device->positions),
				PROT_READ | PROT_WRITE, PWR_MMAP_POSITIONS);
	if (!device->status || !device->positions)
		return fail_errno(error, "cannot map " DEVICE_PATH);
	device->lanes = g_new0(const u8 *, nr_cpus);
	for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
		if (!device->status[cpu].has_lanes)
			continue;
		device->lanes[cpu] = map(device, lanes_bytes(device, PWR_NR_LANES), PROT_READ,
					 PWR_MMAP_LANES(cpu));
		if (!device->lanes[cpu])
			return fail_errno(
				error,
				"cannot map the buffers of CPU %u (a smaller --buffer needs less)",
				cpu);
	}
	return true;
}

u64 device_stop(struct device *device)
{
	u64 end_ns = 0;

	ioctl(device->fd, PWR_IOC_STOP, &end_ns);
	return end_ns;
}

void device_close(struct device *device)
{
	const u32 nr_cpus = device->info.nr_cpus;

	for (u32 cpu = 0; device->lanes && cpu < nr_cpus; cpu++)
		if (device->lanes[cpu])
			munmap((void *)device->lanes[cpu], lanes_bytes(device, PWR_NR_LANES));
	g_free(device->lanes);
	if (device->status)
		munmap((void *)device->status, nr_cpus * sizeof(*device->status));
	if (device->positions)
		munmap(device->positions, nr_cpus * sizeof(*device->positions));
	if (device->totals_room)
		munmap(device->totals_room, TOTALS_ROOM_BYTES);
	if (device->fd >= 0)
		close(device->fd);
	*device = (struct device){ .fd = -1 };
}

const u8 *device_lane(const struct device *device, u32 cpu, u32 lane)
{
	return device->lanes[cpu] ? device->lanes[cpu] + lanes_bytes(device, lane) : NULL;
}

/*
 * Megabytes that are seldom touched: from the heap, they would make malloc() keep more. They stay
 * mapped, because each mmap() starts an RCU grace period, which wakes an idle machine 20 times.
 */
static void *totals_room(struct device *device)
{
	if (!device->totals_room) {
		void *room = mmap(NULL, TOTALS_ROOM_BYTES, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		device->totals_room = room == MAP_FAILED ? NULL : room;
	}
	return device->totals_room;
}

GArray *device_site_totals(struct device *device, unsigned long command, GError **error)
{
	void *room = totals_room(device);
	struct pwr_site_query query = { .totals = (uintptr_t)room };
	GArray *totals;

	if (!room || ioctl(device->fd, command, &query) != 0) {
		fail_errno(error, "cannot read the timer counts");
		return NULL;
	}
	totals = g_array_new(FALSE, FALSE, sizeof(struct pwr_site_totals));
	g_array_append_vals(totals, room, query.nr_totals);
	if (query.nr_totals > FEW_TOTALS)
		madvise(room, TOTALS_ROOM_BYTES, MADV_DONTNEED);
	return totals;
}

bool device_name_address(void *device, struct pwr_symbol *symbol)
{
	return ioctl(((struct device *)device)->fd, PWR_IOC_SYMBOL, symbol) == 0;
}
