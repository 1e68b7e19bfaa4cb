/* SPDX-License-Identifier: GPL-2.0 */
/* Reads CPU models from formula files and results. docs/reference/formulas.md gives the syntax. */
#ifndef PWR_MODEL_FORMULA_FILE_H
#define PWR_MODEL_FORMULA_FILE_H

#include "model/cpu_model.h"
#include "trace/readings/counts.h"

#define CHUNK_FORMULAS CHUNK_TYPE('f', 'o', 'r', 'm')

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

/* By name from the formula directories, or by path. */
struct cpu_model *cpu_model_load(const char *name, GError **error);
/* Every model in those directories, the user's first. Faulty files are noted in problems. */
GPtrArray *cpu_models_load_all(GPtrArray *problems);
/* The first for this CPU. The error says which file to write. */
struct cpu_model *cpu_model_for_cpu(const char *cpu_id, GError **error);

/* A result carries its model's text, so that it opens without the files. */
void cpu_model_write(const struct cpu_model *model, struct writer *writer);
/* *model stays NULL if the result has none. */
bool cpu_model_read(const struct result *result, struct cpu_model **model, GError **error);

#endif
