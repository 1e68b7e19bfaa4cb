// SPDX-License-Identifier: GPL-2.0
/* Power rails: each has a running total of microjoules, which a phone's power monitor keeps. */
#include "import/perfetto/state.h"

#define MAX_RAILS (MAX_METERS - MAX_BATTERIES)
/* A rail's own time is the more exact, unless it is so far off that it is on some other clock. */
#define MOST_SKEW_NS (10 * NSEC_PER_SEC)

enum {
	RAILS_DESCRIPTOR = 1,
	RAILS_ENERGY = 2,
	RAILS_SESSION = 3,
};

enum {
	RAIL_INDEX = 1,
	DESCRIPTOR_NAME = 2,
	ENERGY_TIME_MS = 2,
	ENERGY_TOTAL = 3,
};

struct rail {
	u64 index; /* the trace's */
	const char *name; /* interned; NULL if its descriptor is missing */
	GArray *readings; /* of struct reading */
};

struct rails {
	u64 session;
	u32 count;
	struct rail all[MAX_RAILS];
};

struct rails *rails_new(void)
{
	return g_new0(struct rails, 1);
}

void rails_free(struct rails *rails)
{
	for (u32 i = 0; i < rails->count; i++)
		g_array_unref(rails->all[i].readings);
	g_free(rails);
}

/* NULL if there are too many. */
static struct rail *rail_of(struct rails *rails, u64 index)
{
	for (u32 i = 0; i < rails->count; i++)
		if (rails->all[i].index == index)
			return &rails->all[i];
	if (rails->count == MAX_RAILS)
		return NULL;
	rails->all[rails->count] =
		(struct rail){ index, NULL, g_array_new(FALSE, FALSE, sizeof(struct reading)) };
	return &rails->all[rails->count++];
}

static void read_descriptor(struct rails *rails, struct fields *fields)
{
	const u64 index = fields_uint(fields, RAIL_INDEX);
	const struct bytes name = fields_bytes(fields, DESCRIPTOR_NAME);
	struct rail *rail = fields->bad ? NULL : rail_of(rails, index);

	if (rail && name.size)
		rail->name = bytes_intern(name);
}

static void read_energy(struct perfetto *trace, const struct packet *packet, struct fields *fields)
{
	const u64 index = fields_uint(fields, RAIL_INDEX);
	const u64 own_ns = fields_bounded(fields, ENERGY_TIME_MS, MAX_TIME_NS / NSEC_PER_MSEC) *
			   NSEC_PER_MSEC;
	struct reading reading = { .time_ns = own_ns, .value = fields_uint(fields, ENERGY_TOTAL) };
	struct rail *rail;

	if (!own_ns || (packet->time_ns &&
			MAX(own_ns, packet->time_ns) - MIN(own_ns, packet->time_ns) > MOST_SKEW_NS))
		reading.time_ns = packet->time_ns;
	fields->bad |= !reading.time_ns;
	if (fields->bad)
		return;
	rail = rail_of(trace->rails, index);
	if (rail)
		g_array_append_val(rail->readings, reading);
	else
		trace->omitted[OMITTED_METER]++;
}

bool rails_read(struct perfetto *trace, const struct packet *packet, struct bytes bytes)
{
	struct message message;
	struct fields fields;
	u64 session;

	fields_read(&fields, bytes);
	session = fields_uint(&fields, RAILS_SESSION);
	if (fields.bad)
		return false;
	/* A second data source reads the same rails, whose energy must not count twice. */
	trace->rails->session = trace->rails->session ?: session;
	if (session && session != trace->rails->session)
		return true;
	message_open(&message, bytes);
	while (message_next(&message)) {
		if (message.field.number != RAILS_DESCRIPTOR &&
		    message.field.number != RAILS_ENERGY)
			continue;
		fields_read(&fields, message_bytes(&message));
		fields.bad |= message.bad;
		if (message.field.number == RAILS_DESCRIPTOR)
			read_descriptor(trace->rails, &fields);
		else
			read_energy(trace, packet, &fields);
		message.bad = fields.bad;
	}
	return !message.bad;
}

/* A domain is known by its name, so each must have its own. */
static const char *name_of(const struct rails *rails, const struct rail *rail)
{
	g_autofree char *numbered = g_strdup_printf("%s-%llu", rail->name ?: "rail", rail->index);

	for (const struct rail *other = rails->all; other < rail; other++)
		if (other->name == rail->name)
			return intern(numbered);
	return rail->name ?: intern(numbered);
}

void rails_add_meters(struct perfetto *trace)
{
	for (u32 i = 0; i < trace->rails->count; i++) {
		const struct rail *rail = &trace->rails->all[i];
		const struct meter meter = { name_of(trace->rails, rail), METER_RAIL,
					     METER_COUNTS_UP, -1 };

		if (!rail->readings->len)
			continue;
		for (guint j = 0; j < rail->readings->len; j++)
			g_array_index(rail->readings, struct reading, j).meter = trace->meters->len;
		g_array_append_vals(trace->readings, rail->readings->data, rail->readings->len);
		g_array_append_val(trace->meters, meter);
	}
}
