/* SPDX-License-Identifier: GPL-2.0 */
/* perf.data has the kernel's addresses but not its names, so those must be found for that build. */
#ifndef PWR_IMPORT_PERF_DATA_KERNEL_SYMBOLS_H
#define PWR_IMPORT_PERF_DATA_KERNEL_SYMBOLS_H

#include "symbols/imported.h"
#include "symbols/symbols.h"
#include "symbols/kallsyms.h"

struct kernel_symbols;

struct kernel_symbols *kernel_symbols_new(void);
void kernel_symbols_free(struct kernel_symbols *kernel);

/* What the file says. A module's name is interned, and is KERNEL_MODULE for the kernel itself. */
void kernel_symbols_add_module(struct kernel_symbols *kernel, const char *module, u64 start,
			       u64 end);
void kernel_symbols_add_build(struct kernel_symbols *kernel, const char *module,
			      const char *identity);
/* Where one symbol was, which shows how far the kernel was moved at boot. symbol must last. */
void kernel_symbols_add_anchor(struct kernel_symbols *kernel, const char *symbol, u64 address);
/* module is NULL for the kernel itself, and else must last. */
void kernel_symbols_add_function(struct kernel_symbols *kernel, u64 start, u64 size,
				 const char *name, const char *module);
/* Takes the text of /proc/kallsyms in the recorded boot, in place of any earlier one. */
void kernel_symbols_give_list(struct kernel_symbols *kernel, char *text);
/* Says that the recording was made on this machine, and seems to be from this boot. */
void kernel_symbols_may_be_running(struct kernel_symbols *kernel);

/*
 * Call it once all that is added. Other lists are searched for at the first lookup; sysroot may be
 * NULL. False if the list that was given cannot be that of the kernel that ran.
 */
bool kernel_symbols_settle(struct kernel_symbols *kernel, struct symbols *symbols,
			   const char *sysroot, const char *release);
bool kernel_symbols_are_known(struct kernel_symbols *kernel);
/* A symbol_finder, whose context is the kernel_symbols. */
struct kallsym kernel_symbols_find(void *context, u64 address);
/* Has the symbols save the address's name, or the reason that it has none. */
void kernel_symbols_keep(struct kernel_symbols *kernel, u64 address, bool is_return);
void kernel_symbols_write_builds(const struct kernel_symbols *kernel, struct writer *writer);

/* The one of sorted functions that holds address; NULL also if two of different names do. */
const struct kallsym *find_sole_function(const GArray *functions, u64 address);

#define HOW_TO_NAME_THE_KERNEL \
	"import it again with --kallsyms and a copy of /proc/kallsyms from that boot, or with the vmlinux under --sysroot"

#endif
