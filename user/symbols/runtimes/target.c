// SPDX-License-Identifier: GPL-2.0
#include "symbols/runtimes/target.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "symbols/elf/identity.h"

/* A line never crosses a page, so it is readable as a whole or not at all. */
#define LINE_BYTES 1024U
#define CACHE_LINES 256U

/* A read from the cache costs 1. A look may thus fetch 32 MiB, or make two million small reads. */
#define LOOK_BUDGET (1 << 21)
#define FETCH_COST 64

#define MAX_MAPPINGS (1U << 17)
/* Nearly three million symbols. A sparse file can claim any number at no cost to its owner. */
#define MAX_SYMBOL_TABLE_BYTES (64U << 20)

struct target_cache {
	struct cache_line {
		u64 address;
		u32 look; /* in which it was fetched */
		bool is_readable;
		u8 bytes[LINE_BYTES];
	} lines[CACHE_LINES];
};

static void module_free(void *data)
{
	struct target_module *module = data;

	target_close_elf(module);
	g_free(module->path);
	g_free(module);
}

static struct target_module *module_of(struct target *target, GHashTable *by_path, const char *path,
				       const struct target_mapping *mapping)
{
	struct target_module *module = g_hash_table_lookup(by_path, path);

	if (!module) {
		module = g_new0(struct target_module, 1);
		module->path = g_strdup(path);
		module->name = strrchr(module->path, '/') + 1;
		module->fd = -1;
		g_ptr_array_add(target->modules, module);
		g_hash_table_insert(by_path, module->path, module);
	}
	/* V8 maps part of its code a second time, which may lie below the file's real start. */
	if (!module->first_end || (module->first_offset && !mapping->file_offset)) {
		module->start = mapping->start;
		module->first_end = mapping->end;
		module->first_offset = mapping->file_offset;
	}
	module->has_code |= mapping->executable;
	return module;
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". Modules outlive their mappings. */
static bool load_mappings(struct target *target)
{
	g_autofree char *text = target->source.read_proc(target->source.context, "maps");
	g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < target->modules->len; i++) {
		struct target_module *module = target->modules->pdata[i];

		g_hash_table_insert(by_path, module->path, module);
	}
	g_array_set_size(target->mappings, 0);
	for (char *rest = text, *line;
	     (line = strsep(&rest, "\n")) && target->mappings->len < MAX_MAPPINGS;) {
		struct target_mapping mapping = { 0 };
		char permissions[5] = "";
		int path = 0;

		if (sscanf(line, "%llx-%llx %4s %llx %*s %*s %n", &mapping.start, &mapping.end,
			   permissions, &mapping.file_offset, &path) != 4)
			continue;
		mapping.readable = permissions[0] == 'r';
		mapping.writable = permissions[1] == 'w';
		mapping.executable = permissions[2] == 'x';
		mapping.shared = permissions[3] == 's';
		if (g_str_has_suffix(line, " (deleted)"))
			*strrchr(line, ' ') = '\0';
		if (line[path] == '/')
			mapping.module = module_of(target, by_path, line + path, &mapping);
		g_array_append_val(target->mappings, mapping);
	}
	target->mappings_are_fresh = true;
	return target->mappings->len;
}

struct target *target_new(u32 pid, struct target_source source, GError **error)
{
	g_autoptr(target_t) target = g_new0(struct target, 1);

	target->pid = pid;
	target->source = source;
	target->mappings = g_array_new(false, false, sizeof(struct target_mapping));
	target->modules = g_ptr_array_new_with_free_func(module_free);
	target->threads = g_array_new(false, true, sizeof(struct target_thread));
	target->cache = g_new0(struct target_cache, 1);
	if (!load_mappings(target)) {
		fail(error, "it had exited, or its memory may not be read");
		return NULL;
	}
	return g_steal_pointer(&target);
}

void target_free(struct target *target)
{
	target->source.close(target->source.context);
	g_free(target->cache);
	g_array_unref(target->threads);
	g_ptr_array_unref(target->modules);
	g_array_unref(target->mappings);
	g_free(target);
}

static char *read_thread_file(struct target *target, u32 tid, const char *file)
{
	g_autofree char *name = g_strdup_printf("task/%u/%s", tid, file);

	return target->source.read_proc(target->source.context, name);
}

/* The NSpid line has the thread's id in each pid namespace, with its own last. */
static u32 own_tid_of(struct target *target, const GArray *earlier, u32 tid)
{
	g_autofree char *status = NULL;
	char *line;

	for (guint i = 0; i < earlier->len; i++)
		if (g_array_index(earlier, struct target_thread, i).tid == tid)
			return g_array_index(earlier, struct target_thread, i).own_tid;
	status = read_thread_file(target, tid, "status");
	line = status ? strstr(status, "\nNSpid:\t") : NULL;
	if (!line)
		return tid;
	*strchrnul(line + 1, '\n') = '\0';
	return strtoul(strrchr(line, '\t'), NULL, 10);
}

static void read_system_call(struct target *target, struct target_thread *thread)
{
	g_autofree char *call = read_thread_file(target, thread->tid, "syscall");
	u64 *word = thread->arguments;

	thread->is_blocked = call &&
			     sscanf(call, "%ld %llx %llx %llx %llx %llx %llx %llx %llx",
				    &thread->syscall, &word[0], &word[1], &word[2], &word[3],
				    &word[4], &word[5], &thread->sp, &thread->ip) == 9;
}

bool target_thread_still_waits(struct target *target, const struct target_thread *thread)
{
	struct target_thread now = { .tid = thread->tid };

	read_system_call(target, &now);
	return now.is_blocked && now.syscall == thread->syscall && now.sp == thread->sp;
}

static void add_thread(struct target *target, const GArray *earlier, u32 tid)
{
	g_autofree char *counts = read_thread_file(target, tid, "schedstat");
	struct target_thread thread = { .tid = tid, .own_tid = own_tid_of(target, earlier, tid) };

	read_system_call(target, &thread);
	if (counts && strrchr(counts, ' '))
		thread.runs = strtoull(strrchr(counts, ' '), NULL, 10);
	g_array_append_val(target->threads, thread);
}

void target_begin_look(struct target *target, const u32 *tids, u32 count)
{
	const struct target_source *source = &target->source;
	g_autoptr(GArray) earlier = target->threads;
	g_autofree char *list = count ? NULL : source->read_proc(source->context, "task");

	target->mappings_are_fresh = !target->look++;
	target->budget = LOOK_BUDGET;
	target->threads = g_array_new(false, true, sizeof(struct target_thread));
	for (u32 i = 0; i < MIN(count, TARGET_MAX_THREADS); i++)
		add_thread(target, earlier, tids[i]);
	for (char *rest = list, *line;
	     (line = strsep(&rest, "\n")) && *line && target->threads->len < TARGET_MAX_THREADS;)
		add_thread(target, earlier, strtoul(line, NULL, 10));
	target->now_ns = source->clock_ns(source->context, CLOCK_MONOTONIC);
	target->realtime_ns = source->clock_ns(source->context, CLOCK_REALTIME);
}

const struct target_thread *target_own_thread(const struct target *target, u32 own_tid)
{
	for (guint i = 0; i < target->threads->len; i++)
		if (g_array_index(target->threads, struct target_thread, i).own_tid == own_tid)
			return &g_array_index(target->threads, struct target_thread, i);
	return NULL;
}

static int compare_with_mapping(const void *key, const void *element)
{
	const struct target_mapping *mapping = element;
	const u64 address = *(const u64 *)key;

	return (address >= mapping->end) - (address < mapping->start);
}

static const struct target_mapping *known_mapping(const struct target *target, u64 address)
{
	const GArray *all = target->mappings;

	return bsearch(&address, all->data, all->len, sizeof(struct target_mapping),
		       compare_with_mapping);
}

/*
 * A stray pointer may lead to a device's registers, which /proc/PID/mem would really read, and so
 * disturb. Devices are mapped as shared, and no runtime keeps its timers in shared memory.
 */
static bool may_read(const struct target *target, u64 address)
{
	const struct target_mapping *mapping = known_mapping(target, address);

	return !mapping || !mapping->shared;
}

static const struct cache_line *fetch_line(struct target *target, u64 address)
{
	const u64 hash = address / LINE_BYTES * 0x9e3779b97f4a7c15ULL;
	struct cache_line *line = &target->cache->lines[(hash >> 32) % CACHE_LINES];

	if (--target->budget < 0)
		return NULL;
	if (line->address != address || line->look != target->look) {
		target->budget -= FETCH_COST;
		target->reads++;
		line->address = address;
		line->look = target->look;
		line->is_readable = may_read(target, address) &&
				    target->source.read_memory(target->source.context, address,
							       line->bytes, LINE_BYTES);
	}
	return line->is_readable ? line : NULL;
}

bool target_read(struct target *target, u64 address, void *buffer, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		const u64 offset = (address + done) % LINE_BYTES;
		const struct cache_line *line = fetch_line(target, address + done - offset);

		if (!line) {
			memset(buffer, 0, size);
			return false;
		}
		part = MIN(size - done, LINE_BYTES - offset);
		memcpy((u8 *)buffer + done, line->bytes + offset, part);
	}
	return true;
}

static u64 read_number(struct target *target, u64 address, size_t size)
{
	u64 value = 0;

	target_read(target, address, &value, size);
	return GUINT64_FROM_LE(value);
}

u64 target_u64(struct target *target, u64 address)
{
	return read_number(target, address, sizeof(u64));
}

u32 target_u32(struct target *target, u64 address)
{
	return read_number(target, address, sizeof(u32));
}

u16 target_u16(struct target *target, u64 address)
{
	return read_number(target, address, sizeof(u16));
}

u8 target_u8(struct target *target, u64 address)
{
	return read_number(target, address, sizeof(u8));
}

bool target_text_is(struct target *target, u64 address, const char *text)
{
	const size_t size = strlen(text) + 1;
	char bytes[MAX_RUNTIME_NAME];

	return size <= sizeof(bytes) && target_read(target, address, bytes, size) &&
	       !memcmp(bytes, text, size);
}

const char *runtime_name(const char *bytes, size_t length)
{
	g_autofree char *name = NULL;

	if (!length || length > MAX_RUNTIME_NAME || !g_utf8_validate_len(bytes, length, NULL))
		return NULL;
	for (size_t i = 0; i < length; i++)
		if (g_ascii_iscntrl(bytes[i]))
			return NULL;
	name = g_strndup(bytes, length);
	return intern(name);
}

const char *target_name(struct target *target, u64 address, size_t length)
{
	char bytes[MAX_RUNTIME_NAME];

	return length <= sizeof(bytes) && target_read(target, address, bytes, length) ?
		       runtime_name(bytes, length) :
		       NULL;
}

const char *target_c_name(struct target *target, u64 address)
{
	size_t length = 0;

	while (length <= MAX_RUNTIME_NAME && target_u8(target, address + length))
		length++;
	return target_name(target, address, length);
}

/* Reading the mappings again is dear, so it waits for a readable address that they do not have. */
const struct target_mapping *target_mapping_at(struct target *target, u64 address)
{
	u8 byte;

	do {
		const struct target_mapping *found = known_mapping(target, address);

		if (found)
			return found;
	} while (!target->mappings_are_fresh && target_read(target, address, &byte, 1) &&
		 load_mappings(target));
	return NULL;
}

struct target_module *target_module(struct target *target, const char *pattern)
{
	for (guint i = 0; i < target->modules->len; i++) {
		struct target_module *module = target->modules->pdata[i];

		if (module->has_code && !fnmatch(pattern, module->name, 0))
			return module;
	}
	return NULL;
}

static bool find_bias(struct target_module *module)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD) {
			module->bias = module->start - module->first_offset -
				       (segment.p_vaddr - segment.p_offset);
			return true;
		}
	}
	return false;
}

Elf *target_elf(struct target *target, struct target_module *module)
{
	if (module->was_opened)
		return module->elf;
	module->was_opened = true;
	module->fd = target->source.open_mapped(target->source.context, module->start,
						module->first_end, module->path);
	module->elf = elf_of(module->fd);
	if (module->elf && (gelf_getclass(module->elf) != ELFCLASS64 || !find_bias(module)))
		g_clear_pointer(&module->elf, elf_end);
	return module->elf;
}

void target_close_elf(struct target_module *module)
{
	g_clear_pointer(&module->elf, elf_end);
	if (module->fd >= 0)
		close(module->fd);
	module->fd = -1;
	module->was_opened = false;
}

/* libelf may copy a section of another type as a whole, however large it is. */
static Elf_Data *string_table(Elf *elf, size_t index)
{
	Elf_Scn *section = elf_getscn(elf, index);
	GElf_Shdr header;

	return gelf_getshdr(section, &header) && header.sh_type == SHT_STRTAB ?
		       elf_getdata(section, NULL) :
		       NULL;
}

static bool visit_table(struct target_module *module, const char *section, const char *prefix,
			symbol_visitor visit, void *context)
{
	const size_t length = strlen(prefix);
	GElf_Shdr header;
	Elf_Scn *found = elf_section(module->elf, section, &header);
	Elf_Data *table = found && header.sh_size <= MAX_SYMBOL_TABLE_BYTES ?
				  elf_getdata(found, NULL) :
				  NULL;
	Elf_Data *names = table ? string_table(module->elf, header.sh_link) : NULL;
	GElf_Sym symbol;

	if (!names || !names->d_buf || !names->d_size || ((char *)names->d_buf)[names->d_size - 1])
		return true;
	for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
		const char *name = (const char *)names->d_buf +
				   MIN(symbol.st_name, names->d_size - 1);

		if (symbol.st_shndx != SHN_UNDEF && !strncmp(name, prefix, length) &&
		    !visit(context, name, module->bias + symbol.st_value, symbol.st_size))
			return false;
	}
	return true;
}

void target_visit_symbols(struct target *target, struct target_module *module, const char *prefix,
			  symbol_visitor visit, void *context)
{
	if (module && target_elf(target, module) &&
	    visit_table(module, ".dynsym", prefix, visit, context))
		visit_table(module, ".symtab", prefix, visit, context);
}

struct wanted_symbol {
	const char *name;
	u64 address;
};

static bool keep_if_wanted(void *context, const char *name, u64 address, u64 size)
{
	struct wanted_symbol *wanted = context;

	if (!strcmp(name, wanted->name))
		wanted->address = address;
	return !wanted->address;
}

u64 target_symbol(struct target *target, struct target_module *module, const char *name)
{
	struct wanted_symbol wanted = { name };

	target_visit_symbols(target, module, name, keep_if_wanted, &wanted);
	return wanted.address;
}
