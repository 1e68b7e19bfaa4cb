// SPDX-License-Identifier: GPL-2.0
#include "watch/archive.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "symbols/files/open.h"

#define ENDING "-%08x.pwr"
#define ENDING_LENGTH (sizeof("-01234567.pwr") - 1)
/* FAT keeps no finer times. */
#define TIME_STEP_SECONDS 2
/* A server that is only slow should not cost a result. */
#define EXTRA_PATIENCE_MS 3000

struct entry {
	char *path;
	u64 bytes;
	struct timespec modified;
};

/* Machines may share a directory. */
static char *temp_file_path(const struct archive *archive)
{
	return g_strdup_printf("%s/.pwrread-watch-%s.part", archive->directory, g_get_host_name());
}

static bool cannot_write(const struct archive *archive, GError **error)
{
	return fail_errno(error, "cannot write in %s", archive->directory);
}

struct temp_file *archive_open_temp_file(const struct archive *archive, GError **error)
{
	g_autofree char *path = temp_file_path(archive);
	struct temp_file *temp = NULL;

	if (!mount_answers(path, EXTRA_PATIENCE_MS)) {
		fail(error, "the file system of %s does not answer", archive->directory);
		return NULL;
	}
	if (g_mkdir_with_parents(archive->directory, 0755) == 0)
		temp = temp_file_new_at(path, TEMP_FILE_PRIVATE);
	if (!temp)
		cannot_write(archive, error);
	return temp;
}

void archive_drop_temp_file(const struct archive *archive)
{
	g_autofree char *path = temp_file_path(archive);

	if (mount_answers(path, 0))
		unlink(path);
}

static char *checked_name(const char *stem, size_t length, u64 bytes)
{
	return g_strdup_printf("%.*s" ENDING, (int)length, stem,
			       (u32)XXH3_64bits_withSeed(stem, length, bytes));
}

static bool is_ours(const char *name, const struct stat *status)
{
	const size_t length = strlen(name);
	g_autofree char *expected = NULL;

	if (!S_ISREG(status->st_mode) || length <= ENDING_LENGTH)
		return false;
	expected = checked_name(name, length - ENDING_LENGTH, status->st_size);
	return !strcmp(name, expected);
}

static void clear_entry(void *entry)
{
	g_free(((struct entry *)entry)->path);
}

/* By the time of modification, which date_after() keeps in order. Names begin with the time too. */
static int newest_first(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	if (a->modified.tv_sec != b->modified.tv_sec)
		return a->modified.tv_sec < b->modified.tv_sec ? 1 : -1;
	if (a->modified.tv_nsec != b->modified.tv_nsec)
		return a->modified.tv_nsec < b->modified.tv_nsec ? 1 : -1;
	return strcmp(b->path, a->path);
}

static GArray *list_ours(const struct archive *archive)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	g_autoptr(GDir) directory = g_dir_open(archive->directory, 0, NULL);
	const char *name;

	g_array_set_clear_func(entries, clear_entry);
	while (directory && (name = g_dir_read_name(directory))) {
		g_autofree char *path = g_build_filename(archive->directory, name, NULL);
		struct stat status;

		if (lstat(path, &status) == 0 && is_ours(name, &status)) {
			struct entry entry = { g_steal_pointer(&path), status.st_size,
					       status.st_mtim };

			g_array_append_val(entries, entry);
		}
	}
	g_array_sort(entries, newest_first);
	return entries;
}

/* The clock may have gone back. The order is kept in the files, so that it outlasts a restart. */
static void date_after(int fd, const struct entry *added, const struct entry *newest)
{
	const struct timespec later = { .tv_sec = newest->modified.tv_sec + TIME_STEP_SECONDS };

	if (newest_first(added, newest) > 0)
		futimens(fd, (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, later });
}

static void make_room(const struct archive *archive, int fd, const struct entry *added)
{
	g_autoptr(GArray) entries = list_ours(archive);
	u64 bytes = added->bytes;

	if (entries->len)
		date_after(fd, added, &g_array_index(entries, struct entry, 0));
	for (guint i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);

		bytes += entry->bytes;
		if (i + 1 >= archive->max_files || bytes > archive->max_bytes)
			unlink(entry->path);
	}
}

char *archive_publish(const struct archive *archive, struct temp_file *temp, const char *reason,
		      GDateTime *when, GError **error)
{
	g_autofree char *date = g_date_time_format(when, "%Y%m%dT%H%M%S");
	g_autofree char *stem = g_strdup_printf("%s.%03dZ-%s", date,
						g_date_time_get_microsecond(when) / 1000, reason);
	g_autofree char *name = NULL, *path = NULL;
	struct stat status;

	if (!temp_file_sync(temp) || fstat(temp->fd, &status) != 0) {
		cannot_write(archive, error);
		return NULL;
	}
	if ((u64)status.st_size > archive->max_bytes) {
		fail(error, "its %llu bytes are more than --max-bytes", (u64)status.st_size);
		return NULL;
	}
	name = checked_name(stem, strlen(stem), status.st_size);
	path = g_build_filename(archive->directory, name, NULL);
	make_room(archive, temp->fd, &(struct entry){ path, status.st_size, status.st_mtim });
	if (!temp_file_publish(temp, path, NULL)) {
		cannot_write(archive, error);
		return NULL;
	}
	return g_steal_pointer(&path);
}
