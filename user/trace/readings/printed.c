// SPDX-License-Identifier: GPL-2.0
#include "trace/readings/printed.h"

#include <math.h>

#include "trace/readings/entries.h"

/* Far beyond any figure or count of cycles, and small enough for their sums to stay finite. */
#define MAX_MAGNITUDE 1e100

static void encode(GByteArray *entry, const void *element)
{
	const struct printed_figure *figure = element;

	put_string(entry, figure->name);
	put_string(entry, figure->unit);
	put_string(entry, figure->event);
	put_string(entry, figure->core_type);
	put_string(entry, figure->place);
	put_uint(entry, figure->cpu);
	put_real(entry, figure->value);
	put_real(entry, figure->lowest);
	put_real(entry, figure->highest);
	put_uint(entry, figure->nr_intervals);
	put_real(entry, figure->cycles);
	put_real(entry, figure->running_percent);
	put_uint(entry, figure->was_fraction);
}

void printed_write(struct writer *writer, const GArray *figures)
{
	entries_write(writer, CHUNK_PRINTED, figures->data, figures->len,
		      sizeof(struct printed_figure), encode);
}

static double get_figure(struct cursor *entry)
{
	const double value = get_real(entry);

	entry->bad |= !(fabs(value) < MAX_MAGNITUDE);
	return value;
}

static void decode(void *context, struct cursor *entry)
{
	GArray *figures = context;
	struct printed_figure figure;

	figure.name = get_string(entry);
	figure.unit = get_optional_string(entry);
	figure.event = get_optional_string(entry);
	figure.core_type = get_optional_string(entry);
	figure.place = get_optional_string(entry);
	figure.cpu = get_bounded(entry, NO_CPU);
	figure.value = get_figure(entry);
	figure.lowest = get_figure(entry);
	figure.highest = get_figure(entry);
	figure.nr_intervals = get_bounded(entry, G_MAXUINT32);
	figure.cycles = get_figure(entry);
	figure.running_percent = get_figure(entry);
	figure.was_fraction = get_uint(entry);
	entry->bad |= figure.cycles < 0 || figures->len >= MAX_PRINTED_FIGURES;
	if (!entry->bad)
		g_array_append_val(figures, figure);
}

GArray *printed_read(const struct result *result, GError **error)
{
	g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(struct printed_figure));

	if (!entries_read(result, CHUNK_PRINTED, decode, figures, error))
		return NULL;
	return g_steal_pointer(&figures);
}
