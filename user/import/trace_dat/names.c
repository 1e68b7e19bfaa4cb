// SPDX-License-Identifier: GPL-2.0
/*
 * A trace names a few hundred of the kernel's 100,000 symbols, and parsing them all would take as
 * long as reading a short trace. So only the addresses are read at first, and a line on demand.
 */
#include "import/trace_dat/names.h"

#include <stdlib.h>

#include "import/huge_pages.h"
#include "import/ftrace/parse.h"

#define NR_CACHED_COMMS 1024
/* No symbol's line is shorter, which bounds how many there are. */
#define MIN_SYMBOL_LINE_BYTES 12
#define MAX_COMMS (1U << 18)
#define MAX_LINE_BYTES 1024

struct symbol {
	u64 address;
	const char *
		rest; /* of its line: " TYPE NAME", and then a tab and "[MODULE]" if there is one */
};

struct dat_names {
	const char *end; /* of the list of symbols */
	/* The kernel's own come in order. Those of modules follow, and are sorted by themselves. */
	struct symbol *symbols;
	size_t nr_in_order;
	size_t nr_symbols;

	GHashTable *comms; /* tid -> its name */
	struct {
		u32 tid;
		char comm[PWR_COMM_LEN];
	} cached[NR_CACHED_COMMS];
};

/* Eight hexadecimal digits at once. A letter has bit 6 set, and its low bits are 9 too small. */
static u32 load_hex(const char *digits)
{
	u64 word = load_number((const u8 *)digits, sizeof(word), true);

	word = (word & 0x0f0f0f0f0f0f0f0f) + (word >> 6 & 0x0101010101010101) * 9;
	word = (word | word >> 4) & 0x00ff00ff00ff00ff;
	word = (word | word >> 8) & 0x0000ffff0000ffff;
	return word | word >> 16;
}

/* Arm's marks of code and data, and absolute numbers, name nothing. Hidden addresses are 0. */
static bool read_symbol(const char *line, size_t size, struct symbol *symbol)
{
	const size_t digits = size > 8 && line[8] == ' ' ? 8 : 16;

	if (size < digits + strlen(" T f") || line[digits] != ' ')
		return false;
	symbol->address = load_hex(line + digits - 8) |
			  (digits > 8 ? (u64)load_hex(line) << 32 : 0);
	symbol->rest = line + digits;
	return symbol->address && symbol->rest[1] != 'A' && symbol->rest[1] != 'a' &&
	       symbol->rest[3] != '$';
}

static int by_address_and_place(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->rest > b->rest) - (a->rest < b->rest);
}

static void list_symbols(struct dat_names *names, struct bytes text)
{
	struct symbol *symbols =
		malloc_huge((text.left / MIN_SYMBOL_LINE_BYTES + 1) * sizeof(*symbols));
	size_t count = 0, in_order = 0;

	names->end = (const char *)text.at + text.left;
	for (const char *line = (const char *)text.at, *end; line < names->end; line = end + 1) {
		end = memchr(line, '\n', names->end - line) ?: names->end;
		if (!read_symbol(line, end - line, &symbols[count]))
			continue;
		in_order += in_order == count &&
			    (!count || symbols[count - 1].address <= symbols[count].address);
		count++;
	}
	qsort(symbols + in_order, count - in_order, sizeof(*symbols), by_address_and_place);
	names->symbols = symbols;
	names->nr_in_order = in_order;
	names->nr_symbols = count;
}

/* A line is "TID NAME". */
static void list_comms(struct dat_names *names, struct bytes text)
{
	g_autofree char *copy = bytes_to_text(text);
	char *rest = copy;

	names->comms = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (char *line;
	     (line = strsep(&rest, "\n")) && g_hash_table_size(names->comms) < MAX_COMMS;) {
		const u32 tid = g_ascii_strtoull(line, &line, 10);

		/* The kernel has "<...>" for a name that it has lost. */
		g_strchug(line);
		if (tid && *line && !(*line == '<' && g_str_has_suffix(line, ">")))
			g_hash_table_insert(names->comms, GUINT_TO_POINTER(tid),
					    g_strndup(line, PWR_COMM_LEN));
	}
}

struct dat_names *dat_names_new(const struct dat_contents *contents, struct dat_file *file)
{
	struct dat_names *names;

	/* The strings are copied too, and each takes some 100 bytes however short its line is. */
	if (!dat_hold(file,
		      contents->kallsyms.left / MIN_SYMBOL_LINE_BYTES * sizeof(struct symbol) +
			      contents->comms.left + 16 * contents->strings.left))
		return NULL;
	names = g_new0(struct dat_names, 1);
	list_symbols(names, contents->kallsyms);
	list_comms(names, contents->comms);
	return names;
}

void dat_names_free(struct dat_names *names)
{
	g_free(names->symbols);
	g_hash_table_unref(names->comms);
	g_free(names);
}

static size_t count_up_to(const struct symbol *symbols, size_t count, u64 address)
{
	size_t low = 0;

	while (low < count) {
		const size_t middle = (low + count) / 2;

		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* Replaces *best with a nearer symbol of these. Returns whether one of them lies past address. */
static bool search(const struct symbol *symbols, size_t count, u64 address,
		   const struct symbol **best)
{
	const size_t below = count_up_to(symbols, count, address);

	/* Of aliases, the kernel prints the first. */
	if (below && (!*best || symbols[below - 1].address > (*best)->address))
		*best = &symbols[count_up_to(symbols, below, symbols[below - 1].address - 1)];
	return below < count;
}

struct kallsym dat_names_function(void *context, u64 address)
{
	const struct dat_names *names = context;
	const struct symbol *best = NULL;
	bool has_end = search(names->symbols, names->nr_in_order, address, &best);
	g_autofree char *line = NULL;
	char *module;

	has_end |= search(names->symbols + names->nr_in_order,
			  names->nr_symbols - names->nr_in_order, address, &best);
	if (!best || (!has_end && best->address != address))
		return (struct kallsym){ 0 };
	line = g_strndup(best->rest + strlen(" T "),
			 MIN(names->end - best->rest - strlen(" T "), MAX_LINE_BYTES));
	*strchrnul(line, '\n') = '\0';
	module = strstr(line, "\t[");
	if (module) {
		module += strlen("\t[");
		*strchrnul(module, ']') = '\0';
	}
	line[strcspn(line, " \t")] = '\0';
	return (struct kallsym){ { best->address }, intern(line), intern(module) };
}

const char *dat_names_comm(struct dat_names *names, u32 tid)
{
	typeof(&names->cached[0]) cached = &names->cached[tid % NR_CACHED_COMMS];

	if (G_UNLIKELY(cached->tid != tid)) {
		const char *comm = g_hash_table_lookup(names->comms, GUINT_TO_POINTER(tid)) ?: "";

		cached->tid = tid;
		ftrace_set_comm(cached->comm, comm, strchr(comm, '\0'));
	}
	return cached->comm;
}
