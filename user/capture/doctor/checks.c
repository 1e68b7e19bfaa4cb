// SPDX-License-Identifier: GPL-2.0
#include "capture/doctor/checks.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "capture/machine/cpus.h"
#include "capture/platform.h"

struct finding finding_of(enum check_status status, const char *fix, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	return (struct finding){ status, intern(text), fix };
}

void findings_add(GArray *findings, struct finding finding)
{
	g_array_append_val(findings, finding);
}

GArray *check_run(const struct check *check)
{
	GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));

	if (check->run_many)
		check->run_many(findings);
	else
		findings_add(findings, check->run());
	return findings;
}

static int by_order(const void *a, const void *b)
{
	return (*(const struct check *const *)a)->order - (*(const struct check *const *)b)->order;
}

GPtrArray *checks_sorted(void)
{
	GPtrArray *sorted = g_ptr_array_new();

	for (size_t i = 0; i < registry_size(checks); i++)
		g_ptr_array_add(sorted, (void *)registry_at(checks, i));
	g_ptr_array_sort(sorted, by_order);
	return sorted;
}

bool booted_with(const char *word)
{
	g_autofree char *line = sysfs_text("/proc/cmdline");
	g_auto(GStrv) words = g_strsplit(line ? line : "", " ", -1);

	return g_strv_contains((const char *const *)words, word);
}

const struct trace_header *this_machine(void)
{
	static struct trace_header header;

	if (!header.nr_cpus) {
		trace_header_init(&header,
				  cpus_count_folders("") ?: (u32)sysconf(_SC_NPROCESSORS_CONF));
		platform_read(&header);
	}
	return &header;
}

const char *kernel_release(void)
{
	struct utsname system = { 0 };

	uname(&system);
	return intern(system.release);
}
