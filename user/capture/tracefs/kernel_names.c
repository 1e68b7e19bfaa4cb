// SPDX-License-Identifier: GPL-2.0
#include "capture/tracefs/kernel_names.h"

#include <pwrtrace/timer_callbacks.h>
#include <stdio.h>

#include "base/sysfs.h"
#include "capture/tracefs/instance.h"
#include "symbols/kallsyms.h"

/* The first symbols are per-CPU offsets, of which a few are rightly 0. */
#define LINES_TO_CHECK 64

struct kernel_names {
	struct functions *functions;
	struct kallsyms kallsyms;
	bool lacks_modules; /* one was loaded since kallsyms was read */
	GHashTable *
		unloaded; /* the interned names of modules that kallsyms lists, but that have gone */
	GHashTable *by_address[2]; /* of struct kernel_function; by is_return */
	GHashTable *
		stack_ends; /* the functions beyond which a stack shows only what was interrupted */
	GHashTable *strings;
};

bool kernel_names_check(GError **error)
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

static void read_symbols(struct kernel_names *names)
{
	struct kallsyms fresh;

	names->lacks_modules = false;
	kallsyms_parse(&fresh, sysfs_text("/proc/kallsyms"));
	/* kptr_restrict may have been raised since the start. */
	if (!fresh.functions->len && names->kallsyms.functions) {
		kallsyms_clear(&fresh);
		return;
	}
	kallsyms_clear(&names->kallsyms);
	names->kallsyms = fresh;
	g_hash_table_remove_all(names->unloaded);
}

/* A line is: 0xADDRESS : "TEXT". */
static void read_strings(GHashTable *strings)
{
	g_autofree char *text = instance_read_shared("printk_formats");
	char *rest = text;

	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *first = strchr(line, '"'), *last = strrchr(line, '"');

		if (last > first)
			g_hash_table_insert(strings,
					    GSIZE_TO_POINTER(g_ascii_strtoull(line, NULL, 16)),
					    g_strndup(first + 1, last - first - 1));
	}
}

struct kernel_names *kernel_names_new(struct functions *functions)
{
	struct kernel_names *names = g_new0(struct kernel_names, 1);

	names->functions = functions;
	names->unloaded = g_hash_table_new(NULL, NULL);
	names->by_address[false] = g_hash_table_new(NULL, NULL);
	names->by_address[true] = g_hash_table_new(NULL, NULL);
	names->stack_ends = g_hash_table_new(NULL, NULL);
	names->strings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	read_symbols(names);
	read_strings(names->strings);
	return names;
}

void kernel_names_free(struct kernel_names *names)
{
	kallsyms_clear(&names->kallsyms);
	g_hash_table_unref(names->unloaded);
	g_hash_table_unref(names->by_address[false]);
	g_hash_table_unref(names->by_address[true]);
	g_hash_table_unref(names->stack_ends);
	g_hash_table_unref(names->strings);
	g_free(names);
}

static const struct kallsym *find_symbol(struct kernel_names *names, u64 address)
{
	const struct kallsym *symbol = spans_find(names->kallsyms.functions, address, NULL);

	if (symbol && symbol->module &&
	    g_hash_table_contains(names->unloaded, intern(symbol->module)))
		symbol = NULL;
	if (symbol || !names->lacks_modules)
		return symbol;
	read_symbols(names);
	return spans_find(names->kallsyms.functions, address, NULL);
}

static bool begins_interrupt(const struct kernel_function *function)
{
	static const char *const entries[] = {
		"handle_softirqs",
		"__do_softirq",
		"handle_irq_event",
		"hrtimer_interrupt",
		"__flush_smp_call_function_queue",
		"irq_work_run",
		NULL,
	};

	return !*function->module && g_strv_contains(entries, function->name);
}

static const struct kernel_function *look_up(struct kernel_names *names, u64 address,
					     bool is_return)
{
	const struct kallsym *symbol = find_symbol(names, address - is_return);
	g_autoptr(GString) text = g_string_new(NULL);

	if (!symbol) {
		g_string_printf(text, "0x%llx", address);
		return functions_find(names->functions, text->str);
	}
	g_string_append(text, symbol->symbol);
	if (is_return)
		g_string_append_printf(text, "+0x%llx", address - symbol->span.start);
	if (symbol->module)
		g_string_append_printf(text, " [%s]", symbol->module);
	/* The address keeps static functions of one name apart. */
	g_string_append_printf(text, " %llx", symbol->span.start);
	return functions_find_at(names->functions, text->str, symbol->span.start);
}

const struct kernel_function *kernel_names_function(struct kernel_names *names, u64 address,
						    bool is_return)
{
	const struct kernel_function *function = g_hash_table_lookup(names->by_address[is_return],
								     GSIZE_TO_POINTER(address));

	if (function)
		return function;
	function = look_up(names, address, is_return);
	g_hash_table_insert(names->by_address[is_return], GSIZE_TO_POINTER(address),
			    (void *)function);
	if (begins_interrupt(function))
		g_hash_table_add(names->stack_ends, (void *)function);
	return function;
}

const struct kernel_stack *kernel_names_stack(struct kernel_names *names, const void *addresses,
					      u32 count)
{
	struct kernel_stack stack = { 0 };

	for (u32 i = 0; i < count; i++) {
		const struct kernel_function *function;
		u64 address;

		memcpy(&address, (const u8 *)addresses + i * sizeof(u64), sizeof(u64));
		function = kernel_names_function(names, address, true);
		kernel_stack_push(&stack, function);
		if (g_hash_table_contains(names->stack_ends, function))
			break;
	}
	return stack.count ? functions_stack(names->functions, &stack) : NULL;
}

const char *kernel_names_string(const struct kernel_names *names, u64 address)
{
	return g_hash_table_lookup(names->strings, GSIZE_TO_POINTER(address)) ?: "";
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

char *kernel_names_tick_filter(const struct kernel_names *names)
{
	const GArray *symbols = names->kallsyms.functions;
	GString *filter = g_string_new(NULL);

	for (guint i = 0; i < symbols->len; i++) {
		const struct kallsym *symbol = &g_array_index(symbols, struct kallsym, i);

		if (is_tick(symbol))
			g_string_append_printf(filter, " %s function != 0x%llx",
					       filter->len ? "&&" : "if", symbol->span.start);
	}
	return g_string_free(filter, FALSE);
}

/* Addresses that had no symbol may be the new module's. */
static gboolean is_outdated(void *address, void *value, void *unloaded)
{
	const struct kernel_function *function = value;

	return unloaded ? function->module == unloaded : g_str_has_prefix(function->name, "0x");
}

void kernel_names_forget_modules(struct kernel_names *names, const char *unloaded)
{
	unloaded = intern(unloaded);
	if (unloaded)
		g_hash_table_add(names->unloaded, (char *)unloaded);
	else
		names->lacks_modules = true;
	g_hash_table_foreach_remove(names->by_address[false], is_outdated, (char *)unloaded);
	g_hash_table_foreach_remove(names->by_address[true], is_outdated, (char *)unloaded);
}
