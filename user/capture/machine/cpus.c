// SPDX-License-Identifier: GPL-2.0
#include "capture/machine/cpus.h"

#include "base/sysfs.h"
#include "capture/machine/core_types.h"

#define CPU "%s" SYSFS_CPUS "/cpu%u/"
#define STATE CPU "cpuidle/state%u/"
#define RESUME_LIMIT "power/pm_qos_resume_latency_us"
#define MAX_STATE_US 60000000

static u32 find_folders(const char *root, struct cpu_mask *mask)
{
	g_auto(GStrv) names = sysfs_list("%s" SYSFS_CPUS, root);
	u32 count = MAX_CPUS;

	memset(mask, 0, sizeof(*mask));
	for (char **name = names; *name; name++)
		if (g_str_has_prefix(*name, "cpu"))
			cpu_mask_parse(mask, *name + strlen("cpu"));
	while (count && !cpu_mask_has(mask, count - 1))
		count--;
	return count;
}

u32 cpus_count_folders(const char *root)
{
	struct cpu_mask folders;

	return find_folders(root, &folders);
}

/* False unless the list names one of the header's CPUs. */
static bool read_list(const char *root, const char *name, const struct trace_header *header,
		      struct cpu_mask *mask)
{
	g_autofree char *list = sysfs_text("%s" SYSFS_CPUS "/%s", root, name);
	u32 cpu = 0;

	memset(mask, 0, sizeof(*mask));
	if (!list || !cpu_mask_parse(mask, list))
		return false;
	while (cpu < header->nr_cpus && !cpu_mask_has(mask, cpu))
		cpu++;
	return cpu < header->nr_cpus;
}

/* Each CPU's own folder stands in for the lists. Without sysfs, every possible CPU is there. */
static void read_presence(const char *root, struct trace_header *header)
{
	struct cpu_mask present, online;
	const bool has_online = read_list(root, "online", header, &online);

	if (!read_list(root, "present", header, &present) && !find_folders(root, &present))
		memset(&present, 0xff, sizeof(present));
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		struct cpu_info *info = &header->cpus[cpu];

		info->online = has_online ? cpu_mask_has(&online, cpu) :
					    cpu_mask_has(&present, cpu) &&
						    sysfs_number(1, CPU "online", root, cpu) != 0;
		info->present = info->online || cpu_mask_has(&present, cpu);
	}
}

static u64 checked(s64 value, s64 most, struct idle_state_info *state, u8 lack)
{
	if (value >= 0 && value <= most)
		return value;
	state->lacks |= lack;
	return 0;
}

static bool has_state_folder(const char *root, u32 cpu, u32 index)
{
	g_auto(GStrv) files = sysfs_list(STATE, root, cpu, index);

	return *files;
}

static bool read_state(const char *root, u32 cpu, u32 index, struct idle_state_info *state)
{
	g_autofree char *name = sysfs_text(STATE "name", root, cpu, index);

	if (!name && !has_state_folder(root, cpu, index))
		return false;
	if (!name || !*name) {
		g_free(name);
		name = g_strdup_printf("state%u", index);
		state->lacks |= STATE_LACKS_NAME;
	}
	state->name = intern(name);
	state->polling = !g_ascii_strcasecmp(name, "POLL");
	state->exit_latency_ns = checked(sysfs_number(-1, STATE "latency", root, cpu, index),
					 MAX_STATE_US, state, STATE_LACKS_LATENCY) *
				 NSEC_PER_USEC;
	state->target_residency_ns = checked(sysfs_number(-1, STATE "residency", root, cpu, index),
					     MAX_STATE_US, state, STATE_LACKS_RESIDENCY) *
				     NSEC_PER_USEC;
	state->disabled = checked(sysfs_number(-1, STATE "disable", root, cpu, index), 1, state,
				  STATE_LACKS_DISABLE);
	return true;
}

static s32 read_id(const char *root, u32 cpu, const char *name)
{
	const s64 id = sysfs_number(-1, CPU "topology/%s", root, cpu, name);

	return id >= 0 && id <= G_MAXINT32 ? (s32)id : -1;
}

/* True if a CPU has gained its topology, which it has only while it is online. */
static bool read_details(const char *root, struct trace_header *header)
{
	bool has_more = false;

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		struct cpu_info *info = &header->cpus[cpu];

		if (info->present && info->core < 0) {
			info->core = read_id(root, cpu, "core_id");
			info->package = read_id(root, cpu, "physical_package_id");
			has_more |= info->core >= 0;
		}
		while (info->present && info->nr_states < MAX_IDLE_STATES &&
		       read_state(root, cpu, info->nr_states, &info->states[info->nr_states]))
			info->nr_states++;
	}
	return has_more;
}

void cpus_read(const char *root, struct trace_header *header)
{
	read_presence(root, header);
	read_details(root, header);
	core_types_find(root, header);
}

void cpus_complete(const char *root, struct trace_header *header)
{
	if (read_details(root, header))
		core_types_find(root, header);
}

/* In this file 0 means no limit, and n/a a limit of 0. */
enum resume_limit cpus_resume_limit(const char *root, u32 cpu, s32 *limit_us)
{
	g_autofree char *text = sysfs_text(CPU RESUME_LIMIT, root, cpu);
	guint64 value = 0;

	if (!text || !strcmp(text, "0"))
		return RESUME_UNLIMITED;
	if (strcmp(text, "n/a") != 0 &&
	    !g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT32, &value, NULL))
		return RESUME_NONSENSE;
	*limit_us = (s32)value;
	return RESUME_LIMITED;
}

/* The files of one kind that cannot be used. */
struct gap {
	u32 count;
	u32 first_cpu;
	u32 first_state;
};

static void count_gap(struct gap *gap, bool is_one, u32 cpu, u32 state)
{
	if (is_one && !gap->count++)
		*gap = (struct gap){ 1, cpu, state };
}

static void note_gap(GPtrArray *notes, const struct gap *gap, const char *file, const char *cost)
{
	g_autofree char *more = g_strdup_printf(", like %u more of its kind", gap->count - 1);

	if (gap->count)
		note(notes, SYSFS_CPUS "/cpu%u/%s cannot be read or makes no sense%s, so %s.",
		     gap->first_cpu, file, gap->count > 1 ? more : "", cost);
}

static void note_state_gaps(const struct trace_header *header, GPtrArray *notes)
{
	static const struct {
		u8 lack;
		const char *file;
		const char *cost;
	} kinds[] = {
		{ STATE_LACKS_NAME, "name", "the state goes by its number" },
		{ STATE_LACKS_LATENCY, "latency", "no latency limit is known to forbid the state" },
		{ STATE_LACKS_RESIDENCY, "residency", "no sleep in the state counts as too short" },
		{ STATE_LACKS_DISABLE, "disable", "the state counts as enabled" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		g_autofree char *file = NULL;
		struct gap gap = { 0 };

		for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
			for (u32 state = 0; state < header->cpus[cpu].nr_states; state++)
				count_gap(&gap,
					  header->cpus[cpu].states[state].lacks & kinds[i].lack,
					  cpu, state);
		file = g_strdup_printf("cpuidle/state%u/%s", gap.first_state, kinds[i].file);
		note_gap(notes, &gap, file, kinds[i].cost);
	}
}

void cpus_note_gaps(const char *root, const struct trace_header *header, GPtrArray *notes)
{
	static const char *const lists[] = { "present", "online" };
	struct gap cores = { 0 }, packages = { 0 }, types = { 0 }, limits = { 0 };
	struct cpu_mask mask;
	s32 limit_us;

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		if (!read_list(root, lists[i], header, &mask))
			note(notes,
			     SYSFS_CPUS
			     "/%s cannot be read or makes no sense, so that list is inferred from the CPUs' folders.",
			     lists[i]);
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		const struct cpu_info *info = &header->cpus[cpu];

		count_gap(&cores, info->online && info->core < 0, cpu, 0);
		count_gap(&packages, info->online && info->package < 0, cpu, 0);
		count_gap(&types, info->online && !info->core_type, cpu, 0);
		count_gap(&limits,
			  info->online &&
				  cpus_resume_limit(root, cpu, &limit_us) == RESUME_NONSENSE,
			  cpu, 0);
	}
	note_gap(notes, &limits, RESUME_LIMIT, "the CPU counts as having no limit of its own");
	note_gap(notes, &cores, "topology/core_id", "the CPU's core is not known");
	note_gap(notes, &packages, "topology/physical_package_id",
		 "the CPU's package is not known");
	if (types.count && header->nr_core_types)
		note(notes,
		     "The core type of %u CPU%s is not known: neither a PMU's list of CPUs nor /proc/cpuinfo gives that of CPU %u.",
		     types.count, types.count > 1 ? "s" : "", types.first_cpu);
	note_state_gaps(header, notes);
}

static u32 count_places(const struct trace_header *header, bool by_core)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autofree u64 *places = g_new(u64, header->nr_cpus);

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		const struct cpu_info *info = &header->cpus[cpu];

		places[cpu] = (u64)(u32)info->package << 32 | (by_core ? (u32)info->core : 0);
		if (info->package >= 0 && (!by_core || info->core >= 0))
			g_hash_table_add(seen, &places[cpu]);
	}
	return g_hash_table_size(seen);
}

u32 cpus_nr_packages(const struct trace_header *header)
{
	return count_places(header, false);
}

u32 cpus_nr_cores(const struct trace_header *header)
{
	return count_places(header, true);
}

const struct cpu_info *cpus_first_with_states(const struct trace_header *header,
					      const struct core_type *type)
{
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		if (header->cpus[cpu].nr_states && (!type || trace_core_type(header, cpu) == type))
			return &header->cpus[cpu];
	return NULL;
}

static bool have_same_states(const struct cpu_info *a, const struct cpu_info *b)
{
	for (u32 i = 0; i < MAX_IDLE_STATES; i++)
		if (a->states[i].name != b->states[i].name ||
		    a->states[i].exit_latency_ns != b->states[i].exit_latency_ns ||
		    a->states[i].target_residency_ns != b->states[i].target_residency_ns)
			return false;
	return true;
}

bool cpus_states_differ_by_type(const struct trace_header *header)
{
	const struct cpu_info *first = cpus_first_with_states(header, NULL);

	for (u32 i = 0; trace_is_hybrid(header) && i < header->nr_core_types; i++) {
		const struct cpu_info *cpu = cpus_first_with_states(header, &header->core_types[i]);

		if (cpu && !have_same_states(cpu, first))
			return true;
	}
	return false;
}
