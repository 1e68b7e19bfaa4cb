// SPDX-License-Identifier: GPL-2.0
#include "import/trace_dat/names.h"

#include <stdlib.h>

struct listed_functions {
	struct tep_handle *tep;
	GHashTable *modules; /* a function's address -> its module; NULL until one is looked up */
};

/* libtraceevent tells some things only in listings on standard output. To be freed with free(). */
static char *listing_of(void (*print)(struct tep_handle *tep), struct tep_handle *tep)
{
	FILE *saved = stdout;
	char *listing = NULL;
	size_t size;

	stdout = open_memstream(&listing, &size);
	print(tep);
	fclose(stdout);
	stdout = saved;
	return listing;
}

/* A line is "ADDRESS NAME", and then " [MODULE]" if there is one. */
static GHashTable *list_modules(struct tep_handle *tep)
{
	GHashTable *modules = g_hash_table_new(NULL, NULL);
	char *listing = listing_of(tep_print_funcs, tep), *rest = listing;

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *module = strstr(line, " [");

		if (!module)
			continue;
		*strchrnul(module, ']') = '\0';
		g_hash_table_insert(modules, GSIZE_TO_POINTER(g_ascii_strtoull(line, NULL, 16)),
				    (char *)intern(module + strlen(" [")));
	}
	free(listing);
	return modules;
}

static struct kallsym find_function(void *context, u64 address)
{
	struct listed_functions *listed = context;
	const u64 start = tep_find_function_address(listed->tep, address);

	if (!start)
		return (struct kallsym){ 0 };
	if (!listed->modules)
		listed->modules = list_modules(listed->tep);
	return (struct kallsym){ { start },
				 tep_find_function(listed->tep, address),
				 g_hash_table_lookup(listed->modules, GSIZE_TO_POINTER(start)) };
}

struct kernel_names *trace_dat_names(struct tep_handle *tep, struct functions *functions)
{
	const struct listed_functions listed = { tep };
	struct kernel_names *names = kernel_names_new(functions, find_function,
						      g_memdup2(&listed, sizeof(listed)));
	char *listing = listing_of(tep_print_printk, tep), *rest = listing;

	/* A line is "ADDRESS TEXT". */
	for (char *line; (line = strsep(&rest, "\n"));)
		if (strchr(line, ' '))
			kernel_names_add_string(names, g_ascii_strtoull(line, NULL, 16),
						strchr(line, ' ') + 1);
	free(listing);
	return names;
}
