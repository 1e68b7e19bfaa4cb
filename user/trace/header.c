// SPDX-License-Identifier: GPL-2.0
#include "trace/header.h"

#include "base/sysfs.h"

void trace_header_init(struct trace_header *header, u32 nr_cpus)
{
	*header = (struct trace_header){
		.arch = intern(""),
		.kernel_release = intern(""),
		.nr_cpus = nr_cpus,
		.cpus = g_new0(struct cpu_info, nr_cpus),
	};
	for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
		header->cpus[cpu].core = -1;
		header->cpus[cpu].package = -1;
	}
}

void trace_header_clear(struct trace_header *header)
{
	g_clear_pointer(&header->cpus, g_free);
	header->nr_cpus = 0;
}

static void encode_cpu(const struct cpu_info *cpu, GByteArray *out)
{
	g_autoptr(GByteArray) entry = g_byte_array_new();

	put_uint(out, cpu->present);
	put_uint(out, cpu->online);
	put_int(out, cpu->core);
	put_int(out, cpu->package);
	put_uint(out, cpu->nr_states);
	for (u32 i = 0; i < cpu->nr_states; i++) {
		const struct idle_state_info *state = &cpu->states[i];

		put_string(entry, state->name);
		put_uint(entry, state->exit_latency_ns);
		put_uint(entry, state->target_residency_ns);
		put_uint(entry, state->polling);
		put_uint(entry, state->disabled);
		put_uint(entry, state->lacks);
		put_entry(out, entry);
	}
	put_uint(out, cpu->start);
	put_uint(out, cpu->core_type);
}

static const char *get_optional_string(struct cursor *in)
{
	const char *text = get_string(in);

	return *text ? text : NULL;
}

static bool decode_cpu(struct cpu_info *cpu, struct cursor in)
{
	cpu->present = get_uint(&in);
	cpu->online = get_uint(&in);
	cpu->core = (s32)get_int(&in);
	cpu->package = (s32)get_int(&in);
	cpu->nr_states = get_bounded(&in, MAX_IDLE_STATES);
	for (u32 i = 0; i < cpu->nr_states; i++) {
		struct idle_state_info *state = &cpu->states[i];
		struct cursor entry = get_bytes(&in);

		state->name = get_optional_string(&entry);
		state->exit_latency_ns = get_uint(&entry);
		state->target_residency_ns = get_uint(&entry);
		state->polling = get_uint(&entry);
		state->disabled = get_uint(&entry);
		if (cursor_left(&entry))
			state->lacks = get_bounded(&entry, G_MAXUINT8);
		in.bad |= entry.bad;
	}
	if (cursor_left(&in))
		cpu->start = get_bounded(&in, CPU_START_OVERWRITTEN);
	if (cursor_left(&in))
		cpu->core_type = get_bounded(&in, MAX_CORE_TYPES);
	return !in.bad;
}

static void encode_core_types(const struct trace_header *header, GByteArray *out)
{
	g_autoptr(GByteArray) entry = g_byte_array_new();

	put_uint(out, header->nr_core_types);
	for (u32 i = 0; i < header->nr_core_types; i++) {
		put_string(entry, header->core_types[i].name);
		put_string(entry, header->core_types[i].pmu);
		put_string(entry, header->core_types[i].cpu_id);
		put_string(entry, header->core_types[i].revision);
		put_entry(out, entry);
	}
}

static void decode_core_types(struct trace_header *header, struct cursor *in)
{
	header->nr_core_types = get_bounded(in, MAX_CORE_TYPES);
	for (u32 i = 0; i < header->nr_core_types; i++) {
		struct core_type *type = &header->core_types[i];
		struct cursor entry = get_bytes(in);

		type->name = get_string(&entry);
		type->pmu = get_optional_string(&entry);
		type->cpu_id = get_optional_string(&entry);
		type->revision = get_optional_string(&entry);
		in->bad |= entry.bad;
	}
}

void trace_header_encode(const struct trace_header *header, GByteArray *out)
{
	g_autoptr(GByteArray) entry = g_byte_array_new();

	put_uint(out, header->nr_cpus);
	put_uint(out, header->start_ns);
	put_uint(out, header->has);
	put_uint(out, header->reader_pid);
	put_string(out, header->arch);
	put_string(out, header->kernel_release);
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		encode_cpu(&header->cpus[cpu], entry);
		put_entry(out, entry);
	}
	put_uint(out, header->nr_counters);
	for (u32 i = 0; i < header->nr_counters; i++) {
		put_string(entry, header->counters[i].name);
		put_uint(entry, header->counters[i].source);
		put_uint(entry, header->counters[i].period);
		put_entry(out, entry);
	}
	put_uint(out, header->overwritten);
	put_uint(out, header->has_uncounted_loss);
	put_uint(out, header->has_untimed_suspends);
	encode_core_types(header, out);
}

bool trace_header_decode(struct trace_header *header, struct cursor *in)
{
	trace_header_init(header, get_bounded(in, MAX_CPUS));
	header->start_ns = get_bounded(in, MAX_TIME_NS);
	header->has = get_bounded(in, G_MAXUINT32);
	header->reader_pid = get_bounded(in, G_MAXUINT32);
	header->arch = get_string(in);
	header->kernel_release = get_string(in);
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		if (!decode_cpu(&header->cpus[cpu], get_bytes(in)))
			return false;
	header->nr_counters = get_bounded(in, PWR_MAX_COUNTERS);
	for (u32 i = 0; i < header->nr_counters; i++) {
		struct cursor entry = get_bytes(in);

		header->counters[i].name = get_string(&entry);
		header->counters[i].source = get_bounded(&entry, SAMPLE_CLOCK);
		header->counters[i].period = get_uint(&entry);
		in->bad |= entry.bad;
	}
	/* Older results end here. */
	if (cursor_left(in)) {
		header->overwritten = get_bounded(in, MAX_OVERWRITTEN);
		header->has_uncounted_loss = get_uint(in);
		header->has_untimed_suspends = get_uint(in);
	}
	if (cursor_left(in))
		decode_core_types(header, in);
	return !in->bad;
}

u32 trace_nr_present(const struct trace_header *header)
{
	u32 count = 0;

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		count += header->cpus[cpu].present;
	return count;
}

const struct core_type *trace_core_type(const struct trace_header *header, u32 cpu)
{
	const u32 place = cpu < header->nr_cpus ? header->cpus[cpu].core_type : 0;

	return place && place <= header->nr_core_types ? &header->core_types[place - 1] : NULL;
}

char *trace_cpus_of_type(const struct trace_header *header, const struct core_type *type)
{
	GString *list = g_string_new(NULL);

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		const u32 first = cpu;

		if (trace_core_type(header, cpu) != type)
			continue;
		while (cpu + 1 < header->nr_cpus && trace_core_type(header, cpu + 1) == type)
			cpu++;
		g_string_append_printf(list, "%s%u", list->len ? "," : "", first);
		if (cpu > first)
			g_string_append_printf(list, "-%u", cpu);
	}
	return g_string_free(list, FALSE);
}
