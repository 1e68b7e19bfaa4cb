// SPDX-License-Identifier: GPL-2.0
#include "base/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define LEAST_KEPT_FILES 128
#define MOST_KEPT_FILES 4096

/* A file that was read before. Only a second read keeps it, so that a search keeps none. */
struct kept_file {
	int fd; /* or -1 */
	bool is_missing;
	char *resolved; /* or NULL */
};

static struct {
	pid_t owner; /* a fork may have closed the descriptors */
	GHashTable *files; /* by path */
	u64 room; /* for more descriptors */
	s64 uevents; /* that the kernel had sent by the last refresh */
	u64 generation;
} kept;

static void free_kept_file(void *data)
{
	struct kept_file *file = data;

	if (file->fd >= 0) {
		close(file->fd);
		kept.room++;
	}
	g_free(file->resolved);
	g_free(file);
}

static bool is_keeping(void)
{
	return kept.owner && kept.owner == getpid();
}

/* No uevent tells of the files of a process, or of a file system that is mounted below /sys. */
static bool may_keep(const char *path)
{
	if (!is_keeping())
		return false;
	if (g_str_has_prefix(path, "/proc/"))
		return !g_ascii_isdigit(path[strlen("/proc/")]) &&
		       !g_str_has_prefix(path, "/proc/self/");
	return g_str_has_prefix(path, "/sys/") && !g_str_has_prefix(path, "/sys/fs/");
}

/* NULL at the first use of a path, and for one that is never kept. */
static struct kept_file *find_kept(const char *path)
{
	struct kept_file *file;

	if (!may_keep(path))
		return NULL;
	file = g_hash_table_lookup(kept.files, path);
	if (!file)
		g_hash_table_insert(kept.files, g_strdup(path),
				    g_memdup2(&(struct kept_file){ .fd = -1 }, sizeof(*file)));
	return file;
}

/* Gives what reader() makes of the open file, or NULL. */
static void *read_with(void *(*reader)(int fd), const char *path)
{
	struct kept_file *file = find_kept(path);
	void *contents;
	int fd;

	if (file && file->is_missing)
		return NULL;
	if (file && file->fd >= 0) {
		contents = lseek(file->fd, 0, SEEK_SET) == 0 ? reader(file->fd) : NULL;
		if (contents || errno != ENODEV)
			return contents;
		/* Its device has gone, and another may have the name. */
		g_hash_table_remove(kept.files, path);
		file = NULL;
	}
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		if (file)
			file->is_missing = errno == ENOENT;
		return NULL;
	}
	contents = reader(fd);
	if (file && kept.room) {
		file->fd = fd;
		kept.room--;
	} else {
		close(fd);
	}
	return contents;
}

/* GLib's readers would load character sets, to word an error that nobody reads. */
static void *bytes_of(int fd)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	char block[4096];
	ssize_t size;

	while ((size = read(fd, block, sizeof(block))) > 0)
		g_string_append_len(bytes, block, size);
	return size < 0 ? NULL : g_steal_pointer(&bytes);
}

GString *sysfs_bytes(const char *path)
{
	return read_with(bytes_of, path);
}

G_GNUC_PRINTF(1, 0) static char *read_text(const char *format, va_list args)
{
	g_autofree char *path = g_strdup_vprintf(format, args);
	GString *bytes = sysfs_bytes(path);

	return bytes ? g_strstrip(g_string_free(bytes, FALSE)) : NULL;
}

s64 sysfs_count_uevents(const char *root)
{
	return sysfs_number(-1, "%s/sys/kernel/uevent_seqnum", root);
}

void sysfs_refresh(void)
{
	s64 uevents;

	if (!kept.files) {
		kept.owner = getpid();
		kept.files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_kept_file);
		kept.room = CLAMP(fd_nr_spare() / 4, fd_share(LEAST_KEPT_FILES), MOST_KEPT_FILES);
	}
	uevents = sysfs_count_uevents("");
	if (uevents >= 0 && uevents == kept.uevents)
		return;
	kept.uevents = uevents;
	kept.generation++;
	g_hash_table_remove_all(kept.files);
}

bool sysfs_may_have_changed(u64 *generation)
{
	if (is_keeping() && *generation == kept.generation)
		return false;
	*generation = kept.generation;
	return true;
}

char *sysfs_text(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = read_text(format, args);
	va_end(args);
	return text;
}

s64 sysfs_number(s64 fallback, const char *format, ...)
{
	g_autofree char *text = NULL;
	gint64 value;
	va_list args;

	va_start(args, format);
	text = read_text(format, args);
	va_end(args);
	if (!text || !g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &value, NULL))
		return fallback;
	return value;
}

static int by_version(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void *names_in(int fd)
{
	DIR *folder = fdopendir(fcntl(fd, F_DUPFD_CLOEXEC, 0));
	const struct dirent *entry;
	GPtrArray *names;

	if (!folder)
		return NULL;
	names = g_ptr_array_new();
	while ((entry = readdir(folder)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			g_ptr_array_add(names, g_strdup(entry->d_name));
	closedir(folder);
	g_ptr_array_sort(names, by_version);
	g_ptr_array_add(names, NULL);
	return g_ptr_array_free(names, FALSE);
}

char **sysfs_list(const char *format, ...)
{
	g_autofree char *path = NULL, *folder = NULL;
	va_list args;

	va_start(args, format);
	path = g_strdup_vprintf(format, args);
	va_end(args);
	/* With the slash, nothing but a folder opens. */
	folder = g_strconcat(path, "/", NULL);
	return read_with(names_in, folder) ?: g_new0(char *, 1);
}

static char *resolve(const char *path)
{
	struct kept_file *file = find_kept(path);

	if (!file)
		return realpath(path, NULL);
	if (!file->resolved && !file->is_missing) {
		file->resolved = realpath(path, NULL);
		file->is_missing = !file->resolved && errno == ENOENT;
	}
	return g_strdup(file->resolved);
}

char *sysfs_resolve(const char *root, const char *folder, const char *name)
{
	g_autofree char *path = g_strconcat(root, folder, "/", name, NULL);
	g_autofree char *real = resolve(path);
	g_autofree char *real_root = *root ? realpath(root, NULL) : g_strdup("");

	if (!real || !real_root || !g_str_has_prefix(real, real_root))
		return NULL;
	return g_strdup(real + strlen(real_root));
}

static bool parse_cpu(char *text, guint64 *cpu)
{
	return text && g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, MAX_CPUS - 1, cpu, NULL);
}

bool cpu_mask_parse(struct cpu_mask *mask, const char *list)
{
	g_auto(GStrv) ranges = g_strsplit(list, ",", -1);

	for (char **range = ranges; *range; range++) {
		g_auto(GStrv) ends = g_strsplit(*range, "-", 2);
		guint64 first, last;

		if (!parse_cpu(ends[0], &first) || !parse_cpu(ends[1] ? ends[1] : ends[0], &last) ||
		    last < first)
			return false;
		for (guint64 cpu = first; cpu <= last; cpu++)
			mask->bits[cpu / 64] |= 1ULL << (cpu % 64);
	}
	return ranges[0];
}
