// SPDX-License-Identifier: GPL-2.0
#include "capture/tracefs/running_kernel.h"

#include <pwrtrace/timer_callbacks.h>
#include <stdio.h>

#include "base/sysfs.h"
#include "capture/tracefs/instance.h"

/* The first symbols are per-CPU offsets, of which a few are rightly 0. */
#define LINES_TO_CHECK 64

bool running_kernel_check(GError **error)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	g_autofree char *line = NULL;
	bool has_address = false;
	size_t size = 0;

	if (!file)
		return fail_errno(
			error,
			"--no-module names timers through /proc/kallsyms, which cannot be read");
	for (int i = 0; i < LINES_TO_CHECK && !has_address && getline(&line, &size, file) > 0; i++)
		has_address = g_ascii_strtoull(line, NULL, 16);
	fclose(file);
	if (has_address)
		return true;
	if (sysfs_number(0, "/proc/sys/kernel/kptr_restrict") >= 2)
		return fail(
			error,
			"--no-module names timers through /proc/kallsyms, whose addresses kernel.kptr_restrict hides even from root; run 'sysctl kernel.kptr_restrict=1'");
	return fail(
		error,
		"--no-module names timers through /proc/kallsyms, which shows addresses only with CAP_SYSLOG; run it with sudo, or grant that");
}

static void read_symbols(struct running_kernel *kernel)
{
	struct kallsyms fresh;

	kernel->lacks_modules = false;
	kallsyms_parse(&fresh, sysfs_text("/proc/kallsyms"));
	/* kptr_restrict may have been raised since the start. */
	if (!fresh.functions->len && kernel->kallsyms.functions) {
		kallsyms_clear(&fresh);
		return;
	}
	kallsyms_clear(&kernel->kallsyms);
	kernel->kallsyms = fresh;
	g_hash_table_remove_all(kernel->unloaded);
}

static const struct kallsym *find_symbol(struct running_kernel *kernel, u64 address)
{
	const struct kallsym *symbol = spans_find(kernel->kallsyms.functions, address, NULL);

	if (symbol && symbol->module &&
	    g_hash_table_contains(kernel->unloaded, intern(symbol->module)))
		symbol = NULL;
	if (symbol || !kernel->lacks_modules)
		return symbol;
	read_symbols(kernel);
	return spans_find(kernel->kallsyms.functions, address, NULL);
}

static struct kallsym find(void *kernel, u64 address)
{
	const struct kallsym *symbol = find_symbol(kernel, address);

	return symbol ? *symbol : (struct kallsym){ 0 };
}

struct running_kernel *running_kernel_new(struct functions *functions)
{
	struct running_kernel *kernel = g_new0(struct running_kernel, 1);
	g_autofree char *strings = instance_read_shared("printk_formats");

	kernel->functions = functions;
	kernel->names = kernel_names_new(functions, find, kernel);
	kernel->unloaded = g_hash_table_new(NULL, NULL);
	read_symbols(kernel);
	kernel_names_read_strings(kernel->names, strings);
	return kernel;
}

void running_kernel_free(struct running_kernel *kernel)
{
	kallsyms_clear(&kernel->kallsyms);
	g_hash_table_unref(kernel->unloaded);
	kernel_names_free(kernel->names);
	g_free(kernel);
}

static bool is_tick(const struct kallsym *symbol)
{
	if (symbol->module || !g_str_has_prefix(symbol->symbol, "tick_"))
		return false;
	for (const struct pwr_timer_callback *callback = pwr_timer_callbacks(); callback->name;
	     callback++)
		if (!strcmp(callback->name, symbol->symbol))
			return callback->role == PWR_KIND_TICK;
	return false;
}

char *running_kernel_tick_filter(const struct running_kernel *kernel)
{
	const GArray *symbols = kernel->kallsyms.functions;
	GString *filter = g_string_new(NULL);

	for (guint i = 0; i < symbols->len; i++) {
		const struct kallsym *symbol = &g_array_index(symbols, struct kallsym, i);

		if (is_tick(symbol))
			g_string_append_printf(filter, " %s function != 0x%llx",
					       filter->len ? "&&" : "if", symbol->span.start);
	}
	return g_string_free(filter, FALSE);
}

void running_kernel_forget_modules(struct running_kernel *kernel, const char *unloaded)
{
	unloaded = intern(unloaded);
	if (unloaded)
		g_hash_table_add(kernel->unloaded, (char *)unloaded);
	else
		kernel->lacks_modules = true;
	kernel_names_forget(kernel->names, unloaded);
}
