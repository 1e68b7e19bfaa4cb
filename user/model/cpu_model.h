/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU model: the events and metrics that a formula file defines. */
#ifndef PWR_MODEL_CPU_MODEL_H
#define PWR_MODEL_CPU_MODEL_H

#include "model/expression.h"

#define MAX_FORMULA_NAMES 512

/* What formulas may know of the machine. These are the first definitions of every model. */
enum {
	CONSTANT_SMT,
	CONSTANT_CPU_REVISION,
	CONSTANT_SYSTEM_WIDE,
	CONSTANT_SECONDS,
	NR_CONSTANTS
};

/* Strings here are interned; any but a name may be NULL. */
struct setting_line {
	const char *text;
	const char *path;
	u32 line;
};

struct definition {
	enum {
		DEFINES_CONSTANT,
		DEFINES_EVENT,
		DEFINES_TERM,
		DEFINES_METRIC
	} kind;
	u32 index;
	const char *name;
	struct setting_line origin;

	char **spellings; /* of an event */
	struct setting_line fallback; /* of an event or constant: a number, then why */
	double default_value;
	const char *default_reason;

	struct setting_line formula_line; /* of a term or metric */
	struct expression *formula;
	struct setting_line note; /* of a term: what to tell the user unless it is zero */

	/* Only a metric has the rest. */
	struct setting_line parent_line, threshold_line, contribution_line;
	struct setting_line unit, share_of, description, advice, children;
	const struct definition *parent;
	u32 depth;
	double threshold; /* or NAN */
	struct expression *contribution; /* to its parent, where that is not its own value */
};

struct formula_source {
	const char *name;
	const char *path;
	const char *text;
};

typedef struct cpu_model {
	const char *name;
	struct setting_line title, cpu, pmu, other_cores, together_line;
	GArray *sources; /* of struct formula_source: its file, then those that it extends */
	GPtrArray *definitions;
	GPtrArray *in_order; /* the same, each after those that it uses */
	GPtrArray *metrics; /* each followed by its children */
	GPtrArray *together; /* events that the kernel counts only as one group, the leader first */
	GHashTable *by_name; /* in lower case */
	GHashTable
		*by_event; /* event_spelling.event -> GPtrArray of the definitions that have it */
} cpu_model_t;

void cpu_model_free(struct cpu_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cpu_model_t, cpu_model_free)

/* In any letter case; NULL if the model does not define it. */
struct definition *cpu_model_lookup(const struct cpu_model *model, const char *name);
/* The first raw code that it gives for an event of this name, or NULL. */
const char *cpu_model_code_of(const struct cpu_model *model, const char *name);
/* The words of a line that may be unset, for g_strfreev(). */
char **setting_words(const struct setting_line *line);
/* Like fail(), with the file and line in front. */
bool fail_at_line(GError **error, const struct setting_line *where, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

#endif
