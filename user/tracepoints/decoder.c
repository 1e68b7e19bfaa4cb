// SPDX-License-Identifier: GPL-2.0
#include "tracepoints/decoder.h"

#include "tracepoints/byte_order.h"
#include "translate/field_values.h"

#define COMMON_FLAGS_OFFSET 2
#define COMMON_PID_OFFSET 4

const struct tracepoint_kind tracepoint_stack_kind = { "ftrace/kernel_stack",
						       .fields = { "?size", "*caller" } };

void tracepoint_decoder_init(struct tracepoint_decoder *decoder, struct kernel_names *names,
			     u32 nr_cpus)
{
	*decoder = (struct tracepoint_decoder){ names, nr_cpus, .long_bytes = sizeof(u64),
						.irq_names = g_hash_table_new(NULL, NULL) };
}

void tracepoint_decoder_clear(struct tracepoint_decoder *decoder)
{
	g_hash_table_unref(decoder->irq_names);
}

bool tracepoint_kind_is(const struct tracepoint_kind *kind, const char *name)
{
	return !strcmp(strchr(kind->path, '/') + 1, name);
}

static bool is_number(struct field field)
{
	return field.form == FIELD_SCALAR && field.size && field.size <= sizeof(u64) &&
	       !(field.size & (field.size - 1));
}

static bool has_type(struct field field, char mark)
{
	if (field.form >= FIELD_DYNAMIC && field.size != sizeof(u32))
		return false;
	return mark == '*' || (mark == '$' ? field.form >= FIELD_ARRAY : is_number(field));
}

bool tracepoint_layout_init(struct tracepoint_layout *layout, const struct tracepoint_kind *kind,
			    const struct event_format *format)
{
	*layout = (struct tracepoint_layout){ kind };
	for (u32 i = 0; i < TRACEPOINT_MAX_FIELDS && kind->fields[i]; i++) {
		const bool is_optional = *kind->fields[i] == '?';
		const char *name = kind->fields[i] + is_optional;
		const struct field field = event_format_field(format, name + strspn(name, "$*"));

		if (field.form == FIELD_ABSENT ? !is_optional : !has_type(field, *name))
			return false;
		layout->fields[i] = field;
	}
	return true;
}

static inline u64 load(const struct tracepoint *event, const u8 *at, u32 size)
{
	return load_number(at, size, event->decoder->is_big_endian);
}

/* The bytes of a field, and through *size how many. */
static inline const u8 *bytes_of(struct tracepoint *event, u32 index, u32 *size)
{
	const struct field *field = &event->fields[index];
	u32 offset = field->offset;

	*size = field->size;
	if (field->form >= FIELD_DYNAMIC && offset + sizeof(u32) <= event->size) {
		const u32 place = load(event, event->data + offset, sizeof(u32));

		offset = (place & 0xffff) +
			 (field->form == FIELD_RELATIVE ? offset + sizeof(u32) : 0);
		*size = place >> 16;
	}
	if (offset + *size <= event->size)
		return event->data + offset;
	event->is_bad = true;
	*size = 0;
	return event->data;
}

u64 tracepoint_number(struct tracepoint *event, u32 index)
{
	u32 size;
	const u8 *bytes = bytes_of(event, index, &size);

	return load(event, bytes, size);
}

const char *tracepoint_text(struct tracepoint *event, u32 index)
{
	u32 size;
	const char *bytes = (const char *)bytes_of(event, index, &size);

	return memchr(bytes, '\0', size) ? bytes : "";
}

const char *tracepoint_string(struct tracepoint *event, u32 index)
{
	if (event->fields[index].form != FIELD_SCALAR)
		return tracepoint_text(event, index);
	return kernel_names_string(event->decoder->names, tracepoint_number(event, index));
}

void tracepoint_comm(struct tracepoint *event, u32 index, char comm[PWR_COMM_LEN])
{
	u32 size;
	const char *bytes = (const char *)bytes_of(event, index, &size);

	memcpy(comm, bytes, strnlen(bytes, MIN(size, PWR_COMM_LEN - 1U)));
}

u64 tracepoint_mask(struct tracepoint *event, u32 index)
{
	const u32 word = event->decoder->long_bytes;
	u64 mask = 0;
	u32 size;
	const u8 *bytes = bytes_of(event, index, &size);

	for (u32 at = 0; at < sizeof(mask) && at + word <= size; at += word)
		mask |= load(event, bytes + at, word) << at * CHAR_BIT;
	return mask;
}

void tracepoint_read_common(const struct tracepoint *event)
{
	const u32 tid = load(event, event->data + COMMON_PID_OFFSET, sizeof(tid));

	event->record->tid = tid <= PWR_ID_MASK ? tid : EVENT_NO_TASK;
	event->record->context = field_context(event->data[COMMON_FLAGS_OFFSET]);
}

bool tracepoint_read(struct tracepoint *event, const struct tracepoint_layout *layout)
{
	const struct tracepoint_kind *kind = layout->kind;

	event->record->type = kind->type;
	event->record->flags = kind->flags;
	event->record->id = kind->id;
	event->fields = layout->fields;
	if (kind->read)
		kind->read(event);
	return !event->is_bad;
}

/* Its format gives the array a fixed length, whatever the event holds. */
void tracepoint_read_stack(struct tracepoint *event, const struct tracepoint_layout *layout,
			   bool is_whole, struct kernel_stack *stack)
{
	const u32 word = event->decoder->long_bytes;
	u64 left;

	event->fields = layout->fields;
	left = tracepoint_has(event, 0) ? tracepoint_number(event, 0) : SITE_MAX_FRAMES;
	for (u32 at = layout->fields[1].offset; left && at + word <= event->size;
	     at += word, left--) {
		const u64 address = load(event, event->data + at, word);

		/* Old kernels end the list with a word of ones. */
		if (!address || (u32)address == G_MAXUINT32)
			break;
		if (!kernel_names_push(event->decoder->names, stack, address) && !is_whole)
			break;
	}
}
