/* SPDX-License-Identifier: GPL-2.0 */
/* Debug files from debuginfod servers, and from the cache that their clients share. */
#ifndef PWR_SYMBOLS_ELF_DEBUGINFOD_H
#define PWR_SYMBOLS_ELF_DEBUGINFOD_H

#include "base/base.h"

/* A download can take minutes, so whoever allows it also tells the user. */
struct download_listener {
	void (*starts)(const char *binary);
	void (*failed)(const char *why); /* no more are tried after that */
};

/* Where the cache would have this build's debug file, to be freed. It needs no library or network. */
char *debuginfod_cache_path(const char *build_id);

/*
 * The path of the debug file, to be freed, from the servers in DEBUGINFOD_URLS. NULL with no error
 * if none has it.
 */
char *debuginfod_download(const char *build_id, GError **error);
bool debuginfod_has_servers(void);

#endif
