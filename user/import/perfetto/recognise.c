// SPDX-License-Identifier: GPL-2.0
/*
 * A Perfetto trace has no magic number: it is a series of packets, each in field 1. This file does
 * without nanopb, so that a reader that lacks the library can still say what the trace needs.
 */
#include "import/perfetto/perfetto.h"
#include "libraries.h"

#define PACKET_TAG '\n'
/* What a pprof profile has where a packet has its ftrace bundle. */
#define NUMBER_IN_FIELD_1 0x08
#define TEXT_PROBE_BYTES 1024U

static bool has_control_bytes(const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (g_ascii_iscntrl(text[i]) && !g_ascii_isspace(text[i]) && text[i] != '\033')
			return true;
	return false;
}

/* Whether these are the fields of a packet. Of one that is cut, the last may be incomplete. */
static bool is_packet(struct cursor in, bool is_cut)
{
	while (cursor_left(&in) && !in.bad) {
		const u64 tag = get_uint(&in);
		const size_t fixed_bytes = (tag & 7) == 1 ? 8 : 4;

		if (in.bad)
			break;
		if (tag <= NUMBER_IN_FIELD_1)
			return false;
		if ((tag & 7) == 0)
			get_uint(&in);
		else if ((tag & 7) == 2)
			get_bytes(&in);
		else if ((tag & 3) != 1)
			return false;
		else if (cursor_left(&in) < fixed_bytes)
			in.bad = true;
		else
			in.at += fixed_bytes;
	}
	return !in.bad || is_cut;
}

/* Text may begin with a line feed too, and what follows may happen to look like fields. */
static bool recognises(const struct import_source *source)
{
	struct cursor in = cursor_over(source->head, source->head_size);
	u64 size;

	if (*in.at++ != PACKET_TAG)
		return false;
	size = get_uint(&in);
	return !in.bad &&
	       is_packet(cursor_over(in.at, MIN(size, cursor_left(&in))),
			 size > cursor_left(&in)) &&
	       has_control_bytes(source->head, MIN(source->head_size, TEXT_PROBE_BYTES));
}

static bool import(struct import_source *source, struct writer *writer, GError **error)
{
#ifdef WITHOUT_NANOPB
	return fail(error, "%s is a Perfetto trace, but " WITHOUT_NANOPB, source->name);
#else
	return perfetto_import(source, writer, error);
#endif
}

static const struct importer perfetto_importer = {
	.order = 50,
	.recognises = recognises,
	.import = import,
};
DEFINE_IMPORTER(perfetto_importer);
