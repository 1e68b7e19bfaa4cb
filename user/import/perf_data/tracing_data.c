// SPDX-License-Identifier: GPL-2.0
/* perf's copy of the tracepoints' formats, which is laid out like the start of an old trace.dat. */
#include "import/perf_data/kernel_symbols.h"
#include "import/perf_data/recording.h"

#define MAGIC "\x17\x08\x44tracing"

static void read_formats(struct recording *recording, struct bytes *in)
{
	for (u32 count = take_u32(in); count && !in->bad; count--) {
		const struct bytes text = take_bytes(in, take_u64(in));
		struct event_format *format = event_format_parse((const char *)text.at, text.left);

		if (format)
			g_hash_table_insert(recording->formats, GUINT_TO_POINTER(format->type),
					    format);
	}
}

bool tracing_data_read(struct recording *recording, struct bytes in)
{
	const struct bytes magic = take_bytes(&in, strlen(MAGIC));
	struct bytes kallsyms;

	if (magic.bad || memcmp(magic.at, MAGIC, magic.left) != 0)
		return false;
	take_text(&in); /* the version */
	in.is_big_endian = take_number(&in, 1);
	recording->long_bytes = take_number(&in, 1) == sizeof(u32) ? sizeof(u32) : sizeof(u64);
	take_u32(
		&in); /* the page size, and then two descriptions of a ring that perf does not use */
	for (int i = 0; i < 2; i++) {
		take_text(&in);
		take_bytes(&in, take_u64(&in));
	}
	read_formats(recording, &in);
	for (u32 systems = take_u32(&in); systems && !in.bad; systems--) {
		take_text(&in);
		read_formats(recording, &in);
	}
	kallsyms = take_bytes(&in, take_u32(&in));
	if (kallsyms.left)
		kernel_symbols_give_list(recording->kernel, bytes_to_text(kallsyms));
	g_free(recording->constant_strings);
	recording->constant_strings = bytes_to_text(take_bytes(&in, take_u32(&in)));
	return !in.bad;
}
