/* SPDX-License-Identifier: GPL-2.0 */
/* A model's metrics, worked out from counts. */
#ifndef PWR_MODEL_FORMULA_VALUES_H
#define PWR_MODEL_FORMULA_VALUES_H

#include "model/formula_file.h"

/* Properties of a result that give the constants. */
#define PROPERTY_CPU_ID "cpu_id"
#define PROPERTY_SMT "smt"
#define PROPERTY_CPU_REVISION "cpu_revision"
#define PROPERTY_MODEL "topdown_model"
#define PROPERTY_COUNTED "counted"
#define COUNTED_SYSTEM_WIDE "system wide"

/* "r1p2" is 0x12. NAN for anything else, NULL included. */
double cpu_revision_number(const char *text);

struct formula_input {
	const struct event_count *counts; /* one for each copy of an event, in their order */
	size_t nr_counts;
	double constants[NR_CONSTANTS]; /* NAN where unknown */
	GPtrArray *notes; /* for defaults and events left out; NULL also skips the texts below */
};

struct metric_value {
	const struct definition *metric;
	double value; /* a percentage, unless the metric has a unit; NAN if it cannot be had */
	double contribution; /* to its parent, likewise */
	double share; /* of the time that the least counted of its events ran, from 0 to 1 */
	bool has_events; /* it uses some, and none of its inputs is lacking */
	bool flagged;
	char *formula; /* in names, then in values */
	char *reason; /* why there is no value */
};

/* A struct metric_value for each of the model's metrics, in their order. */
GArray *cpu_model_evaluate(const struct cpu_model *model, const struct formula_input *input);

/* Those of the available events that the metrics use, in the order of first use. */
GPtrArray *cpu_model_needs(const struct cpu_model *model, const double *constants,
			   const GPtrArray *available);

/* What the input has of a model's events. */
struct model_fit {
	u32 nr_named; /* by name, and not as a raw code */
	u32 nr_events;
	double slots_check; /* the term of that name, which is near 1 at the right width; or NAN */
};

struct model_fit cpu_model_fit(const struct cpu_model *model, const struct formula_input *input);

/* What follows is shared by the files that implement this. */
struct name_set {
	u64 bits[MAX_FORMULA_NAMES / 64];
};

struct evaluated {
	double number; /* or NAN */
	struct name_set inputs; /* the events and constants that it rests on */
	const struct expression *zero_divisor;
};

struct evaluator {
	const struct cpu_model *model;
	const double *constants;
	const struct event_count **counts; /* by definition; NULL for an absent event */
	struct evaluated *values; /* by definition */
};

static inline bool name_set_has(const struct name_set *set, u32 index)
{
	return set->bits[index / 64] >> (index % 64) & 1;
}

/* Works out the values from the counts and constants. */
void evaluator_fill(struct evaluator *evaluator);
/* Adds what it uses to *value, and returns the number. */
double evaluator_evaluate(const struct evaluator *evaluator, const struct expression *formula,
			  struct evaluated *value);
/* Whether an event or constant has a value of its own, not a default. */
bool evaluator_knows(const struct evaluator *evaluator, u32 index);
/* With its terms written out, and only the branches taken; to be freed. */
char *evaluator_text(const struct evaluator *evaluator, const struct expression *formula,
		     bool in_values);

#endif
