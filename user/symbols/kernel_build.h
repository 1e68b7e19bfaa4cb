/* SPDX-License-Identifier: GPL-2.0 */
/* Which kernel and modules ran, so that their files can be told from other builds. */
#ifndef PWR_SYMBOLS_KERNEL_BUILD_H
#define PWR_SYMBOLS_KERNEL_BUILD_H

#include "trace/result.h"
#include "trace/writer.h"

#define KERNEL_MODULE "kernel"

struct module_build {
	char *identity; /* empty if two builds ran under this name */
	u64 text_address; /* 0 if it is hidden, or has changed */
};

struct kernel_build {
	char *boot_id;
	GHashTable *modules; /* a name, or KERNEL_MODULE -> struct module_build */
};

void kernel_build_init(struct kernel_build *build);
void kernel_build_clear(struct kernel_build *build);
/* This and the next return whether they changed anything. text_address may be 0. */
bool kernel_build_add(struct kernel_build *build, const char *name, const char *identity,
		      u64 text_address);
/* Adds what is running now. */
bool kernel_build_scan(struct kernel_build *build);
void kernel_build_write(const struct kernel_build *build, struct writer *writer);
bool kernel_build_load(struct kernel_build *build, const struct result *result, GError **error);

bool kernel_build_is_this_boot(const struct kernel_build *build);
/* Whether the same build of a module is loaded now, at the same address. */
bool kernel_build_still_loaded(const struct kernel_build *build, const char *module);

/* From perf's "/lib/modules/.../snd-pcm.ko.xz" or "[snd_pcm]", else KERNEL_MODULE. Interned. */
const char *kernel_module_at(const char *path);

#endif
