// SPDX-License-Identifier: GPL-2.0
/* The checks that decide whether a capture can start at all. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "capture/doctor/checks.h"
#include "capture/device.h"
#include "capture/no_module.h"

/* The kernel gives the first namespaces these inode numbers. */
#define INITIAL_USER_NAMESPACE 0xEFFFFFFDU
#define INITIAL_PID_NAMESPACE 0xEFFFFFFCU

#define DKMS_KEY "/var/lib/dkms/mok.pub"
#define UBUNTU_DKMS_KEY "/var/lib/shim-signed/mok/MOK.der"
#define SIGN_IT "sign it, and enrol the key"

enum lockdown {
	LOCKDOWN_HIDDEN,
	LOCKDOWN_NONE,
	LOCKDOWN_INTEGRITY,
	LOCKDOWN_CONFIDENTIALITY,
};

static bool is_nested(const char *namespace_file, ino_t initial)
{
	struct stat status;

	return stat(namespace_file, &status) == 0 && status.st_ino != initial;
}

bool is_administrator(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return syscall(SYS_capget, &header, sets) == 0 &&
	       sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN) &&
	       !is_nested("/proc/self/ns/user", INITIAL_USER_NAMESPACE);
}

/* The errno of opening the device, or 0. */
static int try_device(void)
{
	int fd = open(DEVICE_PATH, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

static bool is_loaded(void)
{
	return access("/sys/module/" PWR_DEVICE_NAME, F_OK) == 0 || try_device() == 0;
}

static bool is_installed(void)
{
	g_autofree char *modules = sysfs_text("/lib/modules/%s/modules.dep", kernel_release());

	return modules && strstr(modules, "/" PWR_DEVICE_NAME ".ko");
}

static enum lockdown read_lockdown(void)
{
	g_autofree char *levels = sysfs_text("/sys/kernel/security/lockdown");
	g_autofree char *security_modules = sysfs_text("/sys/kernel/security/lsm");

	if (levels && strstr(levels, "[confidentiality]"))
		return LOCKDOWN_CONFIDENTIALITY;
	if (levels && strstr(levels, "[integrity]"))
		return LOCKDOWN_INTEGRITY;
	if (levels || (security_modules && !strstr(security_modules, "lockdown")))
		return LOCKDOWN_NONE;
	if (booted_with("lockdown=confidentiality"))
		return LOCKDOWN_CONFIDENTIALITY;
	return booted_with("lockdown=integrity") ? LOCKDOWN_INTEGRITY : LOCKDOWN_HIDDEN;
}

static bool needs_signature(void)
{
	g_autofree char *enforced = sysfs_text("/sys/module/module/parameters/sig_enforce");

	return !g_strcmp0(enforced, "Y") || read_lockdown() >= LOCKDOWN_INTEGRITY;
}

/* DKMS makes its key at its first build, in a place that depends on the distribution. */
static const char *signing_fix(const char *before, const char *after)
{
	const bool has_usual = access(DKMS_KEY, F_OK) == 0;
	g_autofree char *fix = NULL;

	if (has_usual == (access(UBUNTU_DKMS_KEY, F_OK) == 0))
		fix = g_strconcat(before,
				  SIGN_IT " with 'mokutil --import' (DKMS's is " DKMS_KEY
					  ", or on Ubuntu " UBUNTU_DKMS_KEY ")",
				  after, NULL);
	else
		fix = g_strconcat(before, SIGN_IT ": for DKMS's, 'mokutil --import ",
				  has_usual ? DKMS_KEY : UBUNTU_DKMS_KEY, "'", after, NULL);
	return intern(fix);
}

static struct finding explain_missing_module(void)
{
	const s64 disabled = sysfs_number(-1, "/proc/sys/kernel/modules_disabled");
	const bool installed = is_installed();
	const char *load =
		installed ?
			"as root, run 'modprobe pwrtrace'" :
			"install pwrtrace-dkms and this kernel's headers, then run 'modprobe pwrtrace' as root; or in the source, 'make' and 'insmod kmod/pwrtrace.ko'";
	g_autofree char *if_rejected = g_strconcat(load, ". If it is rejected, ", NULL);

	if (disabled < 0 && access("/proc/sys/kernel", F_OK) == 0)
		return finding_of(
			CHECK_BLOCKED,
			"boot a kernel built with CONFIG_MODULES, then 'modprobe pwrtrace' or 'insmod pwrtrace.ko'",
			"not loaded, and this kernel takes no modules");
	if (disabled > 0)
		return finding_of(
			CHECK_BLOCKED,
			"reboot, and run 'modprobe pwrtrace' before that is set, as /etc/modules-load.d does",
			"not loaded, and kernel.modules_disabled forbids loading any");
	return finding_of(CHECK_BLOCKED, needs_signature() ? signing_fix(if_rejected, "") : load,
			  "not loaded, %s installed for Linux %s%s",
			  installed ? "though" : "and not", kernel_release(),
			  needs_signature() ? "; this kernel takes only signed modules" : "");
}

static struct finding offer_no_module(struct finding finding)
{
	g_autoptr(GError) why = NULL;
	g_autofree char *fix = NULL;

	if (no_module_check(&why))
		fix = g_strconcat(
			finding.fix,
			". Or capture now with 'pwrread --no-module', which costs more and knows less",
			NULL);
	else
		fix = g_strdup_printf(
			"%s. 'pwrread --no-module' does without it, but not as things are: %s",
			finding.fix, why->message);
	finding.fix = intern(fix);
	return finding;
}

static struct finding check_module(void)
{
	const int code = try_device();

	if (!is_loaded())
		return offer_no_module(explain_missing_module());
	if (code == ENOENT || code == ENODEV || code == ENXIO)
		return finding_of(
			CHECK_BLOCKED,
			"mount devtmpfs on /dev, or give the container the device (--device " DEVICE_PATH
			")",
			"loaded, but " DEVICE_PATH " is missing or stale");
	return finding_of(CHECK_OK, NULL, "loaded");
}
DEFINE_CHECK(check_module, "module", 10);

static struct finding judge_device(const struct device *device, bool speaks_abi)
{
	const struct pwr_info *info = &device->info;

	if (!speaks_abi)
		return finding_of(
			CHECK_BLOCKED,
			"build or install both from the same source, then 'rmmod pwrtrace' and load it again",
			"ABI mismatch: the module has version %u and this reader version %u",
			info->abi_version, PWR_ABI_VERSION);
	return finding_of(CHECK_OK, NULL, "the module and this reader both have version %u",
			  PWR_ABI_VERSION);
}

static struct finding check_abi(void)
{
	struct device device;
	const bool speaks_abi = device_open(&device, NULL);
	struct finding finding = judge_device(&device, speaks_abi);

	if (device.fd < 0)
		finding = finding_of(CHECK_UNKNOWN, "clear what is blocked, and ask again",
				     "this reader has version %u; the module cannot be asked",
				     PWR_ABI_VERSION);
	device_close(&device);
	return finding;
}
DEFINE_CHECK(check_abi, "abi", 20);

static struct finding check_privileges(void)
{
	if (is_nested("/proc/self/ns/user", INITIAL_USER_NAMESPACE))
		return finding_of(CHECK_BLOCKED, "run pwrread on the host, with sudo",
				  "in a user namespace, whose root is not the machine's");
	if (!is_administrator())
		return finding_of(CHECK_BLOCKED,
				  geteuid() ? "run pwrread with sudo" :
					      "grant it, as a container's --cap-add SYS_ADMIN does",
				  "capturing needs root (CAP_SYS_ADMIN), which uid %u lacks here",
				  geteuid());
	if (is_nested("/proc/self/ns/pid", INITIAL_PID_NAMESPACE))
		return finding_of(
			CHECK_BLOCKED,
			"run pwrread on the host, or give the container the host's pids (--pid=host)",
			"in a pid namespace, where the machine's pids would name other processes");
	if (try_device() == EACCES)
		return finding_of(
			CHECK_BLOCKED,
			"run pwrread with sudo; if you did, see the SELinux or AppArmor log",
			"CAP_SYS_ADMIN, but no permission to open " DEVICE_PATH);
	if (try_device() == EPERM && read_lockdown() != LOCKDOWN_HIDDEN &&
	    read_lockdown() != LOCKDOWN_CONFIDENTIALITY)
		return finding_of(CHECK_BLOCKED,
				  "allow it with a container's --device or a unit's DeviceAllow=",
				  "root, but this cgroup may not open " DEVICE_PATH);
	return finding_of(CHECK_OK, NULL, "root (CAP_SYS_ADMIN)");
}
DEFINE_CHECK(check_privileges, "privileges", 30);

static struct finding check_lockdown(void)
{
	switch (read_lockdown()) {
	case LOCKDOWN_NONE:
		return finding_of(CHECK_OK, NULL, "off");
	case LOCKDOWN_INTEGRITY:
		if (is_loaded())
			return finding_of(CHECK_OK, NULL,
					  "integrity, which lets a loaded module capture");
		return finding_of(
			CHECK_LIMITED,
			signing_fix("",
				    "; or turn Secure Boot and lockdown= off; or use --no-module"),
			"integrity: the module loads only if it is signed");
	case LOCKDOWN_CONFIDENTIALITY:
		return finding_of(CHECK_BLOCKED,
				  "reboot with lockdown=integrity, and a signed module",
				  "confidentiality, which forbids all tracing");
	default:
		break;
	}
	if (try_device() == 0)
		return finding_of(CHECK_OK, NULL, "off, or at a level that allows capturing");
	if (try_device() == EPERM)
		return finding_of(
			CHECK_BLOCKED,
			"reboot with lockdown=integrity, and a signed module; in a container, first allow the device",
			"the kernel refuses " DEVICE_PATH
			", as at the level confidentiality; securityfs is not mounted to confirm it");
	return finding_of(CHECK_UNKNOWN, "mount -t securityfs none /sys/kernel/security",
			  "its level cannot be read without securityfs");
}
DEFINE_CHECK(check_lockdown, "lockdown", 40);

static struct finding check_session(void)
{
	g_autoptr(GError) error = NULL;
	struct device device;
	const bool is_open = device_open(&device, NULL);
	const bool is_free = is_open && device_check_free(&device, 0, &error);
	const struct pwr_info info = device.info;

	device_close(&device);
	if (!is_open)
		return finding_of(CHECK_UNKNOWN, "clear what is blocked, and ask again",
				  "the module cannot be asked whether a capture is running");
	if (!is_free)
		return finding_of(
			CHECK_BLOCKED, intern(error->message),
			info.flags & PWR_INFO_FULL ?
				"the most captures that can run at once are running" :
				"another capture is running, and its reader or the module is too old to share");
	if (info.holder_pid)
		return finding_of(
			CHECK_OK, NULL,
			"%.16s (pid %u) is capturing, and another capture can run beside it",
			info.holder_comm, info.holder_pid);
	return finding_of(CHECK_OK, NULL, "no other capture is running");
}
DEFINE_CHECK(check_session, "session", 50);
