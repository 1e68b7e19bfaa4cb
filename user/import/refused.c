// SPDX-License-Identifier: GPL-2.0
/* Kinds of file that people take for a trace, each with the way to one that can be imported. */
#include "import/folder.h"
#include "import/importer.h"
#include "import/packed.h"
#include "libraries.h"

/* What libarchive can read comes here only if that is missing, or the file's header is damaged. */
#ifdef WITHOUT_LIBARCHIVE
#define NO_LIBARCHIVE ", since " WITHOUT_LIBARCHIVE
#else
#define NO_LIBARCHIVE \
	", since it is damaged or " LIBARCHIVE_SONAME " is not installed (Debian: libarchive13)"
#endif

struct kind {
	size_t offset;
	const char *magic;
	const char *name;
	const char *advice;
};

static const struct kind kinds[] = {
	{ 0, "PK\3\4", "a zip archive", "unzip it, and import the trace inside" NO_LIBARCHIVE },
	{ 257, "ustar", "a tar archive",
	  "unpack it with 'tar xf', and import the trace inside" NO_LIBARCHIVE },
	{ 0, "\3757zXZ", "compressed with xz",
	  "use 'xz -dc FILE | pwrread import -'" NO_LIBARCHIVE },
	{ 0, "\x28\xb5\x2f\xfd", "compressed with zstd",
	  "use 'zstd -dc FILE | pwrread import -'" NO_LIBARCHIVE },
	{ 4, "1AY&SY", "compressed with bzip2",
	  "use 'bzip2 -dc FILE | pwrread import -'" NO_LIBARCHIVE },
	{ 0, "\x04\x22\x4d\x18", "compressed with lz4",
	  "use 'lz4 -dc FILE | pwrread import -'" NO_LIBARCHIVE },
	{ 0, "7z\xbc\xaf", "a 7-Zip archive",
	  "unpack it with '7z x', and import the trace inside" },
	{ 0, "Rar!\x1a\x07", "a RAR archive",
	  "unpack it with 'unrar x', and import the trace inside" },
	{ 0, "\xc1\x1f\xfc\xc1", "a CTF stream", RECORD_INSTEAD },
	{ 0, "\177ELF", "a program", "name a trace" },
	{ 0, FILE_MAGIC, "already a pwrtrace result", "open it with 'pwrread report'" },
#ifdef WITHOUT_LIBTRACEEVENT
	{ 0, "\x17\x08\x44tracing", "a trace.dat file",
	  "use 'trace-cmd report -t FILE | pwrread import -', since " WITHOUT_LIBTRACEEVENT },
#endif
};

/* Reports of other tools. For these, magic is a regular expression for their first lines. */
static const struct kind reports[] = {
	{ 0,
	  "\\A(?:\\xef\\xbb\\xbf)?(?:turbostat version |(?:[^<#\\n]{0,400}\\n){0,100}?[\\w%\\-\\t ,;\"]{0,200}?"
	  "\\b(?:Avg_MHz|Bzy_MHz|Busy%|PkgWatt|CorWatt|Pkg_J|CPU%c\\d|Pkg%pc\\d+)[\\w%\\-\\t ,;\"]*\\r?\\n)",
	  "the output of turbostat, which has averages and no events",
	  RECORD_INSTEAD "; for energy, import 'perf stat -a -e power/energy-pkg/'" },
	{ 0, "\\A(?:.{0,200}\\n){0,8}?.{0,200}?(?:P o w e r T O P|<title>PowerTOP)",
	  "a report of PowerTOP, which has totals and no events", RECORD_INSTEAD },
};

static const struct kind ctf_metadata = { .name = "a CTF trace's metadata",
					  .advice = RECORD_INSTEAD };

/* Every text that is imported passes here, so each expression is compiled only once. */
static bool is_report(size_t index, const char *head)
{
	static GRegex *compiled[G_N_ELEMENTS(reports)];

	if (!compiled[index])
		compiled[index] = g_regex_new(reports[index].magic, G_REGEX_RAW, 0, NULL);
	return g_regex_match(compiled[index], head, 0, NULL);
}

static const struct kind *kind_of(const struct import_source *source)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (source->head_size > kinds[i].offset &&
		    g_str_has_prefix(source->head + kinds[i].offset, kinds[i].magic))
			return &kinds[i];
	for (size_t i = 0; i < G_N_ELEMENTS(reports); i++)
		if (is_report(i, source->head))
			return &reports[i];
	return is_ctf_metadata(source->head) ? &ctf_metadata : NULL;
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
