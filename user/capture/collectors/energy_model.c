// SPDX-License-Identifier: GPL-2.0
/* Copies the kernel's Energy Model of the CPUs into each result. */
#include "capture/collector.h"
#include "model/power_model.h"

#define DOMAINS "/sys/kernel/debug/energy_model"
#define EM_PERF_DOMAIN_MICROWATTS 0x1

/* A mistake in the user's own model should not cost a whole capture. */
static bool prepare(struct capture_context *context, void **state, GError **error)
{
	const char *path = settings_get(context->settings, "power-model");
	g_autoptr(power_model_t) model = power_model_new();

	return !path || power_model_parse(model, path, error);
}

static void write_domain(struct writer *writer, const char *directory)
{
	g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(struct model_point));
	g_autofree char *flags = sysfs_text("%s/flags", directory);
	g_autofree char *cpus = sysfs_text("%s/cpus", directory);
	g_auto(GStrv) names = NULL;
	struct cpu_mask mask = { 0 };

	/* Other devices than CPUs have models too. */
	if (!cpus || !*cpus || !flags)
		return;
	if (!cpu_mask_parse(&mask, cpus)) {
		writer_note(writer, "%s/cpus makes no sense, so that Energy Model is left out.",
			    directory);
		return;
	}
	if (!(g_ascii_strtoull(flags, NULL, 0) & EM_PERF_DOMAIN_MICROWATTS)) {
		writer_property(writer, "energy_model", "on an abstract scale, not in watts");
		return;
	}
	names = sysfs_list("%s", directory);
	for (char **name = names; *name; name++) {
		s64 khz, microwatts;

		if (!g_str_has_prefix(*name, "ps:"))
			continue;
		khz = sysfs_number(0, "%s/%s/frequency", directory, *name);
		microwatts = sysfs_number(-1, "%s/%s/power", directory, *name);
		if (khz <= 0 || khz > G_MAXUINT32 || microwatts < 0)
			writer_note(
				writer,
				"%s/%s cannot be read or makes no sense, so the Energy Model lacks that frequency.",
				directory, *name);
		else
			g_array_append_vals(
				points, &(struct model_point){ (u32)khz, (double)microwatts / 1e6 },
				1);
	}
	if (points->len)
		power_model_write(writer, cpus, (const void *)points->data, points->len);
}

static void describe(void *state, struct capture_context *context, struct writer *writer)
{
	g_auto(GStrv) names = sysfs_list(DOMAINS);

	for (char **name = names; *name; name++) {
		g_autofree char *directory = g_strconcat(DOMAINS "/", *name, NULL);

		write_domain(writer, directory);
	}
}

static const struct collector energy_model_collector = {
	.prepare = prepare,
	.describe = describe,
	.release = g_free,
};
DEFINE_COLLECTOR(energy_model_collector);
