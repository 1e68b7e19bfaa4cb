// SPDX-License-Identifier: GPL-2.0
/* The energy's metrics, and its part of the summary. */
#include "report/summary.h"

#include "base/text.h"
#include "report/energy/total.h"
#include "report/energy/view.h"
#include "report/formats/format.h"

#define SUMMARY_CONSUMERS 4

static double command_joules(const struct analysis *analysis)
{
	const GPtrArray *accounts = energy_accounts(analysis);
	double joules = 0;

	for (guint i = 0; i < accounts->len; i++) {
		const struct account *account = accounts->pdata[i];

		if (account->thread && account->thread->in_command)
			joules += energy_charged_in_total(analysis, account);
	}
	return joules;
}

/* A model works from the CPUs' events, so loss touches it. A meter is read apart from them. */
static const char *why_model_unsure(const struct analysis *analysis)
{
	return energy_total(analysis).is_modelled ? metric_unsure_after_loss(analysis) : NULL;
}

static const char *why_part_unsure(const struct analysis *analysis)
{
	return energy_total(analysis).has_gaps ? "the meter's readings have gaps" :
						 why_model_unsure(analysis);
}

static const char *why_split_unsure(const struct analysis *analysis)
{
	return metric_unsure_after_loss(analysis) ?: why_part_unsure(analysis);
}

static char *describe_platform(const struct analysis *analysis)
{
	return g_strdup_printf("measured (%s)", wider_power(analysis, METER_PLATFORM).names ?: "");
}

static const struct metric energy_metrics[] = {
	{ "joules", NATURE_AMOUNT, "Energy used; overlapping domains are never added", "energy",
	  "joules", .why_unsure = why_model_unsure, .origin = energy_describe_total },
	{ "watts", NATURE_RATE, "The mean power", "energy", "watts", .why_unsure = why_part_unsure,
	  .origin = energy_describe_total },
	{ "command_joules", NATURE_AMOUNT, "The energy that the model charges to the command",
	  "energy", "joules", .why_unsure = why_split_unsure, .origin = energy_describe_total },
	{ "platform_watts", NATURE_RATE, "The mean power by psys or the ACPI power meter", "energy",
	  "watts", .origin = describe_platform },
	{ "battery_watts", NATURE_RATE, "The mean power drawn from the batteries", "energy",
	  "watts" },
};
DEFINE_METRICS(energy_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const struct energy_total total = energy_total(analysis);
	g_autofree char *basis = total.is_known ? energy_describe_total(analysis) : NULL;
	g_autofree char *partial = g_strconcat("a lower bound, with gaps: ", basis, NULL);

	notes_append(summary->notes, own->notes);
	if (!total.is_known) {
		summary_add(summary, "joules", (struct cell){ 0 }, energy_why_unknown(analysis));
		summary_add(summary, "watts", (struct cell){ 0 }, energy_why_unknown(analysis));
		return;
	}
	summary_add(summary, "joules", cell_at_least(total.has_gaps, cell_real(total.joules)),
		    total.has_gaps ? partial : basis);
	if (analysis->duration_ns)
		summary_add(summary, "watts", cell_real(total.watts), basis);
	else
		summary_add(summary, "watts", (struct cell){ 0 }, "the duration is not known");
	for (size_t i = 0; i < G_N_ELEMENTS(wider_kinds); i++) {
		const struct wider_power power = wider_power(analysis, wider_kinds[i].kind);
		g_autofree char *origin = g_strdup_printf("measured (%s)", power.names ?: "");

		if (power.names)
			summary_add(summary, wider_kinds[i].metric, cell_real(power.watts), origin);
	}
	if (result_property(analysis->result, "command"))
		summary_add(summary, "command_joules", cell_real(command_joules(analysis)),
			    "modelled: the command and its descendants, without the idle floor");
}

static void add_headline(struct analysis *analysis, const struct table *summary, GString *line)
{
	const struct energy_total total = energy_total(analysis);
	g_autofree char *basis = total.is_known ? energy_describe_total(analysis) : NULL;
	g_autofree char *joules = text_real(total.joules), *watts = text_real(total.watts);

	if (!total.is_known)
		return;
	g_string_append_printf(line, ", %s%s J", total.has_gaps ? "at least " : "", joules);
	if (analysis->duration_ns)
		g_string_append_printf(line, " at %s W", watts);
	g_string_append_printf(line, " %s", basis);
	for (size_t i = 0; i < G_N_ELEMENTS(wider_kinds); i++) {
		const struct wider_power power = wider_power(analysis, wider_kinds[i].kind);
		g_autofree char *wider_watts = text_real(power.watts);

		if (power.names && !power.is_counted)
			g_string_append_printf(line, ", %s W at %s", wider_watts, power.names);
	}
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *command = text_real(command_joules(analysis));

	/* The first row is the total. */
	for (guint i = 1; i < MIN(own->rows->len, SUMMARY_CONSUMERS + 1); i++) {
		const struct cell *row = table_row(own, i);
		g_autofree char *joules = text_real(row[ENERGY_JOULES].real);
		g_autofree char *consumer = format_cell(&own->columns[ENERGY_CONSUMER],
							&row[ENERGY_CONSUMER]);

		if (row[ENERGY_PERCENT].real >= 0.5)
			g_string_append_printf(line, "%s%s %s J (%.0f%%)", line->len ? ", " : "",
					       consumer, joules, row[ENERGY_PERCENT].real);
	}
	if (!line->len || energy_total(analysis).is_unsplit)
		return;
	summary_heading(analysis, out, "Energy (the split is modelled)", "energy");
	format_paragraph(out, "", "%s", line->str);
	if (result_property(analysis->result, "command"))
		fprintf(out, "The command and its descendants cost %s J, beside the idle floor.\n",
			command);
}

static const struct summary_part energy_part = {
	.order = 50,
	.view = &energy_view,
	.group_by = "consumer,kind",
	.add_metrics = add_metrics,
	.add_headline = add_headline,
	.print = print,
};
DEFINE_SUMMARY_PART(energy_part);
