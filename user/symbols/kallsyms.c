// SPDX-License-Identifier: GPL-2.0
#include "symbols/kallsyms.h"

/* strtoull() would take longer than all the rest of a line. */
static char *read_address(char *at, u64 *address)
{
	for (; g_ascii_isxdigit(*at); at++)
		*address = *address << 4 | ((*at & 0xf) + (*at > '9') * 9);
	return at;
}

/* A line is "ADDRESS TYPE SYMBOL", and then a tab and "[MODULE]" if there is one. */
static void parse_line(char *line, GArray *symbols)
{
	struct kallsym entry = { 0 };
	char *at = read_address(line, &entry.span.start), *module = strchr(at, '\t');

	if (module && module[1] == '[') {
		*module = '\0';
		*strchrnul(module + 2, ']') = '\0';
		entry.module = module + 2;
	}
	if (!entry.span.start || strnlen(at, 4) < 4)
		return;
	/* Data has no name here, but still ends the function before it. */
	if (strchr("tTwW", at[1]) && strcmp(at + 3, "_etext") && strcmp(at + 3, "_einittext"))
		entry.symbol = at + 3;
	g_array_append_val(symbols, entry);
}

void kallsyms_parse(struct kallsyms *kallsyms, char *text)
{
	GArray *symbols = g_array_new(false, false, sizeof(struct kallsym));
	struct kallsym *all;
	guint kept = 0;

	kallsyms->text = text;
	kallsyms->functions = symbols;
	for (char *line = text, *next; line; line = next) {
		next = strchr(line, '\n');
		if (next)
			*next++ = '\0';
		parse_line(line, symbols);
	}
	spans_sort(symbols);
	all = (void *)symbols->data;
	/* Of aliases the kernel prints the first, which the stable sort has kept in front. */
	for (guint i = 0, next = 0; i < symbols->len; i = next) {
		while (next < symbols->len && all[next].span.start == all[i].span.start)
			next++;
		if (next == symbols->len || !all[i].symbol ||
		    g_strcmp0(all[i].module, all[next].module))
			continue;
		all[i].span.end = all[next].span.start;
		all[kept++] = all[i];
	}
	g_array_set_size(symbols, kept);
	spans_sort(symbols);
}

void kallsyms_clear(struct kallsyms *kallsyms)
{
	g_free(kallsyms->text);
	g_clear_pointer(&kallsyms->functions, g_array_unref);
}
