/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel addresses: from a namer, the result, a vmlinux or the running kernel, in that order. */
#ifndef PWR_SYMBOLS_KERNEL_H
#define PWR_SYMBOLS_KERNEL_H

#include "symbols/kallsyms.h"
#include "symbols/kernel_build.h"
#include "symbols/kernel_namer.h"
#include "symbols/elf/location.h"

struct kernel {
	struct search *search;
	const char *release;
	struct kernel_build build;
	bool same_boot;
	bool skip_lines;
	kernel_namer namer;
	void *namer_context;

	GHashTable *addresses;
	GPtrArray *names; /* owns them */
	GPtrArray *unsaved;
	/*
	 * Rises with each save and each new namer. A module may have been unloaded in between, so
	 * its names are asked for again.
	 */
	u32 round;
	GHashTable *binaries; /* module -> struct binary, or NULL if there is none */
	bool slide_searched;
	bool slide_known;
	u64 slide; /* from vmlinux's addresses to those at run time */
	struct kallsyms kallsyms;
};

void kernel_init(struct kernel *kernel, struct search *search);
void kernel_clear(struct kernel *kernel);
bool kernel_load(struct kernel *kernel, const struct result *result, GError **error);
void kernel_use_namer(struct kernel *kernel, kernel_namer namer, void *context);
/* For a return address, key is that of the byte before. */
const struct location *kernel_locate(struct kernel *kernel, u64 key, u64 time_ns, bool is_return);
/* See symbols_kernel_unnamed(). */
void kernel_set_unnamed(struct kernel *kernel, u64 key, bool is_return, const char *module,
			const char *why);
/* See symbols_code(). */
struct binary *kernel_code(struct kernel *kernel, const struct location *location,
			   struct span *function, GError **error);
void kernel_save(struct kernel *kernel, struct writer *writer);

#endif
