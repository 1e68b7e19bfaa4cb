/* SPDX-License-Identifier: GPL-2.0 */
/* No format that is imported is a folder, but some tools' traces are. */
#ifndef PWR_IMPORT_FOLDER_H
#define PWR_IMPORT_FOLDER_H

#include "base/base.h"

#define RECORD_INSTEAD \
	"record with pwrread, or with 'trace-cmd record -e power -e sched -e irq -e timer'"

/* Whether a file that starts like this is the metadata of a CTF trace. head ends in a NUL. */
bool is_ctf_metadata(const char *head);
/* Says what the folder is, or what to name in it, and returns false. */
bool refuse_folder(const char *path, GError **error);

#endif
