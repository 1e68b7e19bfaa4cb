// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/sideband/sideband.h"
#include "symbols/elf/identity.h"
#include "symbols/jit.h"

/*
 * Descriptors are limited, so each class of file is held open only while less than its percentage
 * of them is in use. Files mapped before the capture stop first, then those mapped during it, which
 * are likelier to be rebuilt. Files that no path leads to may use them all.
 */
#define OLD_PERCENT 50
#define NEW_PERCENT 75
#define LEAST_ROOM 320
#define MOST_ROOM 16384
#define MAX_JIT_PROCESSES 1024
#define MAX_JIT_MAPS 64

#define DELETED_SUFFIX " (deleted)"

struct held_binary {
	int fd; /* or -1 */
	struct map_event last; /* owns its path */
	u32 user; /* this and the rest: only within held_files_let_go() */
	u32 user_of_copy; /* of the same build at another path */
	bool had_recent_user;
};

struct held_jit {
	int fd; /* or -1 */
	u64 time_ns; /* at which the process had made code */
	bool is_local; /* a remote map is never held */
};

struct known_inode {
	char *identity;
	s64 changed_ns; /* it was another file before this time */
	bool is_archive;
	struct member *member; /* the library that is mapped from an archive; or NULL */
};

struct held_files {
	GHashTable *binaries; /* identity -> struct held_binary */
	GHashTable *inodes; /* inode_key() -> struct known_inode, for one batch */
	GHashTable *pinned; /* the same for held files, whose numbers cannot go to others */
	GHashTable *jits; /* pid -> struct held_jit */
	u32 room; /* for open binaries */
	u32 nr_binaries_open;
	u32 nr_jits_open;
	u64 nr_holds;
	char *vdso;
};

static void free_binary(void *data)
{
	struct held_binary *binary = data;

	if (binary->fd >= 0)
		close(binary->fd);
	g_free(binary->last.path);
	g_free(binary);
}

static void free_jit(void *data)
{
	struct held_jit *jit = data;

	if (jit->fd >= 0)
		close(jit->fd);
	g_free(jit);
}

static void free_inode(void *data)
{
	struct known_inode *inode = data;

	g_free(inode->identity);
	g_free(inode->member);
	g_free(inode);
}

/* How many binaries may be open: half of the spare descriptors, since counters need some too. */
static u32 find_room(void)
{
	return CLAMP(fd_nr_spare() / 2, fd_share(LEAST_ROOM), MOST_ROOM);
}

struct held_files *held_files_new(void)
{
	struct held_files *files = g_new0(struct held_files, 1);
	int vdso = open_vdso();

	files->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_binary);
	files->inodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_inode);
	files->pinned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_inode);
	files->jits = g_hash_table_new_full(NULL, NULL, NULL, free_jit);
	files->room = find_room();
	if (vdso >= 0) {
		files->vdso = identity_of(vdso);
		close(vdso);
	}
	return files;
}

void held_files_free(struct held_files *files)
{
	g_hash_table_unref(files->binaries);
	g_hash_table_unref(files->inodes);
	g_hash_table_unref(files->pinned);
	g_hash_table_unref(files->jits);
	g_free(files->vdso);
	g_free(files);
}

void held_files_refresh(struct held_files *files)
{
	g_hash_table_remove_all(files->inodes);
}

static bool path_leads_to(const char *path, int fd)
{
	struct stat named, opened;

	return !path_is_remote(0, path, &(struct remote_mount){ 0 }) && !stat(path, &named) &&
	       !fstat(fd, &opened) && named.st_dev == opened.st_dev &&
	       named.st_ino == opened.st_ino;
}

/* Takes fd, which is the event's file or -1. Returns whether it is kept open. */
static bool hold(struct held_files *files, const struct map_event *event, const char *identity,
		 int fd)
{
	struct held_binary *binary = g_hash_table_lookup(files->binaries, identity);
	u32 limit = files->room * (event->from_snapshot ? OLD_PERCENT : NEW_PERCENT) / 100;

	if (!binary) {
		binary = g_new0(struct held_binary, 1);
		binary->fd = -1;
		g_hash_table_insert(files->binaries, g_strdup(identity), binary);
	}
	if (binary->fd < 0) {
		g_free(binary->last.path);
		binary->last = *event;
		binary->last.path = g_strdup(event->path);
	}
	if (fd < 0)
		return false;
	if (files->nr_binaries_open >= limit && !path_leads_to(event->path, fd))
		limit = files->room;
	if (binary->fd >= 0 || files->nr_binaries_open >= limit) {
		close(fd);
		return false;
	}
	binary->fd = fd;
	files->nr_binaries_open++;
	files->nr_holds++;
	return true;
}

static struct known_inode *copy_inode(const struct known_inode *inode)
{
	struct known_inode *copy = g_memdup2(inode, sizeof(*inode));

	copy->identity = g_strdup(inode->identity);
	copy->member = g_memdup2(inode->member, sizeof(*inode->member));
	return copy;
}

/* An archive holds other code at each offset. */
static char *inode_key(const struct map_event *event, bool is_archive)
{
	return g_strdup_printf("%llx:%llx:%llx", event->device, event->inode,
			       is_archive ? event->change.file_offset : ~0ULL);
}

static struct known_inode *look_up_inode(GHashTable *inodes, const struct map_event *event)
{
	struct known_inode *inode = NULL;

	for (int is_archive = 0; is_archive <= 1 && !inode; is_archive++) {
		g_autofree char *key = inode_key(event, is_archive);

		inode = g_hash_table_lookup(inodes, key);
	}
	return inode;
}

static bool still_holds(const struct held_binary *binary, const char *identity)
{
	g_autofree char *found = NULL;
	struct member member;

	if (!archive_member_at(binary->fd, binary->last.change.file_offset, &member))
		return identity_matches(identity, binary->fd);
	found = identity_of_part(binary->fd, member.offset, member.size);
	return !g_strcmp0(found, identity);
}

/* For a process that has gone, there may be no other way to a container's file or a deleted one. */
static struct known_inode *recall_inode(const struct held_files *files,
					const struct map_event *event)
{
	const struct known_inode *inode = look_up_inode(files->pinned, event);
	const struct held_binary *binary =
		inode ? g_hash_table_lookup(files->binaries, inode->identity) : NULL;

	/* It may have been overwritten in place. */
	return binary && still_holds(binary, inode->identity) ? copy_inode(inode) : NULL;
}

static struct known_inode *read_inode(struct held_files *files, const struct map_event *event)
{
	struct known_inode *inode;
	struct found_file found;

	if (!mapped_file_find(event, &found))
		return NULL;
	inode = g_new(struct known_inode, 1);
	*inode = (struct known_inode){ found.identity, found.changed_ns, found.is_archive };
	if (found.is_archive && found.identity)
		inode->member = g_memdup2(&found.member, sizeof(found.member));
	if (inode->identity && hold(files, event, inode->identity, found.fd))
		g_hash_table_insert(files->pinned, inode_key(event, inode->is_archive),
				    copy_inode(inode));
	else if (!inode->identity && found.fd >= 0)
		close(found.fd);
	return inode;
}

static const char *identify_inode(struct held_files *files, const struct map_event *event,
				  const struct member **member)
{
	struct known_inode *inode = look_up_inode(files->inodes, event);

	if (!inode) {
		inode = recall_inode(files, event) ?: read_inode(files, event);
		if (!inode)
			return NULL;
		g_hash_table_insert(files->inodes, inode_key(event, inode->is_archive), inode);
	}
	if (!event->from_snapshot && inode->changed_ns > (s64)event->change.time_ns)
		return NULL;
	*member = inode->member;
	return inode->identity;
}

static void watch_jit(struct held_files *files, const struct map_event *event)
{
	void *pid = GUINT_TO_POINTER(event->pid);
	struct held_jit *jit = g_hash_table_lookup(files->jits, pid);

	if (!jit && g_hash_table_size(files->jits) < MAX_JIT_PROCESSES) {
		jit = g_new(struct held_jit, 1);
		jit->fd = -1;
		jit->is_local = jit_map_is_local(event->pid);
		g_hash_table_insert(files->jits, pid, jit);
	}
	if (jit && jit->fd < 0)
		jit->time_ns = event->change.time_ns;
}

static const char *identify(struct held_files *files, const struct map_event *event,
			    const struct member **member)
{
	/* A 32-bit process has another vDSO than ours. */
	if (!strcmp(event->path, VDSO_PATH))
		return event->change.start > UINT32_MAX ? files->vdso : NULL;
	return event->inode ? identify_inode(files, event, member) : NULL;
}

void held_files_identify(struct held_files *files, struct maps *maps, struct map_event *event)
{
	g_autofree char *member_path = NULL;
	const struct member *member = NULL;
	char *path = event->path;
	const char *identity;

	if (g_str_has_suffix(path, DELETED_SUFFIX))
		path[strlen(path) - strlen(DELETED_SUFFIX)] = '\0';
	identity = identify(files, event, &member);
	if (member) {
		path = member_path = g_strconcat(path, MEMBER_SEPARATOR, member->name, NULL);
		event->change.file_offset -= member->offset;
	} else if (!identity && maps_path_is_memory(path)) {
		path = JIT_PATH;
		event->change.file_offset = event->change.start;
		watch_jit(files, event);
	}
	event->change.file = maps_file(maps, path, identity ?: "");
}

void held_files_find_jit_maps(struct held_files *files)
{
	struct held_jit *jit;
	GHashTableIter iter;
	void *pid;

	g_hash_table_iter_init(&iter, files->jits);
	while (g_hash_table_iter_next(&iter, &pid, (void **)&jit)) {
		if (jit->fd >= 0)
			continue;
		if (!process_exists(GPOINTER_TO_UINT(pid))) {
			g_hash_table_iter_remove(&iter);
		} else if (jit->is_local && files->nr_jits_open < MAX_JIT_MAPS) {
			jit->fd = jit_open_running(GPOINTER_TO_UINT(pid), jit->time_ns, true);
			files->nr_jits_open += jit->fd >= 0;
		}
	}
}

static gboolean is_closed(void *key, void *inode, void *binaries)
{
	const struct held_binary *binary =
		g_hash_table_lookup(binaries, ((const struct known_inode *)inode)->identity);

	return !binary || binary->fd < 0;
}

u64 held_files_nr_holds(const struct held_files *files)
{
	return files->nr_holds;
}

struct user_search {
	struct held_files *files;
	bool runs; /* the process being visited */
};

static bool is_at_or_in(const char *path, const char *file)
{
	const char *rest = g_str_has_prefix(path, file) ? path + strlen(file) : NULL;

	return rest && (!*rest || g_str_has_prefix(rest, MEMBER_SEPARATOR));
}

/* The lowest pid is likeliest to last. */
static void note_user(void *context, u32 pid, const struct change *mapping)
{
	const struct user_search *search = context;
	struct held_binary *binary = g_hash_table_lookup(search->files->binaries,
							 mapping->file->identity);

	if (!binary)
		return;
	if (!is_at_or_in(mapping->file->path, binary->last.path))
		binary->user_of_copy = search->runs ? pid : binary->user_of_copy;
	else if (!search->runs)
		binary->had_recent_user = true;
	else if (!binary->user || pid < binary->user)
		binary->user = pid;
}

static void find_users(struct held_files *files, struct maps *maps, u64 now_ns)
{
	const u64 recent_ns = now_ns - MIN(now_ns, HELD_AFTER_EXIT_SECONDS * NSEC_PER_SEC);
	const struct process *process;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, maps->processes);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process)) {
		const u32 pid = process->pid;
		struct user_search search = { files, !maps_ended_before(maps, pid, UINT64_MAX) ||
							     process_runs(pid) };

		if (search.runs || !maps_ended_before(maps, pid, recent_ns))
			maps_visit(maps, pid, note_user, &search);
	}
}

static void hold_files_of(struct held_files *files, struct maps *maps, u32 pid, u64 now_ns)
{
	g_autoptr(GArray) events = map_events_new();

	held_files_refresh(files);
	sideband_snapshot(pid, now_ns, events);
	for (guint i = 0; i < events->len; i++)
		if (g_array_index(events, struct map_event, i).inode)
			held_files_identify(files, maps,
					    &g_array_index(events, struct map_event, i));
}

void held_files_let_go(struct held_files *files, struct maps *maps, u64 now_ns,
		       struct exit_alarm *alarm)
{
	g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) users_of_copies = g_hash_table_new(NULL, NULL);
	struct held_binary *binary;
	GHashTableIter iter;
	void *pid;

	find_users(files, maps, now_ns);
	g_hash_table_iter_init(&iter, files->binaries);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&binary)) {
		if (binary->fd >= 0 && binary->user) {
			g_hash_table_add(users, GUINT_TO_POINTER(binary->user));
		} else if (binary->fd >= 0 && binary->had_recent_user) {
			exit_alarm_set(alarm);
		} else if (binary->fd >= 0) {
			close(binary->fd);
			binary->fd = -1;
			files->nr_binaries_open--;
			if (binary->user_of_copy)
				g_hash_table_add(users_of_copies,
						 GUINT_TO_POINTER(binary->user_of_copy));
		}
		binary->user = 0;
		binary->user_of_copy = 0;
		binary->had_recent_user = false;
	}
	g_hash_table_foreach_remove(files->pinned, is_closed, files->binaries);
	g_hash_table_iter_init(&iter, users_of_copies);
	while (g_hash_table_iter_next(&iter, &pid, NULL)) {
		hold_files_of(files, maps, GPOINTER_TO_UINT(pid), now_ns);
		g_hash_table_add(users, pid);
	}
	exit_alarm_await(alarm, users);
}

void held_files_forget(struct held_files *files, struct maps *maps)
{
	g_autoptr(GHashTable) mentioned = g_hash_table_new(g_str_hash, g_str_equal);
	struct held_binary *binary;
	struct mapped_file *file;
	struct held_jit *jit;
	GHashTableIter iter;
	void *key;

	g_hash_table_iter_init(&iter, maps->files);
	while (g_hash_table_iter_next(&iter, (void **)&file, NULL))
		g_hash_table_add(mentioned, file->identity);
	g_hash_table_iter_init(&iter, files->binaries);
	while (g_hash_table_iter_next(&iter, &key, (void **)&binary)) {
		if (g_hash_table_contains(mentioned, key))
			continue;
		files->nr_binaries_open -= binary->fd >= 0;
		g_hash_table_iter_remove(&iter);
	}
	g_hash_table_foreach_remove(files->pinned, is_closed, files->binaries);
	g_hash_table_iter_init(&iter, files->jits);
	while (g_hash_table_iter_next(&iter, &key, (void **)&jit)) {
		if (g_hash_table_contains(maps->processes, key))
			continue;
		files->nr_jits_open -= jit->fd >= 0;
		g_hash_table_iter_remove(&iter);
	}
}

static int lend_binary(void *context, const char *identity)
{
	const struct held_files *files = context;
	const struct held_binary *binary = g_hash_table_lookup(files->binaries, identity);
	int fd = -1;

	if (!binary)
		return -1;
	/* A file that was overwritten in place is no longer the one that was held. */
	if (binary->fd >= 0)
		fd = mapped_binary_in(fcntl(binary->fd, F_DUPFD_CLOEXEC, 0), &binary->last,
				      identity);
	return fd >= 0 ? fd : mapped_file_open(&binary->last, identity);
}

static int lend_jit_map(void *context, u32 pid, u64 from_ns, u64 until_ns)
{
	const struct held_files *files = context;
	const struct held_jit *jit = g_hash_table_lookup(files->jits, GUINT_TO_POINTER(pid));

	if (!jit || jit->fd < 0 || jit->time_ns < from_ns || jit->time_ns > until_ns)
		return -1;
	return fcntl(jit->fd, F_DUPFD_CLOEXEC, 0);
}

void held_files_lend(struct held_files *files, struct symbols *symbols)
{
	symbols_use_live_files(symbols, &(struct live_files){ lend_binary, lend_jit_map, files });
}
