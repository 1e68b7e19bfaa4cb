// SPDX-License-Identifier: GPL-2.0
#include "capture/machine/core_types.h"

#include "base/sysfs.h"
#include "capture/machine/cpuinfo.h"

#define PMUS "/sys/bus/event_source/devices"

/* The PMU of some of the CPUs. */
struct core_pmu {
	const char *name;
	struct cpu_mask cpus; /* empty if its list makes no sense */
};

/* Arm's own designs, by the part numbers in the kernel's asm/cputype.h. */
static const char *const arm_names[][2] = {
	{ "0x41-0xd03", "cortex-a53" },	  { "0x41-0xd04", "cortex-a35" },
	{ "0x41-0xd05", "cortex-a55" },	  { "0x41-0xd07", "cortex-a57" },
	{ "0x41-0xd08", "cortex-a72" },	  { "0x41-0xd09", "cortex-a73" },
	{ "0x41-0xd0a", "cortex-a75" },	  { "0x41-0xd0b", "cortex-a76" },
	{ "0x41-0xd0c", "neoverse-n1" },  { "0x41-0xd0d", "cortex-a77" },
	{ "0x41-0xd40", "neoverse-v1" },  { "0x41-0xd41", "cortex-a78" },
	{ "0x41-0xd42", "cortex-a78ae" }, { "0x41-0xd44", "cortex-x1" },
	{ "0x41-0xd46", "cortex-a510" },  { "0x41-0xd47", "cortex-a710" },
	{ "0x41-0xd48", "cortex-x2" },	  { "0x41-0xd49", "neoverse-n2" },
	{ "0x41-0xd4b", "cortex-a78c" },  { "0x41-0xd4c", "cortex-x1c" },
	{ "0x41-0xd4d", "cortex-a715" },  { "0x41-0xd4e", "cortex-x3" },
	{ "0x41-0xd4f", "neoverse-v2" },  { "0x41-0xd80", "cortex-a520" },
	{ "0x41-0xd81", "cortex-a720" },  { "0x41-0xd82", "cortex-x4" },
	{ "0x41-0xd84", "neoverse-v3" },  { "0x41-0xd85", "cortex-x925" },
	{ "0x41-0xd87", "cortex-a725" },  { "0x41-0xd8e", "neoverse-n3" },
};

static void add_pmus_in(GArray *pmus, const char *root, const char *folder)
{
	g_auto(GStrv) names = sysfs_list("%s%s", root, folder);

	for (char **name = names; *name; name++) {
		g_autofree char *list = sysfs_text("%s%s/%s/cpus", root, folder, *name);
		struct core_pmu pmu = { .name = intern(*name) };

		if (!list)
			continue;
		if (!cpu_mask_parse(&pmu.cpus, list))
			memset(&pmu.cpus, 0, sizeof(pmu.cpus));
		g_array_append_val(pmus, pmu);
	}
}

/* Only a PMU of cores has the file cpus; others have cpumask. The bus links to /sys/devices. */
static GArray *find_pmus(const char *root)
{
	GArray *pmus = g_array_new(FALSE, FALSE, sizeof(struct core_pmu));

	add_pmus_in(pmus, root, PMUS);
	if (!pmus->len)
		add_pmus_in(pmus, root, "/sys/devices");
	return pmus;
}

static const char *pmu_of(const GArray *pmus, u32 cpu)
{
	for (guint i = 0; i < pmus->len; i++)
		if (cpu_mask_has(&g_array_index(pmus, struct core_pmu, i).cpus, cpu))
			return g_array_index(pmus, struct core_pmu, i).name;
	return NULL;
}

static u32 number_in(GHashTable *entry, const char *field)
{
	const char *text = g_hash_table_lookup(entry, field);

	return text ? g_ascii_strtoull(text, NULL, 0) : 0;
}

static void identify(struct core_type *type, GHashTable *entry)
{
	const char *vendor = g_hash_table_lookup(entry, "vendor_id");
	g_autofree char *id = NULL, *revision = NULL;

	if (vendor) {
		id = g_strdup_printf("%s-%u-%X-%X", vendor, number_in(entry, "cpu family"),
				     number_in(entry, "model"), number_in(entry, "stepping"));
	} else if (g_hash_table_contains(entry, "CPU part")) {
		id = g_strdup_printf("0x%02x-0x%03x", number_in(entry, "CPU implementer"),
				     number_in(entry, "CPU part"));
		revision = g_strdup_printf("r%up%u", number_in(entry, "CPU variant"),
					   number_in(entry, "CPU revision"));
	}
	type->cpu_id = intern(id);
	type->revision = intern(revision);
}

/* By CPU. Arm has an entry for each that is online; elsewhere the first stands for all. */
static GHashTable **index_entries(const GPtrArray *entries, u32 nr_cpus)
{
	GHashTable **by_cpu = g_new0(GHashTable *, nr_cpus);

	for (guint i = 0; i < entries->len; i++) {
		GHashTable *entry = entries->pdata[i];
		const u32 own = number_in(entry, "processor");

		if (g_hash_table_contains(entry, "CPU part") && own < nr_cpus)
			by_cpu[own] = entry;
		for (u32 cpu = 0; g_hash_table_contains(entry, "vendor_id") && cpu < nr_cpus; cpu++)
			by_cpu[cpu] = entry;
	}
	return by_cpu;
}

/* One PMU may serve several of Arm's designs, so there the design gives the name. */
static const char *name_of(const struct core_type *type)
{
	for (size_t i = 0; i < G_N_ELEMENTS(arm_names); i++)
		if (!g_strcmp0(type->cpu_id, arm_names[i][0]))
			return intern(arm_names[i][1]);
	return type->revision ? type->cpu_id : type->pmu ?: intern("cpu");
}

/* The value for cpu_info.core_type. */
static u8 place_of(struct trace_header *header, struct core_type type)
{
	g_autofree char *longer = NULL;

	type.name = name_of(&type);
	for (u32 i = 0; i < header->nr_core_types; i++) {
		const struct core_type *known = &header->core_types[i];

		if (known->cpu_id == type.cpu_id && (known->pmu == type.pmu || !type.pmu))
			return i + 1;
		if (known->name == type.name && !longer)
			longer = g_strdup_printf("%s-%u", type.name, header->nr_core_types);
	}
	if (header->nr_core_types == MAX_CORE_TYPES)
		return 0;
	type.name = intern(longer ?: type.name);
	header->core_types[header->nr_core_types++] = type;
	return header->nr_core_types;
}

static bool awaits_type(const struct cpu_info *cpu)
{
	return (cpu->online || cpu->core >= 0) && !cpu->core_type;
}

void core_types_find(const char *root, struct trace_header *header)
{
	g_autofree char *sole_pmu = NULL;
	g_autofree GHashTable **entry_of = NULL;
	g_autoptr(GPtrArray) entries = NULL;
	g_autoptr(GArray) pmus = NULL;
	u32 cpu = 0;

	while (cpu < header->nr_cpus && !awaits_type(&header->cpus[cpu]))
		cpu++;
	if (cpu == header->nr_cpus)
		return;
	pmus = find_pmus(root);
	sole_pmu = sysfs_text("%s" PMUS "/cpu/type", root);
	entries = cpuinfo_read(root);
	entry_of = index_entries(entries, header->nr_cpus);
	for (; cpu < header->nr_cpus; cpu++) {
		struct core_type type = { .pmu = sole_pmu ? intern("cpu") : pmu_of(pmus, cpu) };

		if (!awaits_type(&header->cpus[cpu]))
			continue;
		if (entry_of[cpu])
			identify(&type, entry_of[cpu]);
		/* Where PMUs tell the types apart, a CPU that none lists is of no known type. */
		if (type.pmu || type.revision || (type.cpu_id && !pmus->len))
			header->cpus[cpu].core_type = place_of(header, type);
	}
}
