// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: invent-perfetto ROUNDS [compact] [deflated] [by-cpu]
 * Prints a long Perfetto trace of 8 CPUs. In each round of 100 ms, a timer wakes each CPU's thread
 * 100 times, to run for 200 us; that makes 9,600 events. With by-cpu, each CPU's bundles come
 * together, so that they are as far out of order as they can be.
 */
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/cursor.h"

#define CPUS 8
#define SLEEPS_PER_ROUND 100
#define START_NS (1000 * NSEC_PER_SEC)
#define DEFLATE_BYTES (2U << 20)
#define WAKEUP_SYMBOL 1

enum column {
	SWITCH_TIME = 1,
	SWITCH_STATE,
	SWITCH_TID,
	SWITCH_PRIORITY,
	NAMES,
	SWITCH_NAME,
	WAKING_TIME,
	WAKING_TID,
	WAKING_CPU,
	WAKING_PRIORITY,
	WAKING_NAME,
	WAKING_FLAGS,
	NR_COLUMNS
};

static GByteArray *out, *columns[NR_COLUMNS];
static u64 last_ns[NR_COLUMNS];
static bool is_compact;

static void number(u32 field, u64 value)
{
	put_uint(out, field << 3);
	put_uint(out, value);
}

static void text(u32 field, const char *value)
{
	put_uint(out, field << 3 | 2);
	put_string(out, value);
}

/* As Perfetto does, it leaves four bytes for the length, which end() fills in. */
static guint begin(u32 field)
{
	put_uint(out, field << 3 | 2);
	g_byte_array_set_size(out, out->len + 4);
	return out->len;
}

static void end(guint start)
{
	for (u32 i = 0; i < 4; i++)
		out->data[start - 4 + i] = ((out->len - start) >> 7 * i & 0x7f) |
					   (i < 3 ? 0x80 : 0);
}

/* name goes into the field name_field, if that is not 0, and the values into the others. */
static void event(u64 time_ns, u32 tid, u32 kind, u32 name_field, const char *name, u32 count,
		  const u64 *values)
{
	const guint outer = begin(2);
	guint inner;

	number(1, time_ns);
	number(2, tid);
	inner = begin(kind);
	for (u32 field = 1; field <= count; field++) {
		if (field == name_field)
			text(field, name);
		else
			number(field, values[field - 1]);
	}
	end(inner);
	end(outer);
}

static void add_time(enum column column, u64 time_ns)
{
	put_uint(columns[column], time_ns - last_ns[column]);
	last_ns[column] = time_ns;
}

static void switch_to(u64 time_ns, u32 from, u32 to)
{
	guint outer, inner;

	if (is_compact) {
		add_time(SWITCH_TIME, time_ns);
		put_uint(columns[SWITCH_STATE], !!from);
		put_uint(columns[SWITCH_TID], to);
		put_uint(columns[SWITCH_PRIORITY], 120);
		put_uint(columns[SWITCH_NAME], !!to);
		return;
	}
	outer = begin(2);
	number(1, time_ns);
	number(2, from);
	inner = begin(4);
	text(1, from ? "poller" : "swapper");
	number(2, from);
	number(3, 120);
	number(4, !!from);
	text(5, to ? "poller" : "swapper");
	number(6, to);
	number(7, 120);
	end(inner);
	end(outer);
}

static void wake(u64 time_ns, u32 tid, u32 cpu)
{
	if (!is_compact) {
		event(time_ns, 0, 20, 1, "poller", 5, (u64[]){ 0, tid, 120, 1, cpu });
		return;
	}
	add_time(WAKING_TIME, time_ns);
	put_uint(columns[WAKING_TID], tid);
	put_uint(columns[WAKING_CPU], cpu);
	put_uint(columns[WAKING_PRIORITY], 120);
	put_uint(columns[WAKING_NAME], 1);
	put_uint(columns[WAKING_FLAGS], 0x09);
}

static void add_sleep(u64 at, u32 cpu)
{
	const u64 timer = 2 + cpu, due = at + 790000;
	const u32 tid = 1000 + cpu;

	event(at, tid, 551, 0, NULL, 5, (u64[]){ timer, WAKEUP_SYMBOL, due, due, 1 });
	switch_to(at + 1000, tid, 0);
	event(at + 2000, 0, 13, 0, NULL, 2, (u64[]){ 1, cpu });
	event(due, 0, 13, 0, NULL, 2, (u64[]){ G_MAXUINT32, cpu });
	event(due + 1000, 0, 36, 2, "arch_timer", 2, (u64[]){ 11, 0 });
	event(due + 2000, 0, 552, 0, NULL, 1, &timer);
	event(due + 3000, 0, 553, 0, NULL, 3, (u64[]){ timer, due + 1000, WAKEUP_SYMBOL });
	wake(due + 4000, tid, cpu);
	event(due + 5000, 0, 554, 0, NULL, 1, &timer);
	event(due + 6000, 0, 37, 0, NULL, 2, (u64[]){ 11, 1 });
	switch_to(due + 11000, 0, tid);
	event(due + 20000, tid, 3, 2, "C|1000|depth|3\n", 2, (u64[]){ 0, 0 });
}

static void add_columns(void)
{
	const guint compact = begin(4);

	text(NAMES, "swapper");
	text(NAMES, "poller");
	for (u32 column = SWITCH_TIME; column < NR_COLUMNS; column++) {
		if (column != NAMES) {
			put_uint(out, column << 3 | 2);
			put_entry(out, columns[column]);
		}
		last_ns[column] = 0;
	}
	end(compact);
}

static void add_bundle(u64 round, u32 cpu, bool starts_round)
{
	const guint packet = begin(1), bundle = begin(1);

	number(1, cpu);
	for (u64 i = 0; i < SLEEPS_PER_ROUND; i++)
		add_sleep(START_NS + (round * SLEEPS_PER_ROUND + i) * NSEC_PER_MSEC + cpu * 777ULL,
			  cpu);
	if (is_compact)
		add_columns();
	end(bundle);
	if (starts_round) {
		const guint interned = begin(12), symbol = begin(26);

		number(1, WAKEUP_SYMBOL);
		text(2, "hrtimer_wakeup");
		end(symbol);
		end(interned);
		number(13, 1);
	}
	number(10, 2);
	end(packet);
}

static void flush(bool deflates)
{
	if (deflates) {
		uLongf size = compressBound(out->len);
		g_autofree u8 *deflated = g_malloc(size);
		guint packet;

		compress2(deflated, &size, out->data, out->len, Z_BEST_SPEED);
		g_byte_array_set_size(out, 0);
		packet = begin(1);
		put_uint(out, 50 << 3 | 2);
		put_bytes(out, deflated, size);
		end(packet);
	}
	fwrite(out->data, 1, out->len, stdout);
	g_byte_array_set_size(out, 0);
}

int main(int argc, char **argv)
{
	const u64 rounds = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
	const bool deflates = g_strv_contains((const char *const *)argv, "deflated");
	const bool by_cpu = g_strv_contains((const char *const *)argv, "by-cpu");

	is_compact = g_strv_contains((const char *const *)argv, "compact");
	out = g_byte_array_new();
	for (u32 column = 0; column < NR_COLUMNS; column++)
		columns[column] = g_byte_array_new();
	for (u64 i = 0; i < rounds * CPUS; i++) {
		if (by_cpu)
			add_bundle(i % rounds, i / rounds, true);
		else
			add_bundle(i / CPUS, i % CPUS, i % CPUS == 0);
		if (out->len >= DEFLATE_BYTES || i + 1 == rounds * CPUS)
			flush(deflates);
	}
	return !rounds || fflush(stdout) != 0;
}
