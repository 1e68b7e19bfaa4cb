// SPDX-License-Identifier: GPL-2.0
/*
 * Imports the trace in a zip or tar archive. Names and first bytes say too little about the extras
 * in a bug report, so where there are several files, a trace is one that imports.
 */
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "import/importer.h"
#include "import/packed.h"
#include "import/spool.h"
#include "import/unwrap.h"

#define MAX_MEMBERS 10000
#define LISTED_NAMES 8
#define COPY_BYTES (64U << 10)

struct member {
	char *name; /* NULL if there is none */
	struct spool copy; /* since some formats need to seek */
};

struct name_list {
	GString *text;
	u32 count;
};

struct search {
	struct import_source *source;
	struct packed *packed;
	struct member chosen;
	struct name_list files, traces;
	GError *refusal; /* of the largest file that is no trace */
	u64 refused_size;
};

static void member_clear(struct member *member)
{
	if (member->name)
		close(member->copy.fd);
	g_clear_pointer(&member->name, g_free);
}

static void list_name(struct name_list *list, const char *name)
{
	g_autofree char *shown = text_name(name);

	if (++list->count <= LISTED_NAMES)
		g_string_append_printf(list->text, "%s%s", list->count > 1 ? ", " : "", shown);
	else if (list->count == LISTED_NAMES + 1)
		g_string_append(list->text, " and more");
}

/* Reads the current file to its end. Even one that is not wanted counts towards the limits. */
static bool copy_data(struct search *search, struct spool *into, GError **error)
{
	const struct import_source *source = search->source;
	g_autofree char *bytes = g_malloc(COPY_BYTES);

	if (++source->unpacking->nr_members > MAX_MEMBERS) {
		source->unpacking->is_past_limit = true;
		return fail(error,
			    "%s holds more than the limit of %d files; unpack the trace first",
			    source->name, MAX_MEMBERS);
	}
	for (size_t size; (size = packed_read(search->packed, bytes, COPY_BYTES));) {
		if (!unpacking_add(source, source->depth + 1, size, error) ||
		    (into && !spool_append(into, bytes, size, error)))
			return false;
	}
	return packed_ok(search->packed, source->name, error);
}

static bool extract(struct search *search, const char *name, struct member *member, GError **error)
{
	if (!spool_open(&member->copy, search->source->name, error))
		return false;
	member->name = g_strdup(name);
	return copy_data(search, &member->copy, error);
}

static bool import_member(const struct import_source *archive, const struct member *member,
			  struct writer *writer, GError **error)
{
	g_autofree char *shown = text_name(member->name);
	g_autofree char *name = g_strdup_printf("%s:%s", archive->name, shown);
	struct import_source source = {
		.name = name,
		.settings = archive->settings,
		.unpacking = archive->unpacking,
		.depth = archive->depth + 1,
		.nr_archives = archive->nr_archives + 1,
	};

	lseek(member->copy.fd, 0, SEEK_SET);
	return import_stream(&source, member->copy.fd, writer, error);
}

static bool imports(const struct import_source *archive, const struct member *member,
		    GError **error)
{
	const int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct writer *nowhere = writer_new(fd, "/dev/null", false);
	const bool ok = import_member(archive, member, nowhere, error);

	writer_free(nowhere);
	if (fd >= 0)
		close(fd);
	return ok;
}

/* Takes the member over. False only if it is past a limit. */
static bool try_member(struct search *search, struct member *member, GError **error)
{
	struct unpacking *unpacking = search->source->unpacking;
	const struct unpacking before = *unpacking;
	g_autoptr(GError) refusal = NULL;

	if (imports(search->source, member, &refusal)) {
		list_name(&search->traces, member->name);
		if (!search->chosen.name) {
			/* It counts when it is imported for good. */
			*unpacking = before;
			search->chosen = *member;
			member->name = NULL;
		}
	} else if (unpacking->is_past_limit) {
		g_propagate_error(error, g_steal_pointer(&refusal));
	} else if (member->copy.size >= search->refused_size) {
		g_clear_error(&search->refusal);
		search->refusal = g_steal_pointer(&refusal);
		search->refused_size = member->copy.size;
	}
	member_clear(member);
	return !unpacking->is_past_limit;
}

/* Each file is tried once the next shows, so a lone one needs no trial. */
static bool find_trace(struct search *search, GError **error)
{
	struct member last = { 0 };
	bool ok = true;

	for (const char *name; ok && (name = packed_next(search->packed));) {
		list_name(&search->files, name);
		ok = (!last.name || try_member(search, &last, error)) &&
		     extract(search, name, &last, error);
	}
	if (ok && search->files.count == 1) {
		search->chosen = last;
		return true;
	}
	ok = ok && (!last.name || try_member(search, &last, error));
	member_clear(&last);
	return ok;
}

static bool find_named(struct search *search, const char *wanted, GError **error)
{
	for (const char *name; (name = packed_next(search->packed));) {
		list_name(&search->files, name);
		if (!strcmp(name, wanted) ||
		    (g_str_has_prefix(name, "./") && !strcmp(name + strlen("./"), wanted)))
			return extract(search, name, &search->chosen, error);
		if (!copy_data(search, NULL, error))
			return false;
	}
	return true;
}

static bool check_choice(const struct search *search, const char *wanted, GError **error)
{
	const char *name = search->source->name;
	const char *cut = packed_is_cut(search->packed) ? " is cut short, and" : "";

	if (!packed_ok(search->packed, name, error))
		return false;
	if (search->traces.count > 1)
		return fail(error, "%s%s holds %u traces: %s; choose one with --member NAME", name,
			    cut, search->traces.count, search->traces.text->str);
	if (search->chosen.name)
		return true;
	if (wanted ? !search->files.count : !search->refusal)
		return fail(error, "%s%s holds no files; pack or copy the trace again", name, cut);
	if (wanted)
		return fail(error, "%s%s holds no file '%s'; it has %s", name, cut, wanted,
			    search->files.text->str);
	return fail(error, "%s%s holds no trace among its %u files: %s. As for the largest, %s",
		    name, cut, search->files.count, search->files.text->str,
		    search->refusal->message);
}

static void write_notes(const struct search *search, const char *wanted, struct writer *writer)
{
	g_autofree char *shown = text_name(search->chosen.name);

	writer_property(writer, "imported_member", "%s", shown);
	if (!wanted && search->files.count > 1)
		writer_note(writer,
			    "Of the archive's %u files, only %s is a trace that pwrread reads.",
			    search->files.count, shown);
	if (packed_is_cut(search->packed))
		writer_note(writer, "The archive is cut short; what came before is used.");
}

/* Each --member is for one archive, from the outermost. */
static const char *wanted_in(const struct import_source *source)
{
	const char *const *names = settings_all(source->settings, "member");

	return source->nr_archives < g_strv_length((char **)names) ? names[source->nr_archives] :
								     NULL;
}

/* A compressed tar ends before the checksum around it, which must still be checked. */
static void read_to_end(const struct import_source *source)
{
	char bytes[BUFSIZ];

	while (source->fd < 0 && fread(bytes, 1, sizeof(bytes), source->stream))
		;
}

static bool import(struct import_source *source, struct writer *writer, GError **error)
{
	g_autoptr(GString) files = g_string_new(NULL), traces = g_string_new(NULL);
	g_autoptr(packed_t) packed = packed_open(PACKED_ARCHIVE, read_from_file, source->stream);
	struct search search = { source, packed, .files = { files }, .traces = { traces } };
	const char *wanted = wanted_in(source);
	bool ok = unpacking_check_depth(source, source->depth + 1, error) &&
		  (wanted ? find_named(&search, wanted, error) : find_trace(&search, error)) &&
		  check_choice(&search, wanted, error);

	if (ok) {
		read_to_end(source);
		write_notes(&search, wanted, writer);
		ok = import_member(source, &search.chosen, writer, error);
	}
	member_clear(&search.chosen);
	g_clear_error(&search.refusal);
	return ok;
}

static bool recognises(const struct import_source *source)
{
	return packed_recognises(PACKED_ARCHIVE, source->head, source->head_size);
}

/* A tar's head holds its first file, which other importers would take for their own. */
static const struct importer archive_importer = {
	.order = IMPORT_ORDER_FIRST,
	.recognises = recognises,
	.import = import,
};
DEFINE_IMPORTER(archive_importer);
