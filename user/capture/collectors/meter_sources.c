// SPDX-License-Identifier: GPL-2.0
#include "capture/collectors/meter_sources.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <math.h>
#include <unistd.h>

#include "base/sysfs.h"

#define MAX_CHANNELS 64
#define SECONDS_PER_HOUR 3600
#define MAX_TEXT 64
#define MAX_ZONE_WATTS 50000

struct search {
	const char *root;
	GArray *sources;
	GPtrArray *notes;
	GHashTable *interfaces; /* a zone's name, or a package's -> its control type, interned */
};

static struct meter_file file_in(const char *directory, const char *name)
{
	struct meter_file file = { g_build_filename(directory, name, NULL) };

	file.fd = open(file.path, O_RDONLY | O_CLOEXEC);
	return file;
}

static void file_close(struct meter_file *file)
{
	if (file->path && file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

static void clear_source(void *data)
{
	struct meter_source *source = data;
	struct meter_file *files[] = { &source->value, &source->microvolts, &source->status,
				       &source->control };

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		file_close(files[i]);
		g_free(files[i]->path);
	}
}

/* A zone or battery may come back under its name. The next hwmon device may be any other. */
static bool read_text(const struct meter_source *source, struct meter_file *file, char *text)
{
	ssize_t size;

	if (file->fd < 0 && !source->is_hwmon)
		file->fd = open(file->path, O_RDONLY | O_CLOEXEC);
	size = pread(file->fd, text, MAX_TEXT - 1, 0);
	if (size < 0 && errno == ENODEV)
		file_close(file);
	text[MAX(size, 0)] = '\0';
	return *g_strchomp(text);
}

static bool read_number(const struct meter_source *source, struct meter_file *file, double *number)
{
	char text[MAX_TEXT], *end;

	if (!read_text(source, file, text))
		return false;
	*number = g_ascii_strtod(text, &end);
	return !*end && isfinite(*number);
}

static bool would_keep_awake(struct meter_source *source)
{
	char control[MAX_TEXT];

	return source->control.path && read_text(source, &source->control, control) &&
	       !strcmp(control, "auto");
}

enum reading_status meter_source_read(struct meter_source *source, u64 *value)
{
	const bool is_battery = source->meter.kind == METER_BATTERY;
	double number, microvolts = 1;
	char status[MAX_TEXT] = "";

	*value = 0;
	if (source->status.path && !read_text(source, &source->status, status))
		return READING_FAILED;
	if (is_battery && strcmp(status, "Discharging") != 0)
		return READING_CHARGING;
	/* Asking a sleeping device could wake it. */
	if (g_str_has_prefix(status, "suspend") || would_keep_awake(source) ||
	    !read_number(source, &source->value, &number) ||
	    (source->microvolts.path && !read_number(source, &source->microvolts, &microvolts)))
		return READING_FAILED;
	/* Drivers differ on the sign of a discharging current. */
	number = (is_battery ? fabs(number) : number) * microvolts * source->scale;
	if (number < 0 || number >= (double)G_MAXUINT64)
		return READING_FAILED;
	*value = (u64)number;
	return READING_GOOD;
}

static bool has_file(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);

	return access(path, F_OK) == 0;
}

static bool is_taken(const struct search *search, const char *name)
{
	for (guint i = 0; i < search->sources->len; i++)
		if (!strcmp(g_array_index(search->sources, struct meter_source, i).meter.name,
			    name))
			return true;
	return false;
}

/* Takes over source. Its name gains the directory's if another meter has the same. */
static void add_source(struct search *search, struct meter_source *source, const char *name,
		       const char *directory)
{
	g_autofree char *unique = g_strdup_printf("%s (%s)", name, strrchr(directory, '/') + 1);

	if (source->value.fd < 0 || search->sources->len == MAX_METERS) {
		note(search->notes, "The meter %s is not read: %s.", source->value.path,
		     source->value.fd < 0 ? "it cannot be opened" : "there are too many meters");
		clear_source(source);
		return;
	}
	source->meter.name = intern(is_taken(search, name) ? unique : name);
	g_array_append_val(search->sources, *source);
}

/* False if another control type has already offered this: intel-rapl-mmio repeats intel-rapl. */
static bool claim_zone(struct search *search, const char *directory, const struct meter *meter,
		       const char *name)
{
	const char *id = strrchr(directory, '/') + 1;
	g_autofree char *type = g_strndup(id, strcspn(id, ":"));
	g_autofree char *package = g_strdup_printf("package-%d", meter->package);
	const char *key = intern(meter->kind == METER_PACKAGE ? package : name);
	const char *owner = g_hash_table_lookup(search->interfaces, key);

	if (!owner)
		g_hash_table_insert(search->interfaces, (void *)key, (void *)intern(type));
	return !owner || !strcmp(owner, type);
}

/* A zone TYPE:N:M lies in TYPE:N. Returns names such as package-0/core. */
static char *zone_name(const char *directory)
{
	g_autofree char *path = g_strdup(directory);
	const char *first_colon = strchr(strrchr(path, '/'), ':');
	GString *name = g_string_new(NULL);

	while (*first_colon) {
		g_autofree char *own = sysfs_text("%s/name", path);

		g_string_prepend(name, name->len ? "/" : "");
		g_string_prepend(name, own ? own : "zone");
		*strrchr(path, ':') = '\0';
	}
	return g_string_free(name, FALSE);
}

/* A range that the counter has passed is wrong, and would also make the reader race to see wraps. */
static u64 read_range(struct search *search, const char *directory, const char *name)
{
	const s64 range = sysfs_number(0, "%s/max_energy_range_uj", directory);

	if (range > 0 && range >= sysfs_number(0, "%s/energy_uj", directory))
		return range;
	note(search->notes,
	     "%s/max_energy_range_uj cannot be read or makes no sense, so a wrap of %s counts as a reset.",
	     directory, name);
	return 0;
}

static void add_zone(struct search *search, const char *directory)
{
	const bool counts = has_file(directory, "energy_uj");
	g_autofree char *name = zone_name(directory);
	const char *last = strrchr(name, '/');
	struct meter_source source = {
		.meter = { .kind = METER_ZONE, .package = -1 },
		.scale = 1,
	};
	struct meter *meter = &source.meter;

	if (g_str_has_prefix(name, "package-")) {
		meter->kind = METER_PACKAGE;
		meter->package = (s32)g_ascii_strtoll(name + strlen("package-"), NULL, 10);
	}
	if (g_str_has_prefix(last ? last + 1 : name, "psys")) {
		meter->kind = METER_PLATFORM;
		meter->package = -1;
	} else if (last) {
		meter->kind = METER_PART;
	}
	if ((!counts && !has_file(directory, "power_uw")) ||
	    !claim_zone(search, directory, meter, name))
		return;
	meter->form = counts ? METER_COUNTS_UP : METER_GIVES_POWER;
	if (counts)
		meter->range_uj = read_range(search, directory, name);
	source.max_watts = (double)sysfs_number(0, "%s/constraint_0_max_power_uw", directory) / 1e6;
	if (source.max_watts > MAX_ZONE_WATTS)
		source.max_watts = 0;
	source.value = file_in(directory, counts ? "energy_uj" : "power_uw");
	source.sends_ipi = strstr(directory, "/intel-rapl:");
	add_source(search, &source, name, directory);
}

/*
 * A driver such as amdgpu restarts its device's autosuspend delay at each reading. The file of the
 * delay can be read only if the driver uses one.
 */
static void watch_device(struct meter_source *source, const char *hwmon)
{
	g_autofree char *power = g_build_filename(hwmon, "device", "power", NULL);
	g_autofree char *status = sysfs_text("%s/runtime_status", power);

	if (!status)
		return;
	source->status = file_in(power, "runtime_status");
	if (strcmp(status, "unsupported") != 0 &&
	    sysfs_number(0, "%s/autosuspend_delay_ms", power) > 0)
		source->control = file_in(power, "control");
}

/* A channel's counter is better than its mean power, and that than its power of the moment. */
static void add_channel(struct search *search, const char *hwmon, const char *directory,
			const char *chip, u32 channel)
{
	static const char *const files[][2] = {
		{ "energy", "input" },
		{ "power", "average" },
		{ "power", "input" },
	};
	const bool is_acpi = !strcmp(chip, "power_meter");

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autofree char *stem = g_strdup_printf("%s%u", files[i][0], channel);
		g_autofree char *file = g_strdup_printf("%s_%s", stem, files[i][1]);
		g_autofree char *label = NULL, *name = NULL;
		struct meter_source source = { .scale = 1, .is_hwmon = true, .is_slow = is_acpi };

		if (!has_file(directory, file))
			continue;
		label = sysfs_text("%s/%s_label", directory, stem);
		name = g_strdup_printf("%s/%s", chip, label && *label ? label : stem);
		source.meter = (struct meter){ .kind = is_acpi ? METER_PLATFORM : METER_HWMON,
					       .form = i ? METER_GIVES_POWER : METER_COUNTS_UP,
					       .package = -1 };
		source.value = file_in(directory, file);
		watch_device(&source, hwmon);
		add_source(search, &source, name, hwmon);
		return;
	}
}

/* Older drivers, such as that of the ACPI power meter, keep their files with the device. */
static void add_chip(struct search *search, const char *hwmon)
{
	const bool is_with_device = !has_file(hwmon, "name") && has_file(hwmon, "device/name");
	g_autofree char *directory = g_strconcat(hwmon, is_with_device ? "/device" : "", NULL);
	g_autofree char *chip = sysfs_text("%s/name", directory);
	g_autofree char *link = g_build_filename(hwmon, "device", "subsystem", NULL);
	g_autofree char *subsystem = realpath(link, NULL);

	/* Every power supply has a twin here, which does not say whether it is charging. */
	if (subsystem && g_str_has_suffix(subsystem, "/power_supply"))
		return;
	for (u32 channel = 1; channel <= MAX_CHANNELS; channel++)
		add_channel(search, hwmon, directory, chip ? chip : "hwmon", channel);
}

static void add_supply(struct search *search, const char *directory)
{
	/* The charge left moves in coarse steps, so it comes last. */
	static const struct {
		const char *file;
		const char *voltage;
		enum meter_form form;
		double scale;
	} ways[] = {
		{ "power_now", NULL, METER_GIVES_POWER, 1 },
		{ "current_now", "voltage_now", METER_GIVES_POWER, 1e-6 },
		{ "power_avg", NULL, METER_GIVES_POWER, 1 },
		{ "current_avg", "voltage_now", METER_GIVES_POWER, 1e-6 },
		{ "energy_now", NULL, METER_COUNTS_DOWN, SECONDS_PER_HOUR },
		{ "charge_now", "voltage_min_design", METER_COUNTS_DOWN, SECONDS_PER_HOUR * 1e-6 },
	};
	g_autofree char *type = sysfs_text("%s/type", directory);
	g_autofree char *scope = sysfs_text("%s/scope", directory);

	/* The battery of a mouse has the scope Device. */
	if (g_strcmp0(type, "Battery") != 0 || !g_strcmp0(scope, "Device"))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		struct meter_source source = {
			.meter = { .kind = METER_BATTERY, .form = ways[i].form, .package = -1 },
			.scale = ways[i].scale,
			.is_slow = true,
		};

		if (!has_file(directory, ways[i].file) ||
		    (ways[i].voltage && !has_file(directory, ways[i].voltage)))
			continue;
		source.value = file_in(directory, ways[i].file);
		if (ways[i].voltage)
			source.microvolts = file_in(directory, ways[i].voltage);
		source.status = file_in(directory, "status");
		add_source(search, &source, strrchr(directory, '/') + 1, directory);
		return;
	}
}

/* A control type with a shorter name comes first, as intel-rapl does before intel-rapl-mmio. */
static int by_type_and_number(const void *first, const void *second)
{
	const char *a = *(char *const *)first, *b = *(char *const *)second;
	const int longer = (int)strcspn(strrchr(a, '/'), ":") - (int)strcspn(strrchr(b, '/'), ":");

	return longer ?: strverscmp(a, b);
}

static void add_each(struct search *search, const char *pattern,
		     void (*add)(struct search *search, const char *directory))
{
	g_autofree char *path = g_build_filename(search->root, "class", pattern, NULL);
	glob_t found;

	if (glob(path, GLOB_NOSORT, NULL, &found) == 0) {
		qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), by_type_and_number);
		for (size_t i = 0; i < found.gl_pathc; i++)
			add(search, found.gl_pathv[i]);
	}
	globfree(&found);
}

GArray *meter_sources_find(const char *root, GPtrArray *notes)
{
	g_autoptr(GHashTable) interfaces = g_hash_table_new(NULL, NULL);
	struct search search = { root, g_array_new(FALSE, FALSE, sizeof(struct meter_source)),
				 notes, interfaces };

	g_array_set_clear_func(search.sources, clear_source);
	add_each(&search, "powercap/*:*", add_zone);
	add_each(&search, "hwmon/hwmon*", add_chip);
	add_each(&search, "power_supply/*", add_supply);
	return search.sources;
}

void meter_sources_spare_sleepers(GArray *sources, GPtrArray *notes)
{
	for (guint i = sources->len; i-- > 0;) {
		struct meter_source *source = &g_array_index(sources, struct meter_source, i);

		if (!would_keep_awake(source))
			continue;
		note(notes,
		     "The meter %s is not read, since that would keep its device from suspending (%s is auto).",
		     source->meter.name, source->control.path);
		g_array_remove_index(sources, i);
	}
}

static bool is_named(const GArray *sources, guint index, const char *pattern)
{
	return fnmatch(pattern, g_array_index(sources, struct meter_source, index).meter.name,
		       FNM_CASEFOLD | FNM_LEADING_DIR) == 0;
}

static bool check_pattern(const GArray *sources, const char *pattern, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);

	for (guint i = 0; i < sources->len; i++) {
		if (is_named(sources, i, pattern))
			return true;
		g_string_append_printf(known, "%s%s", i ? ", " : "",
				       g_array_index(sources, struct meter_source, i).meter.name);
	}
	return !strcmp(pattern, "*") ||
	       fail(error, "--no-meter '%s' names no meter; this machine has %s", pattern,
		    known->len ? known->str : "none");
}

bool meter_sources_leave_out(GArray *sources, const char *const *patterns, GError **error)
{
	for (const char *const *pattern = patterns; *pattern; pattern++)
		if (!check_pattern(sources, *pattern, error))
			return false;
	for (const char *const *pattern = patterns; *pattern; pattern++)
		for (guint i = sources->len; i-- > 0;)
			if (is_named(sources, i, *pattern))
				g_array_remove_index(sources, i);
	return true;
}
