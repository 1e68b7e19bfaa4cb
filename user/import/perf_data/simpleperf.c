// SPDX-License-Identifier: GPL-2.0
/* What Android's simpleperf adds to the format: above all, the names of the functions it sampled. */
#include "import/perf_data/kernel_symbols.h"
#include "import/perf_data/recording.h"
#include "symbols/elf/names.h"

enum {
	RECORD_KALLSYMS = RECORD_SIMPLEPERF + 1,
	RECORD_PIECE = RECORD_SIMPLEPERF + 4,
	RECORD_LAST_PIECE,
	RECORD_EVENT_IDS,
	RECORD_OWN_TRACING_DATA = RECORD_SIMPLEPERF + 9,
};

enum file_type {
	FILE_KERNEL = 0,
	FILE_ELF = 2,
	FILE_DEX = 3,
};

#define NO_OFFSET G_MAXUINT64

struct listed_file {
	const char *path; /* interned */
	u64 type; /* enum file_type */
	u64 lowest_address; /* of its code */
	u64 lowest_offset; /* where that is in the file, or NO_OFFSET */
	GArray *functions; /* of struct kallsym */
};

static void free_file(void *file)
{
	g_array_unref(((struct listed_file *)file)->functions);
	g_free(file);
}

GHashTable *simpleperf_files_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file);
}

static struct listed_file *new_file(void)
{
	struct listed_file *file = g_new0(struct listed_file, 1);

	file->path = "";
	file->lowest_offset = NO_OFFSET;
	file->functions = g_array_new(FALSE, FALSE, sizeof(struct kallsym));
	return file;
}

static void add_function(struct listed_file *file, u64 start, u64 size, const char *name)
{
	if (*name)
		g_array_append_vals(file->functions,
				    &(struct kallsym){ { start, start + size }, intern(name) }, 1);
}

static void add_file(struct recording *recording, struct listed_file *file)
{
	for (guint i = 0; file->type == FILE_KERNEL && i < file->functions->len; i++) {
		const struct kallsym *function = &g_array_index(file->functions, struct kallsym, i);

		kernel_symbols_add_function(recording->kernel, function->span.start,
					    function->span.end - function->span.start,
					    function->symbol, NULL);
	}
	spans_sort(file->functions);
	g_hash_table_replace(recording->listed_files, (char *)file->path, file);
}

bool simpleperf_read_files(struct recording *recording, struct bytes in)
{
	while (in.left) {
		struct bytes entry = take_bytes(&in, take_u32(&in));
		struct listed_file *file = new_file();

		file->path = intern(take_text(&entry));
		file->type = take_u32(&entry);
		file->lowest_address = take_u64(&entry);
		for (u32 count = take_u32(&entry); count && !entry.bad; count--) {
			const u64 start = take_u64(&entry), size = take_u32(&entry);

			add_function(file, start, size, take_text(&entry));
		}
		if (file->type == FILE_ELF && entry.left >= sizeof(u64))
			file->lowest_offset = take_u64(&entry);
		add_file(recording, file);
		if (entry.bad)
			return false;
	}
	return true;
}

/* Newer versions have protobuf messages, whose fields are all numbers or strings of bytes. */
#define NUMBER(field) ((field) << 3)
#define STRING(field) ((field) << 3 | 2)

struct message_field {
	u64 tag;
	u64 number;
	struct cursor bytes;
};

static bool next_field(struct cursor *message, struct message_field *field)
{
	if (!cursor_left(message) || message->bad)
		return false;
	field->tag = get_uint(message);
	if (field->tag == NUMBER(field->tag >> 3))
		field->number = get_uint(message);
	else if (field->tag == STRING(field->tag >> 3))
		field->bytes = get_bytes(message);
	else
		message->bad = true;
	return !message->bad;
}

static const char *text_of(struct cursor bytes)
{
	g_autofree char *text = g_strndup((const char *)bytes.at, cursor_left(&bytes));

	return intern(text);
}

static bool read_encoded_function(struct listed_file *file, struct cursor message)
{
	struct message_field field = { 0 };
	const char *name = "";
	u64 start = 0, size = 0;

	while (next_field(&message, &field)) {
		if (field.tag == NUMBER(1))
			start = field.number;
		else if (field.tag == NUMBER(2))
			size = field.number;
		else if (field.tag == STRING(3))
			name = text_of(field.bytes);
	}
	if (!message.bad)
		add_function(file, start, size, name);
	return !message.bad;
}

static u64 read_lowest_offset(struct cursor message)
{
	struct message_field field = { 0 };

	while (next_field(&message, &field))
		if (field.tag == NUMBER(1))
			return field.number;
	return message.bad ? NO_OFFSET : 0;
}

bool simpleperf_read_encoded_files(struct recording *recording, struct bytes in)
{
	while (in.left) {
		const struct bytes entry = take_bytes(&in, take_u32(&in));
		struct cursor message = cursor_over(entry.at, entry.left);
		struct listed_file *file = new_file();
		struct message_field field = { 0 };

		while (next_field(&message, &field)) {
			if (field.tag == STRING(1))
				file->path = text_of(field.bytes);
			else if (field.tag == NUMBER(2))
				file->type = field.number;
			else if (field.tag == NUMBER(3))
				file->lowest_address = field.number;
			else if (field.tag == STRING(4))
				message.bad = !read_encoded_function(file, field.bytes);
			else if (field.tag == STRING(6))
				file->lowest_offset = read_lowest_offset(field.bytes);
		}
		add_file(recording, file);
		if (message.bad)
			return false;
	}
	return !in.bad;
}

void simpleperf_name_code(void *context, const char *path, u64 key, struct location *location)
{
	const struct recording *recording = context;
	const struct listed_file *file = g_hash_table_lookup(recording->listed_files, path);
	const bool is_java = file && (file->type == FILE_DEX || g_str_has_prefix(path, "[JIT "));
	const struct kallsym *function;

	if (!is_java && (!file || file->type != FILE_ELF || file->lowest_offset == NO_OFFSET))
		return;
	if (!is_java)
		key += file->lowest_address - file->lowest_offset;
	function = find_sole_function(file->functions, key);
	if (!function)
		return;
	location->function = is_java ? function->symbol : name_tidy(function->symbol);
	location->offset = key - function->span.start;
}

/* A line for each event, in their order: NAME,TYPE,CONFIG. */
static void read_event_names(struct recording *recording, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", (int)recording->events->len + 1);

	for (guint i = 0; i < recording->events->len && lines[i]; i++) {
		struct recorded_event *event = recording->events->pdata[i];
		g_autofree char *ending = g_strdup_printf(",%u,%llu", event->type, event->config);

		if (!g_str_has_suffix(lines[i], ending) || !strcmp(lines[i], ending))
			continue;
		lines[i][strlen(lines[i]) - strlen(ending)] = '\0';
		events_set_name(event, lines[i]);
	}
}

bool simpleperf_read_settings(struct recording *recording, struct bytes in)
{
	recording->is_of_simpleperf = true;
	while (in.left) {
		const char *key = take_text(&in), *value = take_text(&in);

		if (!strcmp(key, "event_type_info"))
			read_event_names(recording, value);
		else if (!strcmp(key, "system_wide_collection"))
			recording->follows_tasks |= !strcmp(value, "false");
	}
	return !in.bad;
}

static bool read_whole_record(struct recording *recording, u32 type, struct bytes in)
{
	if (type == RECORD_KALLSYMS) {
		kernel_symbols_give_list(recording->kernel,
					 bytes_to_text(take_bytes(&in, take_u32(&in))));
	} else if (type == RECORD_TRACING_DATA || type == RECORD_OWN_TRACING_DATA) {
		return tracing_data_read(recording, take_bytes(&in, take_u32(&in)));
	} else if (type == RECORD_EVENT_IDS) {
		for (u64 count = take_u64(&in); count && !in.bad; count--) {
			const u64 index = take_u64(&in), id = take_u64(&in);

			if (index < recording->events->len && !in.bad)
				events_add_id(recording, recording->events->pdata[index], id);
		}
	} else {
		recording_leaves_out(
			recording, "simpleperf's records for debugging, or of its oldest versions");
	}
	return !in.bad;
}

bool simpleperf_read_record(struct recording *recording, const struct perf_record *record,
			    GByteArray *joined)
{
	struct bytes whole = { joined->data ?: (const u8 *)"", joined->len,
			       recording->is_big_endian };
	u32 type;
	bool ok;

	if (record->type == RECORD_PIECE) {
		if (joined->len > MAX_SECTION_MIB << 20)
			return false;
		g_byte_array_append(joined, record->body.at, record->body.left);
		return true;
	}
	if (record->type != RECORD_LAST_PIECE)
		return read_whole_record(recording, record->type, record->body);
	type = take_u32(&whole);
	take_u32(&whole);
	ok = read_whole_record(recording, type, whole);
	g_byte_array_set_size(joined, 0);
	return ok;
}
