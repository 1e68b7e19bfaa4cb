// SPDX-License-Identifier: GPL-2.0
/* The gzipped protocol buffer of github.com/google/pprof, proto/profile.proto. */
#include <libdeflate.h>
#if __has_include(<nanopb/pb_encode.h>)
#include <nanopb/pb_encode.h>
#else
#include <pb_encode.h>
#endif

#include "base/text.h"
#include "report/export/export.h"
#include "report/export/stacks.h"

#define GZIP_LEVEL 6
/* One for all: pprof looks for no binary where the functions are given. */
#define THE_MAPPING 1

enum field {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_DURATION = 10,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE = 14,
	SAMPLE_TYPE_NAME = 1,
	SAMPLE_TYPE_UNIT = 2,
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,
	LABEL_KEY = 1,
	LABEL_TEXT = 2,
	LABEL_NUMBER = 3,
	MAPPING_ID = 1,
	MAPPING_HAS_FUNCTIONS = 7,
	LOCATION_ID = 1,
	LOCATION_MAPPING = 2,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
};

/* The fields of a message may come in any order, so each string is written when it is first used. */
struct pprof {
	GByteArray *out;
	GHashTable *strings; /* text -> its index */
	GHashTable *functions; /* a set of the indices of their names, which are also their ids */
	u32 measures[MAX_COLUMNS]; /* the columns that are a sample's values */
	u32 nr_measures;
};

static bool append(pb_ostream_t *stream, const pb_byte_t *bytes, size_t size)
{
	g_byte_array_append(stream->state, bytes, size);
	return true;
}

static pb_ostream_t stream_to(GByteArray *message)
{
	return (pb_ostream_t){ .callback = append, .state = message, .max_size = SIZE_MAX };
}

static void field_number(GByteArray *message, enum field field, u64 number)
{
	pb_ostream_t stream = stream_to(message);

	pb_encode_tag(&stream, PB_WT_VARINT, field);
	pb_encode_varint(&stream, number);
}

static void field_bytes(GByteArray *message, enum field field, const void *bytes, size_t size)
{
	pb_ostream_t stream = stream_to(message);

	pb_encode_tag(&stream, PB_WT_STRING, field);
	pb_encode_string(&stream, bytes, size);
}

/* Empties inner for the next one. */
static void field_message(GByteArray *message, enum field field, GByteArray *inner)
{
	field_bytes(message, field, inner->data, inner->len);
	g_byte_array_set_size(inner, 0);
}

/* pprof prints its strings as they are, so they must not act on a terminal. */
static u32 string_index(struct pprof *pprof, const char *text)
{
	const u32 count = g_hash_table_size(pprof->strings);
	g_autofree char *printable = NULL;
	void *index;

	if (g_hash_table_lookup_extended(pprof->strings, text, NULL, &index))
		return GPOINTER_TO_UINT(index);
	printable = text_printable(text, "");
	field_bytes(pprof->out, PROFILE_STRING, printable, strlen(printable));
	g_hash_table_insert(pprof->strings, g_strdup(text), GUINT_TO_POINTER(count));
	return count;
}

/* Each function has one location, with the same id. */
static u32 location_of(struct pprof *pprof, const char *name)
{
	const u32 id = string_index(pprof, *name ? name : "(unnamed)");
	g_autoptr(GByteArray) message = NULL, line = NULL;

	if (!g_hash_table_add(pprof->functions, GUINT_TO_POINTER(id)))
		return id;
	message = g_byte_array_new();
	field_number(message, FUNCTION_ID, id);
	field_number(message, FUNCTION_NAME, id);
	field_message(pprof->out, PROFILE_FUNCTION, message);
	line = g_byte_array_new();
	field_number(line, LINE_FUNCTION, id);
	field_number(message, LOCATION_ID, id);
	field_number(message, LOCATION_MAPPING, THE_MAPPING);
	field_message(message, LOCATION_LINE, line);
	field_message(pprof->out, PROFILE_LOCATION, message);
	return id;
}

static bool is_known(const struct table *table, u32 column)
{
	for (guint i = 0; i < table->rows->len; i++)
		if (table_row(table, i)[column].kind == CELL_INT)
			return true;
	return false;
}

/* The format has no null, so a measure that cannot be had is left out. */
static void put_sample_types(struct pprof *pprof, const struct stack_kind *kind,
			     const struct table *table)
{
	g_autoptr(GByteArray) type = g_byte_array_new();

	for (u32 i = table->nr_keys; i < table->nr_shown; i++) {
		const struct column *column = &table->columns[table->shown[i]];
		const bool is_weight = !strcmp(column->name, kind->weight);
		const char *name = strcmp(column->name, "count") ? column->name : kind->name;

		if (column->role != ROLE_SUM ||
		    (column->type != TYPE_COUNT && column->type != TYPE_NS) ||
		    !(is_weight || is_known(table, table->shown[i])))
			continue;
		pprof->measures[pprof->nr_measures++] = table->shown[i];
		field_number(type, SAMPLE_TYPE_NAME, string_index(pprof, name));
		field_number(type, SAMPLE_TYPE_UNIT,
			     string_index(pprof,
					  column->type == TYPE_NS ? "nanoseconds" : "count"));
		field_message(pprof->out, PROFILE_SAMPLE_TYPE, type);
		if (is_weight)
			field_number(pprof->out, PROFILE_DEFAULT_TYPE, string_index(pprof, name));
	}
}

static void put_labels(struct pprof *pprof, const struct table *table, const struct cell *row,
		       GByteArray *sample)
{
	g_autoptr(GByteArray) label = g_byte_array_new();

	for (u32 i = 0; i < table->nr_keys; i++) {
		const struct column *column = &table->columns[table->shown[i]];
		const struct cell *cell = &row[table->shown[i]];

		if (!cell->kind || column->type == TYPE_STACK)
			continue;
		field_number(label, LABEL_KEY, string_index(pprof, column->name));
		if (cell->kind == CELL_TEXT)
			field_number(label, LABEL_TEXT, string_index(pprof, cell->text));
		else
			field_number(label, LABEL_NUMBER, cell->integer);
		field_message(sample, SAMPLE_LABEL, label);
	}
}

static void put_sample(struct pprof *pprof, const struct stack_kind *kind,
		       const struct table *table, const struct cell *row)
{
	g_autoptr(GPtrArray) frames = stacks_frames(kind, table, row);
	g_autoptr(GByteArray) sample = g_byte_array_new();

	for (guint i = frames->len; i > 0; i--)
		field_number(sample, SAMPLE_LOCATION, location_of(pprof, frames->pdata[i - 1]));
	for (u32 i = 0; i < pprof->nr_measures; i++) {
		const struct cell *cell = &row[pprof->measures[i]];

		field_number(sample, SAMPLE_VALUE, cell->kind == CELL_INT ? cell->integer : 0);
	}
	put_labels(pprof, table, row, sample);
	field_message(pprof->out, PROFILE_SAMPLE, sample);
}

static void put_mapping(struct pprof *pprof)
{
	g_autoptr(GByteArray) mapping = g_byte_array_new();

	field_number(mapping, MAPPING_ID, THE_MAPPING);
	field_number(mapping, MAPPING_HAS_FUNCTIONS, true);
	field_message(pprof->out, PROFILE_MAPPING, mapping);
}

static bool write_gzipped(const GByteArray *bytes, FILE *out, GError **error)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
	g_autofree void *packed = NULL;
	size_t size;

	if (!compressor)
		return fail(error, "no memory to compress the profile");
	size = libdeflate_gzip_compress_bound(compressor, bytes->len);
	packed = g_malloc(size);
	size = libdeflate_gzip_compress(compressor, bytes->data, bytes->len, packed, size);
	libdeflate_free_compressor(compressor);
	return fwrite(packed, 1, size, out) == size ||
	       fail_errno(error, "cannot write the profile");
}

bool export_pprof(struct analysis *analysis, const char *stacks, FILE *out, GPtrArray *notes,
		  GError **error)
{
	const struct stack_kind *kind = stack_kind_named(stacks, error);
	g_autoptr(table_t) table = kind ? stacks_table(kind, analysis, true, notes, error) : NULL;
	g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      NULL);
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	struct pprof pprof = { bytes, strings, functions };

	if (!table)
		return false;
	string_index(&pprof, "");
	put_sample_types(&pprof, kind, table);
	put_mapping(&pprof);
	for (guint i = 0; i < table->rows->len; i++)
		put_sample(&pprof, kind, table, table_row(table, i));
	field_number(bytes, PROFILE_DURATION, analysis->duration_ns);
	for (guint i = 0; i < notes->len; i++)
		field_number(bytes, PROFILE_COMMENT, string_index(&pprof, notes->pdata[i]));
	return write_gzipped(bytes, out, error);
}
