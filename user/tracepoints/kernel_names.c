// SPDX-License-Identifier: GPL-2.0
#include "tracepoints/kernel_names.h"

#define CACHE_BITS 8

struct cached_function {
	u64 address;
	const struct kernel_function *function; /* NULL in an unused place */
};

struct kernel_names {
	struct functions *functions;
	symbol_finder find;
	void *context;
	GHashTable *by_address[2]; /* of struct kernel_function; by is_return */
	GHashTable *strings;
	/* Every timer event and frame asks, and mostly for the same few addresses. */
	struct cached_function cache[2][1 << CACHE_BITS];
};

struct kernel_names *kernel_names_new(struct functions *functions, symbol_finder find,
				      void *context)
{
	struct kernel_names *names = g_new(struct kernel_names, 1);

	*names = (struct kernel_names){
		.functions = functions,
		.find = find,
		.context = context,
		.by_address = { g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL) },
		.strings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	return names;
}

void kernel_names_free(struct kernel_names *names)
{
	g_hash_table_unref(names->by_address[false]);
	g_hash_table_unref(names->by_address[true]);
	g_hash_table_unref(names->strings);
	g_free(names);
}

static const struct kernel_function *look_up(struct kernel_names *names, u64 address,
					     bool is_return)
{
	const struct kallsym found = names->find(names->context, address - is_return);
	g_autoptr(GString) text = g_string_new(found.symbol);

	if (!found.symbol)
		g_string_printf(text, "0x%llx", address);
	else if (is_return)
		g_string_append_printf(text, "+0x%llx", address - found.span.start);
	if (found.module)
		g_string_append_printf(text, " [%s]", found.module);
	if (!found.symbol)
		return functions_find(names->functions, text->str);
	/* The address keeps static functions of one name apart. */
	g_string_append_printf(text, " %llx", found.span.start);
	return functions_find_at(names->functions, text->str, found.span.start);
}

static const struct kernel_function *function_at(struct kernel_names *names, u64 address,
						 bool is_return)
{
	const struct kernel_function *function = g_hash_table_lookup(names->by_address[is_return],
								     GSIZE_TO_POINTER(address));

	if (function)
		return function;
	function = look_up(names, address, is_return);
	g_hash_table_insert(names->by_address[is_return], GSIZE_TO_POINTER(address),
			    (void *)function);
	return function;
}

const struct kernel_function *kernel_names_function(struct kernel_names *names, u64 address,
						    bool is_return)
{
	struct cached_function *cached =
		&names->cache[is_return][address * 0x9e3779b97f4a7c15ULL >> (64 - CACHE_BITS)];

	if (G_UNLIKELY(cached->address != address || !cached->function))
		*cached = (struct cached_function){ address,
						    function_at(names, address, is_return) };
	return cached->function;
}

bool kernel_names_push(struct kernel_names *names, struct kernel_stack *stack, u64 address)
{
	const struct kernel_function *function = kernel_names_function(names, address, true);

	kernel_stack_push(stack, function);
	return !function->begins_interrupt;
}

/* Addresses that had no symbol may be the new module's. */
static gboolean is_outdated(void *address, void *value, void *unloaded)
{
	const struct kernel_function *function = value;

	return unloaded ? function->module == unloaded : g_str_has_prefix(function->name, "0x");
}

void kernel_names_forget(struct kernel_names *names, const char *unloaded)
{
	memset(names->cache, 0, sizeof(names->cache));
	g_hash_table_foreach_remove(names->by_address[false], is_outdated, (char *)unloaded);
	g_hash_table_foreach_remove(names->by_address[true], is_outdated, (char *)unloaded);
}

void kernel_names_add_string(struct kernel_names *names, u64 address, const char *text)
{
	g_hash_table_insert(names->strings, GSIZE_TO_POINTER(address), g_strdup(text));
}

/* A line is: 0xADDRESS : "TEXT". */
void kernel_names_read_strings(struct kernel_names *names, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		char *first = strchr(line, '"'), *last = strrchr(line, '"');

		if (last == first)
			continue;
		*last = '\0';
		kernel_names_add_string(names, g_ascii_strtoull(line, NULL, 16), first + 1);
	}
}

const char *kernel_names_string(const struct kernel_names *names, u64 address)
{
	return g_hash_table_lookup(names->strings, GSIZE_TO_POINTER(address)) ?: "";
}
