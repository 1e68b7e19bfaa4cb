// SPDX-License-Identifier: GPL-2.0
#include "capture/no_module.h"

#include "libraries.h"

static const struct option_spec source_options[] = {
	{ "source", "no-module", 0, NULL,
	  "capture through tracefs, which costs more and knows less than the module" },
};
DEFINE_OPTIONS(source_options);

#define NO_SAMPLES "only the module takes samples"
#define NO_MARKERS "only the module records markers"

static const struct {
	const char *name;
	const char *why;
} module_options[] = {
	{ "event", NO_SAMPLES " (--count works without it)" },
	{ "sample-interval", NO_SAMPLES },
	{ "stacks", NO_SAMPLES },
	{ "target", NO_SAMPLES },
	{ "atrace", NO_MARKERS },
	{ "atrace-app", NO_MARKERS },
};

#ifdef WITHOUT_LIBTRACEFS
static bool refuse(GError **error)
{
	return fail(error, "there is no --no-module, since " WITHOUT_LIBTRACEFS);
}

const struct stand_in tracefs_stand_in = { .check = refuse };
#endif

bool no_module_check(GError **error)
{
	return tracefs_stand_in.check(error);
}

bool no_module_choose(const struct settings *settings, const struct stand_in **stand_in,
		      GError **error)
{
	if (!settings_get(settings, "no-module"))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(module_options); i++)
		if (settings_get(settings, module_options[i].name))
			return fail(
				error,
				"--%s does not work with --no-module: %s; leave one of them out",
				module_options[i].name, module_options[i].why);
	if (!no_module_check(error))
		return false;
	*stand_in = &tracefs_stand_in;
	return true;
}

void no_module_tidy(GPtrArray *warnings)
{
	if (tracefs_stand_in.tidy)
		tracefs_stand_in.tidy(warnings);
}
