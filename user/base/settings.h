/* SPDX-License-Identifier: GPL-2.0 */
/* Options are declared beside the code that reads them; the command line fills in the settings. */
#ifndef PWR_BASE_SETTINGS_H
#define PWR_BASE_SETTINGS_H

#include "base/base.h"
#include "base/registry.h"

/* An option belongs to a group, and a command names the groups that it takes. */
struct option_spec {
	const char *group; /* "capture", "filter", "analysis", "output", or a command's name */
	const char *name;
	char letter; /* or 0 */
	const char *value; /* its name in the help; NULL for a switch */
	const char *help;
};

struct option_list {
	const struct option_spec *specs;
	size_t count;
};

DECLARE_REGISTRY(options);

#define DEFINE_OPTIONS(array)                                                          \
	static const struct option_list array##_list = { array, G_N_ELEMENTS(array) }; \
	REGISTER(options, array##_list)

/* Appends the struct option_spec of a group. */
void options_of_group(const char *group, GPtrArray *specs);

typedef struct settings settings_t;

struct settings *settings_new(void);
void settings_free(struct settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(settings_t, settings_free)

void settings_add(struct settings *settings, const char *name, const char *value);
/* The last value given, "" for a switch, or NULL. Here and below, settings may be NULL. */
const char *settings_get(const struct settings *settings, const char *name);
/* Every value given, in order and ending in NULL. */
const char *const *settings_all(const struct settings *settings, const char *name);

/* These leave *value alone if the option was not given. */
bool settings_real(const struct settings *settings, const char *name, double min, double max,
		   double *value, GError **error);
/* Seconds, or a number with ns, us, ms, s, m or h. */
bool settings_time(const struct settings *settings, const char *name, u64 *ns, GError **error);
/* Bytes, or a number with K, M or G. */
bool settings_size(const struct settings *settings, const char *name, u64 *bytes, GError **error);

#endif
