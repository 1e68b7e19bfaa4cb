// SPDX-License-Identifier: GPL-2.0
#include "import/ftrace/printed_code.h"

#include "symbols/elf/names.h"
#include "symbols/imported.h"
#include "symbols/symbols.h"

/* An address is the file's number above the function's, and that above the offset into it. */
#define OFFSET_BITS 24
#define FUNCTION_BITS 22
#define FILE_SHIFT (OFFSET_BITS + FUNCTION_BITS)
#define MAX_FILES (1U << 16)
#define FIRST_ADDRESS (1ULL << 62)
#define OFFSET_MASK ((1U << OFFSET_BITS) - 1)

struct printed_code {
	struct symbols *symbols;
	GHashTable *files; /* path -> its first address */
	GHashTable *numbers; /* a function's name -> its number, plus one */
	GPtrArray *names; /* by number; interned */
	GHashTable *processes;
};

static void find_name(void *context, const char *path, u64 key, struct location *location)
{
	const struct printed_code *code = context;

	location->function = code->names->pdata[key >> OFFSET_BITS];
	location->offset = key & OFFSET_MASK;
	if (g_str_has_prefix(location->function, "0x"))
		location->why_unnamed = intern(
			"perf script had no name for it; run that where the binary and its symbols are");
}

struct printed_code *printed_code_new(void)
{
	struct printed_code *code = g_new(struct printed_code, 1);

	*code = (struct printed_code){
		.symbols = symbols_open(NULL, NULL, NULL),
		.files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.names = g_ptr_array_new(),
		.processes = g_hash_table_new(NULL, NULL),
	};
	symbols_set_origin(code->symbols, intern(""), (struct code_namer){ find_name, code });
	return code;
}

void printed_code_free(struct printed_code *code)
{
	symbols_close(code->symbols);
	g_hash_table_unref(code->files);
	g_hash_table_unref(code->numbers);
	g_ptr_array_unref(code->names);
	g_hash_table_unref(code->processes);
	g_free(code);
}

/* 0 if there is no room for it. */
static u64 start_of_file(struct printed_code *code, const char *path)
{
	u64 start = GPOINTER_TO_SIZE(g_hash_table_lookup(code->files, path));
	struct maps *maps = symbols_maps(code->symbols);
	const u64 count = g_hash_table_size(code->files);

	if (start || count == MAX_FILES || strlen(path) > PATH_MAX || !strcmp(path, JIT_PATH))
		return start;
	start = FIRST_ADDRESS + (count << FILE_SHIFT);
	g_hash_table_insert(code->files, g_strdup(path), GSIZE_TO_POINTER(start));
	maps_add(maps, 0,
		 &(struct change){ .start = start,
				   .end = start + (1ULL << FILE_SHIFT),
				   .file = maps_file(maps, path, IDENTITY_UNRECORDED) });
	return start;
}

/* Plus one; 0 if there is no room for it. */
static u64 number_of(struct printed_code *code, const char *symbol)
{
	const u64 number = GPOINTER_TO_SIZE(g_hash_table_lookup(code->numbers, symbol));

	if (number || code->names->len == 1U << FUNCTION_BITS)
		return number;
	g_ptr_array_add(code->names,
			(char *)(g_str_has_suffix(symbol, "@plt") ? intern(symbol) :
								    name_tidy(symbol)));
	g_hash_table_insert(code->numbers, g_strdup(symbol), GSIZE_TO_POINTER(code->names->len));
	return code->names->len;
}

u64 printed_code_address(struct printed_code *code, const struct printed_frame *frame,
			 bool is_return)
{
	const u64 start = frame->path ? start_of_file(code, frame->path) : 0;
	const u64 number =
		start ? number_of(code, frame->symbol ?: name_of_address(frame->address)) : 0;
	/* A return address is looked up one byte back, so 1 stands for an unknown offset. */
	const u64 offset = frame->offset && frame->offset <= OFFSET_MASK ? frame->offset :
									   is_return;
	const u64 address = start + ((number - 1) << OFFSET_BITS) + offset;

	if (!number)
		return frame->address % FIRST_ADDRESS;
	symbols_user(code->symbols, 0, address, 0, is_return);
	return address;
}

bool printed_code_has(u64 address)
{
	return address >= FIRST_ADDRESS;
}

void printed_code_add_process(struct printed_code *code, u32 pid)
{
	if (pid && g_hash_table_add(code->processes, GUINT_TO_POINTER(pid)))
		maps_add(symbols_maps(code->symbols), pid, &(struct change){ .kind = CHANGE_FORK });
}

void printed_code_save(struct printed_code *code, struct writer *writer)
{
	GHashTableIter iter;
	void *pid;

	if (!code->names->len)
		return;
	/* Only processes that were consulted are saved. */
	g_hash_table_iter_init(&iter, code->processes);
	while (g_hash_table_iter_next(&iter, &pid, NULL))
		maps_find(symbols_maps(code->symbols), GPOINTER_TO_UINT(pid), FIRST_ADDRESS, 0);
	symbols_save(code->symbols, writer);
}
