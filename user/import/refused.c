// SPDX-License-Identifier: GPL-2.0
/* Kinds of file that people take for a trace, each with the way to one that can be imported. */
#include "import/importer.h"
#include "libraries.h"

struct kind {
	size_t offset;
	const char *magic;
	const char *name;
	const char *advice;
};

static const struct kind kinds[] = {
	{ 0, "PK\3\4", "a zip archive", "unzip it, and import the trace inside" },
	{ 257, "ustar", "a tar archive", "unpack it with 'tar xf', and import the trace inside" },
	{ 0, "7z\xbc\xaf", "a 7-Zip archive",
	  "unpack it with '7z x', and import the trace inside" },
	{ 0, "\3757zXZ", "compressed with xz", "use 'xz -dc FILE | pwrread import -'" },
	{ 0, "\x28\xb5\x2f\xfd", "compressed with zstd", "use 'zstd -dc FILE | pwrread import -'" },
	{ 4, "1AY&SY", "compressed with bzip2", "use 'bzip2 -dc FILE | pwrread import -'" },
	{ 0, "\x04\x22\x4d\x18", "compressed with lz4", "use 'lz4 -dc FILE | pwrread import -'" },
	{ 0, "\x1f\x8b", "gzipped many times over", "gunzip it first" },
	{ 0, "PERFILE2", "a perf.data file", "record the events with trace-cmd, or with pwrread" },
	{ 0, "\xc1\x1f\xfc\xc1", "a CTF stream",
	  "record the events with trace-cmd, or with pwrread" },
	{ 0, "\177ELF", "a program", "name a trace" },
	{ 0, FILE_MAGIC, "already a pwrtrace result", "open it with 'pwrread report'" },
#ifdef WITHOUT_LIBTRACECMD
	{ 0, "\x17\x08\x44tracing", "a trace.dat file",
	  "use 'trace-cmd report -t FILE | pwrread import -', since " WITHOUT_LIBTRACECMD },
#endif
};

static const struct kind perfetto = {
	.name = "a Perfetto protobuf trace",
	.advice = "convert it with 'traceconv systrace FILE trace.txt', and import that",
};

static bool has_control_bytes(const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (g_ascii_iscntrl(text[i]) && !g_ascii_isspace(text[i]) && text[i] != '\033')
			return true;
	return false;
}

/* It has no magic number: it is a series of packets, each in field 1, whose tag is a line feed. */
static bool is_perfetto(const struct import_source *source)
{
	struct cursor in = cursor_over(source->head, source->head_size);

	for (int packet = 0; packet < 4 && cursor_left(&in) && !in.bad; packet++) {
		if (get_uint(&in) != '\n')
			return false;
		get_bytes(&in);
	}
	return has_control_bytes(source->head, MIN(source->head_size, 256U));
}

static const struct kind *kind_of(const struct import_source *source)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (source->head_size > kinds[i].offset &&
		    g_str_has_prefix(source->head + kinds[i].offset, kinds[i].magic))
			return &kinds[i];
	return is_perfetto(source) ? &perfetto : NULL;
}

static bool recognises(const struct import_source *source)
{
	return kind_of(source);
}

static bool refuse(struct import_source *source, struct writer *writer, GError **error)
{
	const struct kind *kind = kind_of(source);

	return fail(error, "%s is %s; %s", source->name, kind->name, kind->advice);
}

static const struct importer refuser = {
	.order = IMPORT_ORDER_REFUSED,
	.recognises = recognises,
	.import = refuse,
};
DEFINE_IMPORTER(refuser);
