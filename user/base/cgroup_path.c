// SPDX-License-Identifier: GPL-2.0
#include "base/cgroup_path.h"

#define ID_DIGITS 64
#define SHORT_ID_DIGITS 12

/* The first name that recognize() finds in a part of the path, from the innermost part on. */
static char *find_innermost(const char *path, char *(*recognize)(const char *part))
{
	g_auto(GStrv) parts = g_strsplit(path, "/", -1);
	char *name = NULL;

	for (guint i = g_strv_length(parts); !name && i-- > 0;)
		name = recognize(parts[i]);
	return name;
}

/*
 * systemd puts an underscore before a name that could clash with a file of the kernel's, such as
 * cpu.service. An escape such as \x2d is part of the unit's own name, and stays.
 */
static char *unit_in(const char *part)
{
	const char *name = part + (part[0] == '_');

	if (name[0] == '.' ||
	    !(g_str_has_suffix(name, ".service") || g_str_has_suffix(name, ".scope")))
		return NULL;
	return g_strdup(name);
}

char *cgroup_unit(const char *path)
{
	return find_innermost(path, unit_in);
}

/*
 * Every runtime ends the name with the id. The cgroupfs drivers give "ID", "crio-ID" or
 * "libpod-ID"; the systemd drivers "docker-ID.scope" and the like; and containerd, when it is told
 * systemd's names without the driver, "POD.slice:cri-containerd:ID". conmon, the monitor that CRI-O
 * and podman keep beside a container, has the id in its name too, but runs on the host.
 */
static char *container_in(const char *part)
{
	const size_t end = strlen(part) - (g_str_has_suffix(part, ".scope") ? strlen(".scope") : 0);
	const char *id;

	if (end < ID_DIGITS || strstr(part, "-conmon-"))
		return NULL;
	id = part + end - ID_DIGITS;
	if (strspn(id, "0123456789abcdef") != ID_DIGITS || (id > part && !strchr("-:", id[-1])))
		return NULL;
	return g_strndup(id, SHORT_ID_DIGITS);
}

char *cgroup_container(const char *path)
{
	return find_innermost(path, container_in);
}

bool cgroup_is_within(const char *path, const char *ancestor)
{
	const size_t length = strlen(ancestor);

	return length == 1 ||
	       (!strncmp(path, ancestor, length) && (!path[length] || path[length] == '/'));
}

char *cgroup_normalize(const char *text)
{
	static const char *const mounts[] = { "/sys/fs/cgroup/unified", "/sys/fs/cgroup" };
	g_autofree char *path = g_canonicalize_filename(text + strspn(text, "/"), "/");

	for (size_t i = 0; i < G_N_ELEMENTS(mounts); i++)
		if (cgroup_is_within(path, mounts[i]))
			return g_strdup(path[strlen(mounts[i])] ? path + strlen(mounts[i]) : "/");
	return g_steal_pointer(&path);
}
