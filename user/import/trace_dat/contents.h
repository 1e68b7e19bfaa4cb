/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace.dat holds, and where. trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5) give the layouts. */
#ifndef PWR_IMPORT_TRACE_DAT_CONTENTS_H
#define PWR_IMPORT_TRACE_DAT_CONTENTS_H

#include "import/trace_dat/clock.h"
#include "import/trace_dat/file.h"

/* The pages of one CPU in one buffer instance. */
struct dat_extent {
	u64 offset; /* it may lie past the end of the file */
	u64 size; /* if it is compressed, the count of its chunks says where it ends */
	u32 cpu;
	u32 instance;
	u32 page_bytes;
	bool is_compressed;
};

/* The extent of a CPU that may have had events, none of which can be found. */
#define DAT_MISSING_EXTENT(cpu, instance, page_bytes) \
	((struct dat_extent){ G_MAXINT64, page_bytes, cpu, instance, page_bytes })

/* A section of version 7 that holds an instance's extents. */
struct dat_buffer_section {
	u64 start;
	u64 end;
	bool is_compressed;
};

/* The cursors last as long as the file, and are empty for a part that it lacks. */
typedef struct dat_contents {
	u32 long_bytes; /* the kernel's */
	u32 page_bytes;
	u32 nr_cpus; /* or 0 */
	GHashTable *formats; /* an event's type -> struct bytes, with its file "format" */
	struct bytes kallsyms;
	struct bytes strings; /* the file printk_formats */
	struct bytes comms; /* the file saved_cmdlines */
	GString *statistics; /* of each CPU's buffer, as text */
	struct dat_clock clock;
	GArray *extents; /* of struct dat_extent, by instance and then by CPU */
	u32 nr_instances; /* besides the top one, which is number 0 */

	/* Version 7 lists each instance's extents after their pages, where a cut takes the list. */
	bool lacks_index;
	u32 nr_indexed; /* the instances, with the top one, whose lists are there */
	GArray *buffer_sections; /* of struct dat_buffer_section; only if a list is missing */
	bool lacks_end; /* it is cut in the descriptions of its sections, which come last */
} dat_contents_t;

/* Call dat_contents_clear() even if this fails. */
bool dat_contents_read(struct dat_contents *contents, struct dat_file *file);
void dat_contents_clear(struct dat_contents *contents);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dat_contents_t, dat_contents_clear)

bool dat_add_extent(struct dat_contents *contents, struct dat_file *file, struct dat_extent extent);

#endif
