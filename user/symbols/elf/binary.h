/* SPDX-License-Identifier: GPL-2.0 */
/* An open ELF file with its debug file. Addresses are the file's own, as objdump shows them. */
#ifndef PWR_SYMBOLS_ELF_BINARY_H
#define PWR_SYMBOLS_ELF_BINARY_H

#include <elfutils/libdwfl.h>

#include "symbols/elf/gopclntab.h"
#include "symbols/elf/search.h"
#include "symbols/elf/location.h"

/* The first member of whatever spans_sort() and spans_find() work on. */
struct span {
	u64 start;
	u64 end;
	u64 reach; /* the highest end so far: no earlier span holds an address beyond it */
};

struct function {
	struct span span;
	const char *symbol;
	u8 binding;
};

struct binary {
	struct search *search;
	char *path;
	char *identity;
	Dwfl *dwfl;
	Dwfl_Module *module;
	Elf *elf;
	u16 machine;
	u16 type;
	bool has_code;
	bool is_static;
	bool is_go;
	struct gopclntab *go_table; /* or NULL */
	int debug_fd; /* until libdwfl takes it */
	bool debug_searched;
	enum detail detail;
	char *memo_key; /* under which binary_close() keeps it for the next opening; or NULL */
	char *debug_stamp; /* that of its debug file, if it may be kept */

	/* Each is built on first use. */
	GArray *functions; /* of struct function */
	GHashTable *by_symbol; /* symbol -> GSList of struct function */
	GArray *frame_spans; /* of struct span, from .eh_frame */
	GHashTable *plt_targets; /* a slot of the GOT -> symbol */
	GArray *units; /* of debug information */
	GHashTable *subprograms; /* a function's start -> its entry there */
};

void spans_sort(GArray *spans);
/* The last span to start that holds address, and is before `after` unless that is NULL. */
const void *spans_find(const GArray *spans, u64 address, const void *after);

/* Takes fd, which may be -1. NULL if it is no usable ELF file. */
struct binary *binary_open(struct search *search, const char *path, const char *identity, int fd);
void binary_close(struct binary *binary);
enum detail binary_detail(struct binary *binary);
bool binary_address(const struct binary *binary, u64 file_offset, u64 *address);
/* The call frame information at address, to be freed; or NULL. */
Dwarf_Frame *binary_frame(struct binary *binary, u64 address);

/* functions.c */
const struct function *binary_function(struct binary *binary, u64 address);
const GSList *binary_functions_named(struct binary *binary, const char *symbol);
/* The range of the function around address, going by .eh_frame; or NULL. */
const struct span *binary_frame_span(struct binary *binary, u64 address);
/* Where the function around address starts, going by .eh_frame; else address. */
u64 binary_function_start(struct binary *binary, u64 address);

/* plt.c: the symbol that the stub at address jumps to, or NULL. */
const char *binary_plt_target(struct binary *binary, u64 address, u64 *stub_start);
/* Where the function or stub around address ends. */
u64 binary_function_end(struct binary *binary, u64 address);

/* lines.c */
bool binary_has_lines(struct binary *binary, u64 address);
/* Sets file, line, own and inlined, which the caller frees. */
void binary_source(struct binary *binary, u64 address, u64 function_start,
		   struct location *location);

#endif
