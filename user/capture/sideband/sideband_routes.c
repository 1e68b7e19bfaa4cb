// SPDX-License-Identifier: GPL-2.0
/* The ways to a file that a process has mapped. */
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "capture/sideband/sideband.h"
#include "symbols/elf/identity.h"
#include "symbols/files/proxy.h"

/* Surest first. */
enum route {
	BY_MAPPING,
	BY_ROOT,
	BY_PATH,
	BY_HOST_ROOT, /* for a reader in a container */
	NR_ROUTES
};

struct file_facts {
	u64 mapped_offset; /* given, not found; first for proxy_run_with() */
	struct stat status;
	bool has_other_device; /* than its mappings show, as on overlayfs and btrfs */
	char identity[160]; /* empty unless it is an ELF file */
	bool is_archive;
	struct member member;
};

G_STATIC_ASSERT(sizeof(struct file_facts) <= PROXY_ANSWER_BYTES);

static u32 root_pid(const struct map_event *event, enum route route)
{
	if (route == BY_PATH)
		return 0;
	return route == BY_ROOT ? event->pid : 1;
}

static char *path_by(const struct map_event *event, enum route route)
{
	if (route == BY_MAPPING)
		return g_strdup_printf("/proc/%u/map_files/%llx-%llx", event->pid,
				       event->change.start, event->change.end);
	if (route == BY_PATH)
		return g_strdup(event->path);
	return g_strdup_printf("/proc/%u/root%s", root_pid(event, route), event->path);
}

static bool is_remote(const struct map_event *event, enum route route, struct remote_mount *mount)
{
	if (route == BY_MAPPING)
		return device_is_remote(event->pid, event->device, mount);
	return path_is_remote(root_pid(event, route), event->path, mount);
}

int mapped_binary_in(int fd, const struct map_event *event, const char *identity)
{
	if (is_archive(fd))
		fd = archive_open_at(fd, event->change.file_offset);
	return keep_if_matching(identity, fd);
}

int mapped_file_open(const struct map_event *event, const char *identity)
{
	int fd = -1;

	for (enum route route = 0; fd < 0 && route < NR_ROUTES; route++) {
		g_autofree char *path = path_by(event, route);
		struct remote_mount mount;

		fd = is_remote(event, route, &mount) ? open_remote(&mount, path) :
						       open_regular("%s", path);
		fd = mapped_binary_in(fd, event, identity);
	}
	return fd;
}

/* Finds no facts if it cannot be opened. */
static int open_and_examine(const char *path, struct file_facts *facts)
{
	const int fd = open_regular("%s", path);
	g_autofree char *identity = NULL;
	struct statfs system;

	if (fd < 0 || fstat(fd, &facts->status))
		return fd;
	facts->has_other_device = !fstatfs(fd, &system) &&
				  ((u32)system.f_type == OVERLAYFS_SUPER_MAGIC ||
				   (u32)system.f_type == BTRFS_SUPER_MAGIC);
	identity = identity_of(fd);
	facts->is_archive = !identity && is_archive(fd);
	if (facts->is_archive && archive_member_at(fd, facts->mapped_offset, &facts->member))
		identity = identity_of_part(fd, facts->member.offset, facts->member.size);
	g_strlcpy(facts->identity, identity ?: "", sizeof(facts->identity));
	return fd;
}

static int examine(const char *path, void *facts)
{
	const int fd = open_and_examine(path, facts);

	if (fd >= 0)
		close(fd);
	return -1;
}

static bool is_the_mapped_file(const struct map_event *event, enum route route,
			       const struct file_facts *facts)
{
	const bool just_listed = route == BY_MAPPING && event->from_snapshot;

	return S_ISREG(facts->status.st_mode) &&
	       (facts->status.st_ino == event->inode || just_listed) &&
	       (route == BY_MAPPING || facts->status.st_dev == event->device ||
		facts->has_other_device);
}

bool mapped_file_find(const struct map_event *event, struct found_file *found)
{
	bool met_silence = false;

	for (enum route route = 0; route < NR_ROUTES; route++) {
		g_autofree char *path = path_by(event, route);
		struct file_facts facts = { event->change.file_offset };
		struct remote_mount mount;
		int fd = -1;

		if (is_remote(event, route, &mount)) {
			const struct proxy_reply reply = proxy_run_with(&mount, examine, path,
									event->change.file_offset);

			memcpy(&facts, reply.answer, sizeof(facts));
			met_silence |= reply.is_silent;
		} else {
			fd = open_and_examine(path, &facts);
		}
		if (is_the_mapped_file(event, route, &facts)) {
			/* Once nothing maps a file, it can be rewritten or its number reused. */
			*found = (struct found_file){
				fd, facts.identity[0] ? g_strdup(facts.identity) : NULL,
				route == BY_MAPPING ? 0 : boot_time_of(facts.status.st_ctim),
				facts.is_archive, facts.member
			};
			return true;
		}
		if (fd >= 0)
			close(fd);
	}
	*found = (struct found_file){ -1, met_silence ? g_strdup(IDENTITY_UNANSWERED) : NULL };
	return met_silence;
}
