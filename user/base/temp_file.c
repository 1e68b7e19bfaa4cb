// SPDX-License-Identifier: GPL-2.0
#include "base/temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_DESCRIPTORS "/proc/self/fd"

static struct temp_file *open_files;

static bool sudo_id(const char *variable, guint64 *id)
{
	const char *text = getenv(variable);

	return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, id, NULL);
}

/* On a file system without owners this fails, and the file is root's to read. */
static bool give_to_sudo_user(int fd)
{
	guint64 user, group;

	return geteuid() == 0 && sudo_id("SUDO_UID", &user) && sudo_id("SUDO_GID", &group) &&
	       fchown(fd, user, group) == 0;
}

static struct temp_file *adopt(int fd, const char *path, enum temp_file_access access)
{
	struct temp_file *temp = g_new0(struct temp_file, 1);

	if (access == TEMP_FILE_PUBLIC)
		fchmod(fd, 0644);
	else
		give_to_sudo_user(fd);
	temp->fd = fd;
	temp->path = g_strdup(path);
	temp->next = open_files;
	open_files = temp;
	return temp;
}

/* No signal leaves a file without a name behind. Naming it takes /proc, and NFS has none such. */
static int open_unnamed(const char *directory)
{
	if (access(OWN_DESCRIPTORS, X_OK) != 0)
		return -1;
	return open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
}

/* A link replaces no file, so it is made under a name of its own, for rename() to move. */
static bool give_name(struct temp_file *temp, const char *beside)
{
	g_autofree char *directory = g_path_get_dirname(beside);
	g_autofree char *own = g_strdup_printf(OWN_DESCRIPTORS "/%d", temp->fd);
	g_autofree char *path = g_strdup_printf("%s/.pwrread-%d-%llx", directory, getpid(),
						(u64)g_get_real_time());

	if (linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0)
		return false;
	temp->path = g_steal_pointer(&path);
	return true;
}

struct temp_file *temp_file_new(const char *path, GError **error)
{
	g_autofree char *directory = g_path_get_dirname(path);
	g_autofree char *temp_path = g_build_filename(directory, ".pwrread-XXXXXX", NULL);
	struct stat status;
	int fd;

	if (!*path || !strcmp(path, "-") ||
	    (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
		fail(error, "cannot write to '%s', which is not a regular file; name one with -o",
		     path);
		return NULL;
	}
	fd = open_unnamed(directory);
	if (fd >= 0)
		return adopt(fd, NULL, TEMP_FILE_PRIVATE);
	fd = mkostemp(temp_path, O_CLOEXEC);
	if (fd < 0) {
		fail_errno(error, "cannot write %s (-o chooses another place)", path);
		return NULL;
	}
	return adopt(fd, temp_path, TEMP_FILE_PRIVATE);
}

struct temp_file *temp_file_new_at(const char *temp_path, enum temp_file_access access)
{
	int fd;

	/* O_EXCL follows no link that someone else puts there after the unlink(). */
	unlink(temp_path);
	fd = open(temp_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return fd < 0 ? NULL : adopt(fd, temp_path, access);
}

/* EINVAL means that the file system has nothing to sync. */
bool temp_file_sync(const struct temp_file *temp)
{
	return fdatasync(temp->fd) == 0 || errno == EINVAL;
}

/* NFS reports a failed write only when a descriptor is closed, and a duplicate will do. */
static bool writes_succeeded(int fd)
{
	const int duplicate = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	return duplicate < 0 || close(duplicate) == 0;
}

bool temp_file_publish(struct temp_file *temp, const char *path, GError **error)
{
	if (!writes_succeeded(temp->fd) || (!temp->path && !give_name(temp, path)) ||
	    rename(temp->path, path) != 0)
		return fail_errno(error, "cannot write %s", path);
	temp->is_published = true;
	g_free(temp->path);
	temp->path = g_strdup(path);
	return true;
}

void temp_file_free(struct temp_file *temp)
{
	struct temp_file **link = &open_files;

	while (*link != temp)
		link = &(*link)->next;
	*link = temp->next;
	if (temp->path && !temp->is_published)
		unlink(temp->path);
	close(temp->fd);
	g_free(temp->path);
	g_free(temp);
}

void temp_files_remove_unpublished(void)
{
	for (const struct temp_file *temp = open_files; temp; temp = temp->next)
		if (temp->path && !temp->is_published)
			unlink(temp->path);
}
