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
};

typedef struct event_format {
	const char *name; /* interned, and without its system */
	u16 type; /* the kernel's number for the event */
	GArray *fields; /* of struct named_field */
} event_format_t;

struct event_format *event_format_new(const char *name, u16 type);
/* NULL if the text lacks the name or the number. */
struct event_format *event_format_parse(const char *text, size_t size);
void event_format_free(struct event_format *format);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(event_format_t, event_format_free)

/* A field that no event has room for is left out. */
void event_format_add(struct event_format *format, const char *name, u64 offset, u64 size,
		      enum field_form form);
/* Its form is FIELD_ABSENT if there is none of that name. */
struct field event_format_field(const struct event_format *format, const char *name);

#endif
