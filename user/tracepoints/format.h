/* SPDX-License-Identifier: GPL-2.0 */
/* Where an event's fields are, as its file "format" in tracefs says. */
#ifndef PWR_TRACEPOINTS_FORMAT_H
#define PWR_TRACEPOINTS_FORMAT_H

#include "base/base.h"

enum field_form {
	FIELD_ABSENT,
	FIELD_SCALAR,
	FIELD_ARRAY,
	FIELD_DYNAMIC, /* it holds the place and the size of its bytes */
	FIELD_RELATIVE, /* likewise, and the place counts from the field's end */
};

struct field {
	u16 offset;
	u16 size;
	u8 form; /* enum field_form */
};

struct named_field {
	const char *name; /* interned */
	struct field field;
	bool points_to_text;
};

typedef struct event_format {
	const char *name; /* interned, and without its system */
	u16 type; /* the kernel's number for the event */
	GArray *fields; /* of struct named_field */
	u32 nr_common; /* the first fields, which every event has */
	bool prints_bar_first; /* its print format has a '|' among its first three characters */
} event_format_t;

/* Only the number, which is quick to find; 0 if the text lacks it. */
u16 event_format_type(const char *text, size_t size);
/* NULL if the text lacks the name or the number. */
struct event_format *event_format_parse(const char *text, size_t size);
void event_format_free(struct event_format *format);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(event_format_t, event_format_free)

/* Its form is FIELD_ABSENT if there is none of that name. */
struct field event_format_field(const struct event_format *format, const char *name);

#endif
