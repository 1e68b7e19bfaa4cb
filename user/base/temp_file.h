/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that is written under a temporary name and then renamed, so that nobody reads half of it
 * and a failure destroys no earlier one. Every failure of a system call leaves errno set.
 */
#ifndef PWR_BASE_TEMP_FILE_H
#define PWR_BASE_TEMP_FILE_H

#include "base/base.h"

typedef struct temp_file {
	int fd;
	char *path; /* where it is now; NULL while it has no name */
	bool is_published;
	struct temp_file *next; /* of all that are open */
} temp_file_t;

enum temp_file_access {
	TEMP_FILE_PRIVATE, /* mode 0600, and owned by the user behind sudo */
	TEMP_FILE_PUBLIC, /* mode 0644, whatever the umask */
};

/* A private file with no name or a random one, beside path. path may only be a regular file. */
struct temp_file *temp_file_new(const char *path, GError **error);
/*
 * For a daemon, which may be killed at any time: with one fixed name, each new file replaces any
 * that was left behind. NULL on failure.
 */
struct temp_file *temp_file_new_at(const char *temp_path, enum temp_file_access access);
/* Waits until the disk has its contents. */
bool temp_file_sync(const struct temp_file *temp);
/* Renames it to path. It stays open, and may be published again under another name. */
bool temp_file_publish(struct temp_file *temp, const char *path, GError **error);
/* Closes it, and removes it unless it was published. */
void temp_file_free(struct temp_file *temp);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(temp_file_t, temp_file_free)

/* For a process that must exit at once. It is safe in a signal handler. */
void temp_files_remove_unpublished(void);

#endif
