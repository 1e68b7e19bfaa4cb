// SPDX-License-Identifier: GPL-2.0
/*
 * A trace names a few hundred of the kernel's 100,000 symbols, and parsing them all would take as
 * long as reading a short trace. The kernel's own are in order, so their text is searched as it is.
 */
#include "import/trace_dat/names.h"

#include "import/ftrace/parse.h"

#define NR_CACHED_COMMS 1024
/* No symbol's line is shorter, which bounds how many there are. */
#define MIN_SYMBOL_LINE_BYTES 12
#define MAX_COMMS (1U << 18)
#define MAX_LINE_BYTES 1024
#define MAX_ALIASES 256

struct symbol {
	u64 address;
	/* What follows in its line: " TYPE NAME", and a tab and "[MODULE]" if there is one. */
	const char *rest;
};

struct dat_names {
	/* The list of symbols. Those of modules follow the kernel's, in any order. */
	const char *start;
	const char *kernel_end;
	const char *end;
	GArray *of_modules; /* of struct symbol, sorted */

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

/* The start of the line that has the byte at. */
static const char *line_of(const char *start, const char *at)
{
	const size_t reach = MIN(at - start, MAX_LINE_BYTES);
	const char *newline = memrchr(at - reach, '\n', reach);

	return newline ? newline + 1 : at - reach;
}

/* Goes back from the end for as long as the lines are those of modules, or name nothing. */
static void list_symbols(struct dat_names *names, struct bytes text)
{
	names->start = (const char *)text.at;
	names->end = names->kernel_end = names->start + text.left;
	names->of_modules = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	while (names->kernel_end > names->start) {
		const char *line = line_of(names->start, names->kernel_end - 1);
		struct symbol symbol;

		if (read_symbol(line, names->kernel_end - line, &symbol)) {
			if (!memchr(line, '[', names->kernel_end - line))
				break;
			g_array_append_val(names->of_modules, symbol);
		}
		names->kernel_end = line;
	}
	g_array_sort(names->of_modules, by_address_and_place);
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
	g_array_unref(names->of_modules);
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

/* The first line of the kernel's that is past address, by halving the text itself. */
static const char *first_line_past(const struct dat_names *names, u64 address)
{
	const char *low = names->start, *high = names->kernel_end;

	while (low < high) {
		const char *middle = low + (high - low) / 2, *line = line_of(low, middle);
		const size_t reach = MIN(high - middle, MAX_LINE_BYTES);
		const char *last = memchr(middle, '\n', reach) ?: middle + reach - 1;
		struct symbol symbol = { 0 };

		read_symbol(line, last + 1 - line, &symbol);
		if (symbol.address <= address)
			low = last + 1;
		else
			high = line;
	}
	return low;
}

/*
 * These two replace *best with a nearer symbol, and return whether one lies past address. Of aliases,
 * the kernel prints the first.
 */
static bool search_kernel(const struct dat_names *names, u64 address, struct symbol *best)
{
	const char *past = first_line_past(names, address), *end = past;

	for (u32 i = 0; i < MAX_ALIASES && end > names->start; i++) {
		const char *line = line_of(names->start, end - 1);
		struct symbol symbol;

		if (read_symbol(line, end - line, &symbol)) {
			if (symbol.address < best->address || symbol.address > address)
				break;
			*best = symbol;
		}
		end = line;
	}
	return past < names->kernel_end;
}

static bool search_modules(const struct dat_names *names, u64 address, struct symbol *best)
{
	const struct symbol *symbols = (const void *)names->of_modules->data;
	const size_t below = count_up_to(symbols, names->of_modules->len, address);

	if (below && symbols[below - 1].address > best->address)
		*best = symbols[count_up_to(symbols, below, symbols[below - 1].address - 1)];
	return below < names->of_modules->len;
}

struct kallsym dat_names_function(void *context, u64 address)
{
	const struct dat_names *names = context;
	struct symbol best = { 0 };
	bool has_end = search_kernel(names, address, &best);
	g_autofree char *line = NULL;
	char *module;

	has_end |= search_modules(names, address, &best);
	if (!best.rest || (!has_end && best.address != address))
		return (struct kallsym){ 0 };
	line = g_strndup(best.rest + strlen(" T "),
			 MIN(names->end - best.rest - strlen(" T "), MAX_LINE_BYTES));
	*strchrnul(line, '\n') = '\0';
	module = strstr(line, "\t[");
	if (module) {
		module += strlen("\t[");
		*strchrnul(module, ']') = '\0';
	}
	line[strcspn(line, " \t")] = '\0';
	return (struct kallsym){ { best.address }, intern(line), intern(module) };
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
