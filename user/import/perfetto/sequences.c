// SPDX-License-Identifier: GPL-2.0
/* What each writer has interned. An entry is kept as it came, and decoded if something uses it. */
#include "import/perfetto/state.h"
#include "import/wide_keys.h"

enum {
	ENTRY_ID = 1,
	ENTRY_TEXT = 2,
};

static void free_sequence(void *sequence)
{
	sequence_forget(sequence);
	g_free(sequence);
}

GHashTable *sequences_new(void)
{
	return wide_table_new(free_sequence);
}

struct sequence *sequence_of(struct perfetto *trace, u64 id, bool *is_new)
{
	struct sequence *sequence = g_hash_table_lookup(trace->sequences, GSIZE_TO_POINTER(id));

	*is_new = !sequence;
	if (!sequence) {
		sequence = g_new0(struct sequence, 1);
		sequence->index = g_hash_table_size(trace->sequences);
		sequence->clock = PERFETTO_CLOCK_BOOT;
		g_hash_table_insert(trace->sequences, GSIZE_TO_POINTER(id), sequence);
	}
	return sequence;
}

void sequence_forget(struct sequence *sequence)
{
	g_clear_pointer(&sequence->interned, g_hash_table_unref);
	sequence->generation++;
}

static guint hash_entry(const void *key)
{
	const struct interned *entry = key;

	return hash_wide_key(GSIZE_TO_POINTER(entry->id)) + entry->table;
}

static gboolean same_entry(const void *first, const void *second)
{
	const struct interned *a = first, *b = second;

	return a->id == b->id && a->table == b->table;
}

static bool keep(struct sequence *sequence, enum interned_table table, struct bytes contents)
{
	struct interned *entry;
	struct fields fields;
	u64 id;

	fields_read(&fields, contents);
	id = fields_uint(&fields, ENTRY_ID);
	if (table != INTERNED_FRAMES && table != INTERNED_CALLSTACKS && table != INTERNED_MAPPINGS)
		contents = fields_bytes(&fields, ENTRY_TEXT);
	if (fields.bad || !contents.size)
		return !fields.bad;
	entry = g_malloc(sizeof(*entry) + contents.size);
	*entry = (struct interned){
		id, table, { memcpy(entry + 1, contents.data, contents.size), contents.size }
	};
	if (!sequence->interned)
		sequence->interned = g_hash_table_new_full(hash_entry, same_entry, g_free, NULL);
	g_hash_table_add(sequence->interned, entry);
	return true;
}

bool sequence_read_interned(struct sequence *sequence, struct bytes interned_data)
{
	struct message message;

	message_open(&message, interned_data);
	while (message_next(&message)) {
		switch (message.field.number) {
		case INTERNED_FUNCTION_NAMES:
		case INTERNED_FRAMES:
		case INTERNED_CALLSTACKS:
		case INTERNED_BUILD_IDS:
		case INTERNED_PATHS:
		case INTERNED_MAPPINGS:
		case INTERNED_KERNEL_SYMBOLS:
			if (!keep(sequence, message.field.number, message_bytes(&message)))
				return false;
		}
	}
	return !message.bad;
}

struct interned *sequence_find(const struct sequence *sequence, enum interned_table table, u64 id)
{
	return sequence->interned ?
		       g_hash_table_lookup(sequence->interned, &(struct interned){ id, table }) :
		       NULL;
}

struct bytes sequence_text(const struct sequence *sequence, enum interned_table table, u64 id)
{
	const struct interned *entry = sequence_find(sequence, table, id);

	return entry ? entry->contents : (struct bytes){ 0 };
}
