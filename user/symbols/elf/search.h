/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files of a build on this machine. Whatever it returns has the identity asked for. */
#ifndef PWR_SYMBOLS_ELF_SEARCH_H
#define PWR_SYMBOLS_ELF_SEARCH_H

#include "symbols/elf/identity.h"
#include "symbols/elf/live_files.h"
#include "symbols/elf/debuginfod.h"

struct search {
	char *sysroot; /* or NULL */
	struct live_files live;
	struct download_listener listener; /* without one, nothing is downloaded */
	GHashTable *by_stem; /* of the sysroot's files; built on first use */
	char *modules_dep; /* read on first use */
};

void search_clear(struct search *search);

/* Adds where perf's cache would have its file of this name for a build ID. */
void search_add_perf_cache(const struct search *search, GPtrArray *paths, const char *id,
			   const char *name);

/* These return a descriptor, or -1. */

/* The binary itself or, failing that, its debug file. */
int search_binary(struct search *search, const char *path, const char *identity);
/* A file that says more about a binary than elf does. elf may be NULL. */
int search_debug_file(struct search *search, const char *path, const char *identity, Elf *elf);
/* The vmlinux, if module is NULL, or the .ko that says most. */
int search_kernel_file(struct search *search, const char *release, const char *module,
		       const char *identity);

/* How much a file says about its code. */
enum detail {
	DETAIL_NONE,
	DETAIL_SYMBOLS,
	DETAIL_LINES
};

enum detail elf_detail(Elf *elf);
/* False for a debug file, whose code and file offsets are gone. */
bool elf_has_code(Elf *elf);

#endif
