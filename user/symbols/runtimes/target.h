/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A running 64-bit process, read from outside without stopping or waking it. Its memory is
 * untrusted and changes while it is read. Each look has a budget, and once that is spent every read
 * fails, so a walk that stops at a failed read is bounded whatever the memory holds.
 */
#ifndef PWR_SYMBOLS_RUNTIMES_TARGET_H
#define PWR_SYMBOLS_RUNTIMES_TARGET_H

#include <gelf.h>

#include "base/base.h"

#define TARGET_MAX_THREADS 64U /* in one look */

/* Where a target's bytes come from: /proc, or in tests a recording. */
struct target_source {
	bool (*read_memory)(void *context, u64 address, void *buffer, size_t size);
	/* A file of /proc/PID, to be freed, or for "task" the first thread ids, a line each; or NULL. */
	char *(*read_proc)(void *context, const char *name);
	/* A descriptor of the file that is mapped there, or -1. */
	int (*open_mapped)(void *context, u64 start, u64 end, const char *path);
	/* The process's own reading of a clock, which a time namespace may have shifted. */
	u64 (*clock_ns)(void *context, clockid_t clock);
	void (*close)(void *context);
	void *context;
};

/* The source of a running process. */
bool target_source_open(struct target_source *source, u32 pid, GError **error);

struct target_mapping {
	u64 start;
	u64 end;
	u64 file_offset;
	bool readable;
	bool writable;
	bool executable;
	bool shared; /* and therefore never read */
	struct target_module *module; /* NULL for anonymous memory */
};

/* A mapped file. */
struct target_module {
	char *path;
	const char *name; /* the last part of the path */
	u64 start; /* of its first mapping */
	u64 first_end; /* likewise */
	u64 first_offset;
	bool has_code;

	/* Set by target_elf(). */
	bool was_opened;
	int fd;
	Elf *elf;
	u64 bias; /* from the file's addresses to the process's */
};

struct target_thread {
	u32 tid; /* as the capture knows it */
	u32 own_tid; /* as the process knows it, in its pid namespace */
	bool is_blocked; /* in a system call; only then are the next four known */
	long syscall;
	u64 arguments[6];
	u64 sp;
	u64 ip;
	u64 runs; /* how often it has been scheduled; 0 if the kernel does not say */
};

typedef struct target {
	u32 pid;
	struct target_source source;
	GArray *mappings; /* of struct target_mapping, by address */
	GPtrArray *modules; /* in order of address */
	u64 now_ns; /* the process's CLOCK_MONOTONIC at the start of this look */
	u64 realtime_ns; /* and its CLOCK_REALTIME */
	GArray *threads; /* of struct target_thread: see target_begin_look() */

	u64 reads; /* from the source, in all looks */
	s64 budget;
	u32 look;
	bool mappings_are_fresh;
	struct target_cache *cache;
} target_t;

/* Takes the source. NULL if the process has gone, or may not be read. */
struct target *target_new(u32 pid, struct target_source source, GError **error);
void target_free(struct target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(target_t, target_free)

/*
 * Forgets what was read, renews the budget, and reads the state of these threads: the ones whose
 * timers matter. Without any, it takes the process's first threads.
 */
void target_begin_look(struct target *target, const u32 *tids, u32 count);
/* One of those threads by the id that the process itself uses; or NULL. */
const struct target_thread *target_own_thread(const struct target *target, u32 own_tid);
/* Whether a blocked thread is, by now, still or again in the same call at the same depth. */
bool target_thread_still_waits(struct target *target, const struct target_thread *thread);

/* Reads are cached for the length of a look, so small ones are cheap. A failure leaves zeros. */
bool target_read(struct target *target, u64 address, void *buffer, size_t size);
/* 0 if it cannot be read. */
u64 target_u64(struct target *target, u64 address);
u32 target_u32(struct target *target, u64 address);
u16 target_u16(struct target *target, u64 address);
u8 target_u8(struct target *target, u64 address);
/* Whether the text at address is this one, with its NUL. */
bool target_text_is(struct target *target, u64 address, const char *text);
/* A name of this length, as runtime_name() returns it. */
const char *target_name(struct target *target, u64 address, size_t length);
/* The same for one that ends in a NUL. */
const char *target_c_name(struct target *target, u64 address);

#define MAX_RUNTIME_NAME 1024

/* Interned; NULL if it is empty, too long, no UTF-8 or has control characters, as garbage has. */
const char *runtime_name(const char *bytes, size_t length);

static inline bool target_is_exhausted(const struct target *target)
{
	return target->budget < 0;
}

/* NULL if nothing is mapped there. The pointer lasts until the next call. */
const struct target_mapping *target_mapping_at(struct target *target, u64 address);
/* The first module with code whose name matches this shell pattern; or NULL. */
struct target_module *target_module(struct target *target, const char *pattern);

/* NULL unless it is a 64-bit ELF file that can be opened. */
Elf *target_elf(struct target *target, struct target_module *module);
/* Gives back the memory that reading a large file's tables took. It can be opened again. */
void target_close_elf(struct target_module *module);
/* The address of a symbol that the module defines, or 0. Each call scans its symbol tables. */
u64 target_symbol(struct target *target, struct target_module *module, const char *name);
/* Visits the defined symbols that start with prefix, until the visitor returns false. */
typedef bool (*symbol_visitor)(void *context, const char *name, u64 address, u64 size);
void target_visit_symbols(struct target *target, struct target_module *module, const char *prefix,
			  symbol_visitor visit, void *context);

#endif
