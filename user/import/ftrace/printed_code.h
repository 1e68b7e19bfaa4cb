/* SPDX-License-Identifier: GPL-2.0 */
/*
 * 'perf script' names user code where a result holds addresses. As for the kernel's functions, each
 * name gets an invented address, in a mapping of its file that all processes have.
 */
#ifndef PWR_IMPORT_FTRACE_PRINTED_CODE_H
#define PWR_IMPORT_FTRACE_PRINTED_CODE_H

#include "trace/writer.h"

struct printed_frame {
	u64 address; /* as printed: in the file, or in the process */
	const char *symbol; /* NULL if perf had none */
	u64 offset;
	const char *path; /* NULL if perf knew of no file */
};

struct printed_code;

struct printed_code *printed_code_new(void);
void printed_code_free(struct printed_code *code);
u64 printed_code_address(struct printed_code *code, const struct printed_frame *frame,
			 bool is_return);
/* Whether that address was for a frame in a file. */
bool printed_code_has(u64 address);
/* Process 0 has the mappings from the start. This gives them to another. */
void printed_code_add_process(struct printed_code *code, u32 pid);
void printed_code_save(struct printed_code *code, struct writer *writer);

#endif
