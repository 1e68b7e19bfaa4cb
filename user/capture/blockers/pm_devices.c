// SPDX-License-Identifier: GPL-2.0
#include "capture/blockers/pm_devices.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sysfs.h"

#define MAX_DEPTH 40

/* The last part of where a link in the device's folder leads, interned; or NULL. */
static const char *link_name(const char *root, const char *path, const char *link)
{
	g_autofree char *from = g_strconcat(root, path, "/", link, NULL);
	char to[PATH_MAX];
	const ssize_t length = readlink(from, to, sizeof(to) - 1);

	if (length <= 0)
		return NULL;
	to[length] = '\0';
	return intern(strrchr(to, '/') ? strrchr(to, '/') + 1 : to);
}

static u64 serial_of(const char *root, const char *path)
{
	g_autofree char *folder = g_strconcat(root, path, NULL);
	struct stat status;

	return stat(folder, &status) == 0 ? status.st_ino : 0;
}

static s64 read_total(const char *root, const char *path, const char *file)
{
	const s64 ms = sysfs_number(-1, "%s%s/power/%s", root, path, file);

	return ms < 0 ? TIME_UNKNOWN : ms * (s64)NSEC_PER_MSEC;
}

static bool is_managed(const char *status)
{
	return status && strcmp(status, "unsupported") != 0;
}

/* False if it has gone, or another device has taken its name. */
static bool read_device(const char *root, struct pm_device *device)
{
	const char *path = device->path;
	g_autofree char *status = sysfs_text("%s%s/power/runtime_status", root, path);
	g_autofree char *control = sysfs_text("%s%s/power/control", root, path);

	device->is_active = !g_strcmp0(status, "active");
	device->has_negative_delay = device->is_active &&
				     sysfs_number(0, "%s%s/power/autosuspend_delay_ms", root,
						  path) < 0;
	device->usage.control = intern(control);
	device->usage.active_ns = read_total(root, path, "runtime_active_time");
	device->usage.suspended_ns = read_total(root, path, "runtime_suspended_time");
	if (!is_managed(status) || !control)
		return false;
	if (!sysfs_may_have_changed(&device->generation))
		return true;
	device->usage.driver = link_name(root, path, "driver");
	return serial_of(root, path) == device->usage.serial;
}

static const char *shorten(const char *root, const struct pm_device *device)
{
	const char *subsystem = link_name(root, device->path, "subsystem") ?: "";
	g_autofree char *on_bus = g_strdup_printf("/sys/bus/%s/devices/%s", subsystem,
						  device->usage.name);
	g_autofree char *in_class = g_strdup_printf("/sys/class/%s/%s", subsystem,
						    device->usage.name);

	if (serial_of(root, on_bus) == device->usage.serial)
		return intern(on_bus);
	return serial_of(root, in_class) == device->usage.serial ? intern(in_class) : device->path;
}

static void add_device(const char *root, const char *path, GArray *devices)
{
	g_autofree char *status = sysfs_text("%s%s/power/runtime_status", root, path);
	g_autofree char *product = NULL;
	struct pm_device device = { 0 };

	if (!is_managed(status))
		return;
	device.path = intern(path);
	device.usage.name = intern(strrchr(path, '/') + 1);
	device.usage.serial = serial_of(root, path);
	device.short_path = shorten(root, &device);
	/* On another bus, a file of that name might have to ask the device. */
	if (g_str_has_prefix(device.short_path, "/sys/bus/usb/"))
		product = sysfs_text("%s%s/product", root, path);
	device.usage.product = intern(product);
	if (read_device(root, &device))
		g_array_append_val(devices, device);
}

/* A large machine has tens of thousands of folders for its CPUs, memory and network queues. */
static bool may_hold_devices(const char *path, const char *name)
{
	if (!strcmp(path, "/sys/devices"))
		return strcmp(name, "system") != 0;
	return strcmp(name, "power") != 0 && strcmp(name, "queues") != 0 &&
	       strcmp(name, "mq") != 0 &&
	       !(!strcmp(path, "/sys/devices/virtual") && !strcmp(name, "net"));
}

static void search(const char *root, const char *path, u32 depth, GArray *devices)
{
	g_autoptr(GPtrArray) children = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *whole = g_strconcat(root, path, NULL);
	DIR *folder = opendir(whole);
	const struct dirent *entry;

	while (folder && (entry = readdir(folder))) {
		if (entry->d_type != DT_DIR || entry->d_name[0] == '.')
			continue;
		if (!strcmp(entry->d_name, "power"))
			add_device(root, path, devices);
		if (depth < MAX_DEPTH && may_hold_devices(path, entry->d_name))
			g_ptr_array_add(children, g_strconcat(path, "/", entry->d_name, NULL));
	}
	if (folder)
		closedir(folder);
	for (guint i = 0; i < children->len; i++)
		search(root, children->pdata[i], depth + 1, devices);
}

GArray *pm_devices_find(const char *root)
{
	GArray *devices = g_array_new(FALSE, FALSE, sizeof(struct pm_device));

	search(root, "/sys/devices", 0, devices);
	return devices;
}

GArray *pm_devices_reread(const char *root, const GArray *devices)
{
	GArray *again = g_array_new(FALSE, FALSE, sizeof(struct pm_device));

	for (guint i = 0; i < devices->len; i++) {
		struct pm_device device = *pm_device_at(devices, i);

		if (read_device(root, &device))
			g_array_append_val(again, device);
	}
	return again;
}

static bool has_active_descendant(const GArray *devices, guint index)
{
	const char *path = pm_device_at(devices, index)->path;

	for (guint i = index + 1; i < devices->len; i++) {
		const struct pm_device *other = pm_device_at(devices, i);

		if (!g_str_has_prefix(other->path, path) || other->path[strlen(path)] != '/')
			break;
		if (other->is_active)
			return true;
	}
	return false;
}

/*
 * By its own driver. A hub or bridge is not to blame for what is plugged into it, and the ports of
 * a USB hub, which have no driver, are always active.
 */
static bool is_kept_busy(const GArray *devices, guint index)
{
	const struct device_usage *usage = &pm_device_at(devices, index)->usage;

	return usage->driver && !usage->suspended_ns && !has_active_descendant(devices, index);
}

void find_awake_devices(const GArray *devices, GArray *blockers)
{
	for (guint i = 0; i < devices->len; i++) {
		const struct pm_device *device = pm_device_at(devices, i);
		struct blocker blocker = blocker_of(BLOCKER_DEVICE, ORIGIN_UNKNOWN,
						    device->usage.name);

		if (device->has_negative_delay)
			blocker.origin = ORIGIN_DELAY;
		else if (!strcmp(device->usage.control, "on"))
			blocker.origin = ORIGIN_SETTING;
		if (!device->is_active ||
		    (blocker.origin == ORIGIN_UNKNOWN && !is_kept_busy(devices, i)))
			continue;
		blocker.driver = device->usage.driver;
		blocker.detail = device->usage.product;
		blocker.path = device->short_path;
		blocker.time_ns = device->usage.active_ns;
		g_array_append_val(blockers, blocker);
	}
}
