/* SPDX-License-Identifier: GPL-2.0 */
/* The models of one machine, of which a hybrid has several: an array from cpu_models_new(). */
#ifndef PWR_MODEL_MODEL_SET_H
#define PWR_MODEL_MODEL_SET_H

#include "model/formula_values.h"

#define CHUNK_FORMULAS CHUNK_TYPE('f', 'o', 'r', 'm')

/* A model, then those of its CPU's other cores. NULL with *error set. */
GPtrArray *cpu_models_named(const char *name, GError **error);
/* One for each type that has one; nr_types may be 0. *why is set if some type has none. */
GPtrArray *cpu_models_for_cores(const struct core_type *types, u32 nr_types, GError **why);

/* Which of them is for one of the header's types of core, or NULL. */
const struct cpu_model *cpu_models_pick(const GPtrArray *models, const struct trace_header *header,
					const struct core_type *type);
/* Whether it is meant for this type of core, or is extended by the model that is. */
bool cpu_model_suits(const struct cpu_model *model, const struct core_type *type);

/* The PMU of one type of Intel core that an event's name gives, such as cpu_atom; or NULL. */
const char *hybrid_pmu_in(const char *event);
/* Those that the counts' names give, cpu_core first. */
GPtrArray *hybrid_pmus_of(const struct event_count *counts, size_t nr_counts);
/*
 * Those of the counts that a model for this PMU may use. with_bare keeps the CPU's events that
 * name no PMU.
 */
GArray *counts_of_pmu(const struct event_count *counts, size_t nr_counts, const char *pmu,
		      bool with_bare);

/* A result carries its models' text, so that it opens without the files. */
void cpu_models_write(const GPtrArray *models, struct writer *writer);
/* Empty if the result has none; NULL with *error set. */
GPtrArray *cpu_models_read(const struct result *result, GError **error);

#endif
