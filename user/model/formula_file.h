/* SPDX-License-Identifier: GPL-2.0 */
/* Reads CPU models from formula files. docs/reference/formulas.md gives the syntax. */
#ifndef PWR_MODEL_FORMULA_FILE_H
#define PWR_MODEL_FORMULA_FILE_H

#include "model/cpu_model.h"
#include "trace/readings/counts.h"

#define MAX_FORMULA_FILE_BYTES (256U << 10)

/* Gives the source of a model that another extends. */
typedef bool (*formula_fetch)(void *context, const char *name, struct formula_source *source,
			      GError **error);

/* Errors start with the file and line. fetch may be NULL if nothing is extended. */
struct cpu_model *cpu_model_parse(const struct formula_source *source, formula_fetch fetch,
				  void *context, GError **error);

/* From now on, a formula directory is searched only if this allows it. */
void formula_files_guard(bool (*may_enter)(const char *directory));
/* From now on, the directories are listed once, and each file is read once. */
void formula_files_keep(void);

/* By path; or by name, from the formula directories or else those that are built in. */
struct cpu_model *cpu_model_load(const char *name, GError **error);
bool cpu_model_is_shipped(const struct cpu_model *model);
/* An empty array that owns its models. */
GPtrArray *cpu_models_new(void);
/* Every model, the user's first. Faulty files are noted in problems. */
GPtrArray *cpu_models_load_all(GPtrArray *problems);
/* The first for this type of core, which may be NULL. The error says which file to write. */
struct cpu_model *cpu_model_for_core(const struct core_type *type, GError **error);

#endif
