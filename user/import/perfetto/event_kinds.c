// SPDX-License-Identifier: GPL-2.0
/*
 * Perfetto writes an ftrace event in one of three ways. One that it was built with has a field
 * number of its own. Any other is "generic", and either spells out its name and those of its fields,
 * or has a number that its bundle describes. Here all three become the same numbered fields.
 */
#include "import/perfetto/state.h"

#define EVENT_GENERIC 327
#define NR_BUILT_IN 1024
#define MAX_KIND_NAME 64

enum {
	GENERIC_NAME = 1,
	GENERIC_FIELD = 2,
};

enum {
	FIELD_NAME = 1,
	FIELD_TEXT = 3,
	FIELD_SIGNED = 4,
	FIELD_UNSIGNED = 5,
};

/* GenericEventDescriptor, and protobuf's own DescriptorProto inside it. */
enum {
	DESCRIBED_NUMBER = 1,
	DESCRIBED_LAYOUT = 2,
	LAYOUT_NAME = 1,
	LAYOUT_FIELD = 2,
	LAYOUT_FIELD_NAME = 1,
	LAYOUT_FIELD_NUMBER = 3,
};

struct described_kind {
	const struct event_kind *kind;
	u8 our_numbers[MAX_FIELDS]; /* by the trace's number of each field; 0 if it is of no use */
};

struct event_kinds {
	const struct event_kind *by_number[NR_BUILT_IN];
	GHashTable *by_name;
	GHashTable *described; /* number -> struct described_kind */
};

struct event_kinds *event_kinds_new(void)
{
	struct event_kinds *kinds = g_new0(struct event_kinds, 1);

	kinds->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	kinds->described = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (const struct event_kind *kind = event_kinds; kind < event_kinds + nr_event_kinds;
	     kind++) {
		if (kind->number)
			kinds->by_number[kind->number] = kind;
		g_hash_table_insert(kinds->by_name, (char *)kind->name, (void *)kind);
	}
	return kinds;
}

void event_kinds_free(struct event_kinds *kinds)
{
	g_hash_table_unref(kinds->by_name);
	g_hash_table_unref(kinds->described);
	g_free(kinds);
}

/* The kind that this field of a message names, or NULL. */
static const struct event_kind *kind_named_in(const struct event_kinds *kinds, struct bytes bytes,
					      u32 number, bool *bad)
{
	char name[MAX_KIND_NAME] = "";
	struct message message;

	message_open(&message, bytes);
	while (!*name && message_next(&message))
		if (message.field.number == number)
			bytes_to_text(message_bytes(&message), name, sizeof(name));
	*bad |= message.bad;
	return g_hash_table_lookup(kinds->by_name, name);
}

/* 0 if the field is of no use. */
static u32 number_of(const struct event_kind *kind, struct bytes name)
{
	for (u32 i = 0; i < MAX_EVENT_FIELDS && name.size; i++)
		if (kind->fields[i] && strlen(kind->fields[i]) == name.size &&
		    !memcmp(kind->fields[i], name.data, name.size))
			return i + 1;
	return 0;
}

bool event_kinds_read(struct event_kinds *kinds, struct bytes generic_descriptor)
{
	struct described_kind described = { 0 };
	struct fields outer, field;
	struct message layout;
	struct bytes bytes;
	void *key;

	fields_read(&outer, generic_descriptor);
	key = GUINT_TO_POINTER(fields_bounded(&outer, DESCRIBED_NUMBER, G_MAXINT32));
	bytes = fields_bytes(&outer, DESCRIBED_LAYOUT);
	described.kind = kind_named_in(kinds, bytes, LAYOUT_NAME, &outer.bad);
	message_open(&layout, bytes);
	while (described.kind && message_next(&layout)) {
		u64 number;

		if (layout.field.number != LAYOUT_FIELD)
			continue;
		fields_read(&field, message_bytes(&layout));
		number = fields_uint(&field, LAYOUT_FIELD_NUMBER);
		if (number < MAX_FIELDS)
			described.our_numbers[number] =
				number_of(described.kind, fields_bytes(&field, LAYOUT_FIELD_NAME));
		layout.bad |= field.bad;
	}
	if (outer.bad || layout.bad)
		return false;
	if (described.kind && key)
		g_hash_table_insert(kinds->described, key,
				    g_memdup2(&described, sizeof(described)));
	else
		g_hash_table_remove(kinds->described, key);
	return true;
}

static const struct event_kind *decode_generic(const struct event_kinds *kinds, struct bytes bytes,
					       struct fields *fields)
{
	const struct event_kind *kind = kind_named_in(kinds, bytes, GENERIC_NAME, &fields->bad);
	struct message message;
	struct fields field;

	message_open(&message, bytes);
	while (kind && message_next(&message)) {
		u32 number;

		if (message.field.number != GENERIC_FIELD)
			continue;
		fields_read(&field, message_bytes(&message));
		number = number_of(kind, fields_bytes(&field, FIELD_NAME));
		for (u32 value = FIELD_TEXT; number && value <= FIELD_UNSIGNED; value++)
			if (fields_has(&field, value))
				fields_set(fields, number, &field.by_number[value]);
		message.bad |= field.bad;
	}
	fields->bad |= message.bad;
	return kind;
}

static void decode_described(const struct described_kind *described, struct bytes bytes,
			     struct fields *fields)
{
	struct message message;

	message_open(&message, bytes);
	while (message_next(&message))
		if (message.field.number < MAX_FIELDS &&
		    described->our_numbers[message.field.number])
			fields_set(fields, described->our_numbers[message.field.number],
				   &message.field);
	fields->bad |= message.bad;
}

bool event_kinds_knows(const struct event_kinds *kinds, u32 number)
{
	return number == EVENT_GENERIC || (number < NR_BUILT_IN && kinds->by_number[number]) ||
	       g_hash_table_contains(kinds->described, GUINT_TO_POINTER(number));
}

const struct event_kind *event_kinds_decode(struct event_kinds *kinds, const struct field *payload,
					    struct fields *fields)
{
	const u32 number = payload->number;
	const struct described_kind *described;

	fields->present = 0;
	fields->bad = false;
	if (number < NR_BUILT_IN && kinds->by_number[number]) {
		const struct bytes bytes = field_bytes(payload, &fields->bad);

		if (!fields->bad)
			fields_read(fields, bytes);
		return kinds->by_number[number];
	}
	if (number == EVENT_GENERIC)
		return decode_generic(kinds, field_bytes(payload, &fields->bad), fields);
	described = g_hash_table_lookup(kinds->described, GUINT_TO_POINTER(number));
	if (!described)
		return NULL;
	decode_described(described, field_bytes(payload, &fields->bad), fields);
	return described->kind;
}
