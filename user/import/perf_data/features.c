// SPDX-License-Identifier: GPL-2.0
/* The "features": what perf says of the machine and the recording, at the end or among the records. */
#include "base/sysfs.h"
#include "import/perf_data/recording.h"

#define MAX_FACT_BYTES 2048

static bool read_build_ids(struct recording *recording, struct bytes in)
{
	while (in.left) {
		struct perf_record record = { .type = RECORD_BUILD_ID };

		take_u32(&in);
		record.misc = take_number(&in, sizeof(u16));
		record.body = take_bytes(&in, take_number(&in, sizeof(u16)) -
						      sizeof(struct perf_event_header));
		if (!mappings_read(recording, &record))
			return false;
	}
	return true;
}

static const char *intern_fact(const char *text)
{
	g_autofree char *cut = g_strndup(text, MIN(strlen(text), MAX_FACT_BYTES));

	return intern(cut);
}

static void write_fact(struct recording *recording, const char *key, const char *text)
{
	writer_property(recording->writer, key, "%s", intern_fact(text));
}

static bool read_hostname(struct recording *recording, struct bytes in)
{
	recording->hostname = intern_fact(take_sized_text(&in));
	return !in.bad;
}

static bool read_release(struct recording *recording, struct bytes in)
{
	recording->machine.kernel_release = intern_fact(take_sized_text(&in));
	return !in.bad;
}

static bool read_arch(struct recording *recording, struct bytes in)
{
	recording->machine.arch = intern_fact(take_sized_text(&in));
	return !in.bad;
}

static bool read_version(struct recording *recording, struct bytes in)
{
	write_fact(recording, "perf_version", take_sized_text(&in));
	return !in.bad;
}

static bool read_cpu_model(struct recording *recording, struct bytes in)
{
	write_fact(recording, "cpu_model", take_sized_text(&in));
	return !in.bad;
}

static bool read_nr_cpus(struct recording *recording, struct bytes in)
{
	const u32 available = take_u32(&in), online = take_u32(&in);

	if (in.bad || MAX(available, online) > MAX_CPUS)
		return false;
	recording->nr_cpus = MAX(recording->nr_cpus, MAX(available, online));
	recording->nr_online = MIN(available, online);
	return true;
}

static bool read_command(struct recording *recording, struct bytes in)
{
	static const char *const filters[] = { "--filter", "--exclude-perf", "--cgroup", "-G" };
	g_autoptr(GString) command = g_string_new(NULL);
	bool is_of_perf = true;

	for (u32 count = take_u32(&in); count && !in.bad; count--) {
		const char *word = take_sized_text(&in);

		is_of_perf &= strcmp(word, "--") != 0;
		for (size_t i = 0; is_of_perf && i < G_N_ELEMENTS(filters); i++)
			recording->is_filtered |= g_str_has_prefix(word, filters[i]);
		g_string_append_printf(command, "%s%s", command->len ? " " : "", word);
	}
	write_fact(recording, "perf_command", command->str);
	return !in.bad;
}

/* Two lists of siblings, and since Linux 4.4 the core and the package of each CPU. */
static bool read_topology(struct recording *recording, struct bytes in)
{
	struct trace_header *machine = &recording->machine;

	for (int list = 0; list < 2; list++)
		for (u32 count = take_u32(&in); count && !in.bad; count--)
			take_sized_text(&in);
	if (machine->nr_cpus || in.left < 2 * sizeof(u32) * recording->nr_cpus)
		return !in.bad;
	machine->nr_cpus = recording->nr_cpus;
	machine->cpus = g_renew(struct cpu_info, machine->cpus, machine->nr_cpus);
	for (u32 cpu = 0; cpu < machine->nr_cpus; cpu++) {
		const s32 core = (s32)take_u32(&in), package = (s32)take_u32(&in);

		machine->cpus[cpu] = (struct cpu_info){ .core = MAX(core, -1),
							.package = MAX(package, -1) };
	}
	return !in.bad;
}

static bool read_stat(struct recording *recording, struct bytes in)
{
	recording->is_of_stat = true;
	return true;
}

static bool read_folder(struct recording *recording, struct bytes in)
{
	recording->is_folder = true;
	return true;
}

static bool (*const readers[])(struct recording *recording, struct bytes in) = {
	[1] = tracing_data_read,
	[2] = read_build_ids,
	[3] = read_hostname,
	[4] = read_release,
	[5] = read_version,
	[6] = read_arch,
	[7] = read_nr_cpus,
	[8] = read_cpu_model,
	[11] = read_command,
	[12] = events_read_names,
	[13] = read_topology,
	[19] = read_stat,
	[24] = read_folder,
	[128] = simpleperf_read_files,
	[129] = simpleperf_read_settings,
	[132] = simpleperf_read_encoded_files,
};

bool feature_is_used(u64 feature)
{
	return feature < G_N_ELEMENTS(readers) && readers[feature];
}

void feature_read(struct recording *recording, u64 feature, struct bytes in)
{
	if (feature_is_used(feature) && !readers[feature](recording, in))
		recording->malformed++;
}
