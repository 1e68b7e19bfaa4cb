// SPDX-License-Identifier: GPL-2.0
#include "model/topdown_names.h"

#define INTEL_PREFIX "tma_"
#define SMT_SUFFIX "_smt"

/* A parent, then its children. Other names for one metric follow it, each after a '='. */
static const char *const families[][2] = {
	{ NULL, "frontend_bound bad_speculation backend_bound retiring smt_contention" },
	{ "frontend_bound",
	  "fetch_latency=ifetch_latency=frontend_latency=frontend_bound_latency=frontend_bound_by_latency "
	  "fetch_bandwidth=ifetch_bandwidth=frontend_bandwidth=frontend_bound_bandwidth=frontend_bound_by_bandwidth" },
	{ "fetch_latency",
	  "icache_misses itlb_misses branch_resteers ms_switches lcp dsb_switches" },
	{ "branch_resteers", "mispredicts_resteers clears_resteers unknown_branches" },
	{ "fetch_bandwidth", "mite dsb lsd" },
	{ "bad_speculation",
	  "branch_mispredicts=branch_mispredict=bad_speculation_mispredicts=bad_speculation_from_mispredicts "
	  "machine_clears=bad_speculation_pipeline_restarts=bad_speculation_from_pipeline_restarts" },
	{ "backend_bound", "memory_bound=backend_bound_memory=backend_bound_by_memory "
			   "core_bound=backend_bound_cpu=backend_bound_by_cpu resource_bound" },
	{ "memory_bound", "l1_bound l2_bound l3_bound dram_bound pmm_bound store_bound" },
	{ "l1_bound", "dtlb_load store_fwd_blk lock_latency split_loads 4k_aliasing fb_full" },
	{ "l3_bound", "contested_accesses data_sharing l3_hit_latency sq_full" },
	{ "dram_bound", "mem_bandwidth mem_latency" },
	{ "store_bound", "store_latency false_sharing split_stores streaming_stores dtlb_store" },
	{ "core_bound", "divider serializing_operation ports_utilization" },
	{ "ports_utilization",
	  "ports_utilized_0 ports_utilized_1 ports_utilized_2 ports_utilized_3m" },
	{ "retiring", "light_operations=retiring_fastpath=retiring_from_fastpath "
		      "heavy_operations=retiring_microcode=retiring_from_microcode" },
	{ "light_operations",
	  "fp_arith int_operations memory_operations fused_instructions non_fused_branches branch_instructions other_light_ops" },
	{ "fp_arith", "x87_use fp_scalar fp_vector" },
	{ "heavy_operations", "few_uops_instructions microcode_sequencer" },
	{ "microcode_sequencer", "assists cisc" },
};

static GPtrArray *in_order;
static GHashTable *by_name;

static void add_metric(const char *spellings, const char *parent)
{
	g_auto(GStrv) names = g_strsplit(spellings, "=", -1);
	struct topdown_metric *metric = g_new(struct topdown_metric, 1);

	metric->name = intern(names[0]);
	metric->parent = parent ? g_hash_table_lookup(by_name, parent) : NULL;
	g_ptr_array_add(in_order, metric);
	for (char **name = names; *name; name++)
		g_hash_table_insert(by_name, (void *)intern(*name), metric);
}

const GPtrArray *topdown_metrics(void)
{
	if (in_order)
		return in_order;
	in_order = g_ptr_array_new();
	by_name = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
		g_auto(GStrv) children = g_strsplit(families[i][1], " ", -1);

		for (char **child = children; *child; child++)
			add_metric(*child, families[i][0]);
	}
	return in_order;
}

const struct topdown_metric *topdown_metric_named(const char *printed)
{
	g_autofree char *name = g_strdelimit(g_ascii_strdown(printed, -1), " ", '_');

	topdown_metrics();
	if (g_str_has_suffix(name, SMT_SUFFIX))
		name[strlen(name) - strlen(SMT_SUFFIX)] = '\0';
	return g_hash_table_lookup(
		by_name, name + (g_str_has_prefix(name, INTEL_PREFIX) ? strlen(INTEL_PREFIX) : 0));
}
