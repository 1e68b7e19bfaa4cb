// SPDX-License-Identifier: GPL-2.0
/* Packs records into the sorter, and on their way out adds what only their order can tell. */
#include "import/perfetto/state.h"

/* Beside enum ftrace_type. Its id is the pid, and it is followed by a struct event_sample. */
#define ITEM_SAMPLE 0xff

/* The parts that may follow an item, in this order. A marker's text comes last. */
#define PART_COMM 0x1
#define PART_OTHER_COMM 0x2
#define PART_TIMER 0x4
#define PART_NAME 0x8

#define SOURCE_BITS 10

struct item {
	struct item_head head;
	s64 value;
	u32 tid;
	u32 id;
	u32 type : 8;
	u32 context : 2;
	u32 parts : 4;
	u32 source : SOURCE_BITS; /* tells the sequences apart */
	u16 flags;
	u16 text_size;
};

struct followed_cpu {
	u32 running; /* or EVENT_NO_TASK */
	bool has_switched;
	struct item last;
};

static u8 *pack(u8 *at, u32 is_present, const void *part, size_t size)
{
	return is_present ? mempcpy(at, part, size) : at;
}

static const u8 *unpack(const u8 *at, u32 is_present, void *part, size_t size)
{
	if (!is_present)
		return at;
	memcpy(part, at, size);
	return at + size;
}

void queue_record(struct perfetto *trace, const struct ftrace_record *record, struct bytes text,
		  const struct sequence *sequence)
{
	const u32 parts = (*record->comm ? PART_COMM : 0) |
			  (*record->other_comm ? PART_OTHER_COMM : 0) |
			  (record->timer ? PART_TIMER : 0) | (record->name ? PART_NAME : 0);
	const size_t text_size = record->type == FT_MARKER ? MIN(text.size, PWR_MARKER_MAX - 1) : 0;
	const size_t size = sizeof(struct item) + text_size +
			    (parts & PART_COMM ? PWR_COMM_LEN : 0) +
			    (parts & PART_OTHER_COMM ? PWR_COMM_LEN : 0) +
			    (parts & PART_TIMER ? sizeof(record->timer) : 0) +
			    (parts & PART_NAME ? sizeof(record->name) : 0);
	struct item *item = sorter_add(trace->sorter, record->time_ns, record->cpu, size);
	u8 *at = (u8 *)(item + 1);

	*item = (struct item){
		.head = item->head,
		.value = record->value,
		.tid = record->tid,
		.id = record->id,
		.type = record->type,
		.context = record->context,
		.parts = parts,
		.source = sequence->index,
		.flags = record->flags,
		.text_size = text_size,
	};
	at = pack(at, parts & PART_COMM, record->comm, PWR_COMM_LEN);
	at = pack(at, parts & PART_OTHER_COMM, record->other_comm, PWR_COMM_LEN);
	at = pack(at, parts & PART_TIMER, &record->timer, sizeof(record->timer));
	at = pack(at, parts & PART_NAME, &record->name, sizeof(record->name));
	pack(at, text_size, text.data, text_size);
}

static void unpack_record(const struct item *item, struct ftrace_record *record)
{
	const u8 *at = (const u8 *)(item + 1);

	*record = (struct ftrace_record){
		.time_ns = item->head.time_ns,
		.sequence = record->sequence + 1,
		.cpu = item->head.cpu,
		.tid = item->tid,
		.id = item->id,
		.type = item->type,
		.context = item->context,
		.flags = item->flags,
		.value = item->value,
		.text = record->text,
	};
	at = unpack(at, item->parts & PART_COMM, record->comm, PWR_COMM_LEN);
	at = unpack(at, item->parts & PART_OTHER_COMM, record->other_comm, PWR_COMM_LEN);
	at = unpack(at, item->parts & PART_TIMER, &record->timer, sizeof(record->timer));
	at = unpack(at, item->parts & PART_NAME, &record->name, sizeof(record->name));
	if (item->type == FT_MARKER)
		g_string_append_len(g_string_truncate(record->text, 0), (const char *)at,
				    item->text_size);
}

void queue_gap(struct perfetto *trace, u32 cpu, u64 time_ns, enum gap_kind kind)
{
	struct item *item = sorter_add(trace->sorter, time_ns, cpu, sizeof(*item));

	*item = (struct item){ item->head, .tid = EVENT_NO_TASK, .id = kind, .type = FT_LOST };
	trace->cpus[cpu].nr_overruns += kind == GAP_OVERRUN;
	trace->losses.nr_gaps += kind != GAP_OF_BAD_EVENT;
}

void queue_sample(struct perfetto *trace, const struct event *sample)
{
	struct item *item = sorter_add(trace->sorter, sample->time_ns, sample->cpu,
				       sizeof(*item) + sizeof(sample->sample));

	*item = (struct item){ item->head, sample->value, sample->id, sample->pid, ITEM_SAMPLE };
	memcpy(item + 1, &sample->sample, sizeof(sample->sample));
}

/* Switches give better names than the process tree does, and at the right time. */
static void name_thread(const struct perfetto *trace, u32 tid, char comm[PWR_COMM_LEN])
{
	const char *name = trace->has_switches ? NULL :
						 process_tree_thread_name(trace->processes, tid);

	if (name)
		g_strlcpy(comm, name, PWR_COMM_LEN);
}

static void translate_sample(struct perfetto *trace, const struct item *item)
{
	struct event sample = { .time_ns = item->head.time_ns,
				.cpu = item->head.cpu,
				.type = EV_SAMPLE,
				.id = item->tid,
				.pid = item->id,
				.value = item->value };
	char comm[PWR_COMM_LEN] = "";

	memcpy(&sample.sample, item + 1, sizeof(sample.sample));
	name_thread(trace, item->tid, comm);
	translator_see_sampled_thread(trace->translator, &sample, comm);
	translator_add_sampled(trace->translator, &sample);
}

/* A recording with two ftrace data sources has each event that both asked for twice. */
static bool is_copy(struct followed_cpu *cpu, const struct item *item)
{
	const struct item *last = &cpu->last;

	if (last->head.time_ns == item->head.time_ns && last->source != item->source &&
	    last->type == item->type && last->id == item->id)
		return true;
	cpu->last = *item;
	return false;
}

static void count_gap(struct perfetto *trace, struct ftrace_record *record)
{
	record->value = record->id == GAP_OVERRUN ? (s64)losses_charge_overrun(trace, record->cpu) :
						    record->id == GAP_OF_BAD_EVENT;
	trace->buffers.has_uncounted_loss |= !record->value;
}

/* compact_sched leaves out who was running, since the CPU's last switch has said so. */
static void follow_thread(struct followed_cpu *cpu, struct ftrace_record *record)
{
	if (record->type == FT_LOST) {
		cpu->running = EVENT_NO_TASK;
		cpu->has_switched = false;
		return;
	}
	if (record->tid == EVENT_NO_TASK &&
	    (record->type == FT_SWITCH || record->type == FT_WAKING))
		record->tid = cpu->running;
	cpu->has_switched |= record->type == FT_SWITCH;
	if (record->type == FT_SWITCH)
		cpu->running = record->id;
	else if (!cpu->has_switched && record->tid != EVENT_NO_TASK)
		cpu->running = record->tid;
}

static struct followed_cpu *cpu_of_item(GPtrArray *cpus, const struct item *item)
{
	const u32 id = item->head.cpu;

	if (id >= cpus->len)
		g_ptr_array_set_size(cpus, (gint)id + 1);
	if (!cpus->pdata[id])
		cpus->pdata[id] = g_memdup2(&(struct followed_cpu){ EVENT_NO_TASK },
					    sizeof(struct followed_cpu));
	return cpus->pdata[id];
}

void queue_drain(struct perfetto *trace)
{
	g_autoptr(GPtrArray) cpus = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) text = g_string_new(NULL);
	struct ftrace_record record = { .text = text };
	const struct item *item;

	while ((item = sorter_next(trace->sorter))) {
		struct followed_cpu *cpu = cpu_of_item(cpus, item);

		if (item->type == ITEM_SAMPLE) {
			translate_sample(trace, item);
			continue;
		}
		if (item->type != FT_LOST && is_copy(cpu, item)) {
			trace->omitted[OMITTED_COPY]++;
			trace->nr_events--;
			continue;
		}
		unpack_record(item, &record);
		if (record.type == FT_LOST)
			count_gap(trace, &record);
		if (!trace->has_named_timers &&
		    (record.type == FT_TIMER_CANCEL || record.type == FT_TIMER_DONE))
			record.type = FT_OTHER;
		follow_thread(cpu, &record);
		name_thread(trace, record.tid, record.comm);
		translator_add(trace->translator, &record);
	}
}
