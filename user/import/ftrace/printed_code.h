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

#define INLINED " (inlined)"

/* These are in printed_frame.c. Those that take text that is not constant change it. */
bool starts_with_address(const char *text);
/* The last word that fills a column of addresses, or NULL. */
char *find_wide_address(char *text);
/* The frame among the fields that follow a sample's event on its line. */
char *printed_frame_in_sample(char *fields);
struct printed_frame printed_frame_parse(char *text);
bool printed_frame_is_in_kernel(const struct printed_frame *frame);
/* What the field srcline puts below a frame: FILE:LINE, FILE[ADDRESS] or SYMBOL+OFFSET. */
bool is_source_line(const char *line);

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
