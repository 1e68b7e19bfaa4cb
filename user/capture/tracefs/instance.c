// SPDX-License-Identifier: GPL-2.0
#include "capture/tracefs/instance.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/sysfs.h"

#define NAME_PREFIX "pwrtrace-"
#define TRIES 100
#define PAUSE_US 20000

struct instance {
	struct tracefs_instance *handle;
	char *path;
	/*
	 * The kernel refuses to remove an instance while this is open. When it is closed, even by
	 * the death of the reader, the kernel stops the tracing and frees the buffers.
	 */
	int guard_fd;
};

/* NULL if it is not mounted. libtracefs would then mount it, so it is asked only afterwards. */
static const char *find_root(void)
{
	static const char *const roots[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

	for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
		g_autofree char *instances = g_strconcat(roots[i], "/instances", NULL);

		if (access(instances, F_OK) == 0)
			return roots[i];
	}
	return NULL;
}

bool instance_check(GError **error)
{
	g_autofree char *lockdown = sysfs_text("/sys/kernel/security/lockdown");
	const char *root = find_root();
	g_autofree char *instances = root ? g_strconcat(root, "/instances", NULL) : NULL;

	if (lockdown && strstr(lockdown, "[confidentiality]"))
		return fail(
			error,
			"kernel lockdown (confidentiality) forbids tracing; boot with lockdown=integrity");
	if (instances && access(instances, W_OK) == 0)
		return true;
	if (geteuid())
		return fail(error, "--no-module needs root; run it with sudo");
	if (instances)
		return fail_errno(error, "--no-module must be able to write to %s", instances);
	if (access("/sys/kernel/tracing", F_OK) != 0)
		return fail(
			error,
			"--no-module needs tracefs, and there is no /sys/kernel/tracing; mount /sys, or boot a kernel built with CONFIG_FTRACE");
	return fail(error,
		    "--no-module needs tracefs; run 'mount -t tracefs nodev /sys/kernel/tracing'");
}

/*
 * A new instance has no open file for a moment, and would pass for one that was left. So making and
 * tidying take turns. Returns the descriptor that holds the lock, or -1.
 */
static int lock_instances(const char *root)
{
	g_autofree char *path = g_strconcat(root, "/instances", NULL);
	const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (int tries = 0; fd >= 0 && tries < TRIES; tries++) {
		if (flock(fd, LOCK_EX | LOCK_NB) == 0)
			return fd;
		g_usleep(PAUSE_US);
	}
	if (fd >= 0)
		close(fd);
	return -1;
}

/* The files that an io_uring polled are closed a little after the reader has let go of them. */
static bool remove_when_free(const char *path)
{
	for (int tries = 1; rmdir(path) != 0; tries++) {
		if (errno != EBUSY || tries == TRIES)
			return false;
		g_usleep(PAUSE_US);
	}
	return true;
}

/* 0 if the name is not one of ours. */
static u32 pid_in_name(const char *name)
{
	guint64 pid = 0;

	if (g_str_has_prefix(name, NAME_PREFIX))
		g_ascii_string_to_unsigned(name + strlen(NAME_PREFIX), 10, 1, G_MAXINT32, &pid,
					   NULL);
	return pid;
}

static bool is_running(u32 pid)
{
	g_autofree char *status = sysfs_text("/proc/%u/status", pid);

	return status && !strstr(status, "\nState:\tZ");
}

/* A pid may have been used again, so it is the kernel's refusal that protects a live instance. */
void instances_tidy(GPtrArray *warnings)
{
	const char *root = find_root();
	g_autofree char *folder = root ? g_strconcat(root, "/instances", NULL) : NULL;
	g_autoptr(GDir) all = folder ? g_dir_open(folder, 0, NULL) : NULL;
	int lock = -1;

	for (const char *name; all && (name = g_dir_read_name(all));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		const u32 pid = pid_in_name(name);

		if (pid && lock < 0)
			lock = lock_instances(root);
		if (pid && lock >= 0 &&
		    (is_running(pid) ? rmdir(path) == 0 : remove_when_free(path)))
			note(warnings, "removed %s, which a killed pwrread had left", path);
	}
	if (lock >= 0)
		close(lock);
}

bool instance_write(struct instance *instance, const char *file, const char *text)
{
	return tracefs_instance_file_write(instance->handle, file, text) > 0;
}

char *instance_read(struct instance *instance, const char *file)
{
	return tracefs_instance_file_read(instance->handle, file, NULL);
}

char *instance_read_shared(const char *file)
{
	return tracefs_instance_file_read(NULL, file, NULL);
}

static int open_file(const struct instance *instance, const char *file, int flags)
{
	g_autofree char *path = g_build_filename(instance->path, file, NULL);

	return open(path, flags | O_CLOEXEC);
}

int instance_open(struct instance *instance, const char *file)
{
	return open_file(instance, file, O_RDONLY | O_NONBLOCK);
}

/*
 * An instance inherits the top folder's options. record-cmd and record-tgid stay as they are,
 * because the kernel applies a change of those to the events of every instance.
 */
static bool configure(struct instance *instance, GError **error)
{
	static const struct {
		const char *file;
		const char *value;
		bool is_needed;
	} settings[] = {
		{ "tracing_on", "0", true },
		{ "trace_clock", "boot", true },
		/* Only a buffer that overwrites says where events were lost. */
		{ "options/overwrite", "1", true },
		{ "options/disable_on_free", "1", true },
		{ "options/markers", "1" },
		{ "options/block", "0" },
		{ "options/stacktrace", "0" },
		{ "options/userstacktrace", "0" },
		{ "buffer_percent", "25" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		if (!instance_write(instance, settings[i].file, settings[i].value) &&
		    settings[i].is_needed)
			return fail_errno(error, "cannot set %s/%s to %s", instance->path,
					  settings[i].file, settings[i].value);
	return true;
}

static bool create(struct instance *instance, const char *name, GError **error)
{
	instance->handle = tracefs_instance_create(name);
	if (!instance->handle)
		return fail_errno(error, "cannot make the tracefs instance %s", instance->path);
	instance->guard_fd = open_file(instance, "free_buffer", O_WRONLY);
	return instance->guard_fd >= 0 ||
	       fail_errno(
		       error,
		       "cannot open the files of %s; lockdown or a security module may forbid tracing",
		       instance->path);
}

struct instance *instance_new(GError **error)
{
	g_autofree char *name = g_strdup_printf(NAME_PREFIX "%d", getpid());
	struct instance *instance = g_new0(struct instance, 1);
	const int lock = lock_instances(find_root());
	bool ok;

	instance->path = g_build_filename(find_root(), "instances", name, NULL);
	instance->guard_fd = -1;
	ok = create(instance, name, error);
	if (lock >= 0)
		close(lock);
	if (ok && configure(instance, error))
		return instance;
	instance_remove(instance, NULL);
	return NULL;
}

void instance_remove(struct instance *instance, GPtrArray *warnings)
{
	if (instance->guard_fd >= 0)
		close(instance->guard_fd);
	/* Once the guard is closed, another reader may tidy it away first. */
	if (instance->handle && !remove_when_free(instance->path) && errno != ENOENT &&
	    errno != ENODEV && warnings)
		note(warnings, "cannot remove %s (%s); the next capture will, or rmdir",
		     instance->path, strerror(errno));
	if (instance->handle)
		tracefs_instance_free(instance->handle);
	g_free(instance->path);
	g_free(instance);
}
