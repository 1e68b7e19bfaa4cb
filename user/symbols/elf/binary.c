// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/binary.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>

#include "symbols/files/memo.h"

/* Where a module's sections are laid out. Not 0, which in debug information means dropped code. */
#define RELOCATABLE_BASE 0x10000
#define MAX_OVERLAPPING_SPANS 4096

static struct span *span_at(const GArray *spans, size_t index)
{
	return (void *)(spans->data + index * g_array_get_element_size((GArray *)spans));
}

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->end < b->end) - (a->end > b->end);
}

/* How many of the first spans are where sorting would put them. In kallsyms, most are. */
static guint count_settled(const GArray *spans)
{
	guint settled = MIN(spans->len, 1U);

	while (settled < spans->len &&
	       compare_spans(span_at(spans, settled - 1), span_at(spans, settled)) <= 0)
		settled++;
	for (guint i = settled; i < spans->len; i++)
		while (settled && compare_spans(span_at(spans, settled - 1), span_at(spans, i)) > 0)
			settled--;
	return settled;
}

static void sort_from(GArray *spans, guint first)
{
	g_autoptr(GArray) rest = g_array_new(FALSE, FALSE, g_array_get_element_size(spans));

	g_array_append_vals(rest, span_at(spans, first), spans->len - first);
	g_array_sort(rest, compare_spans);
	memcpy(span_at(spans, first), rest->data,
	       (size_t)rest->len * g_array_get_element_size(rest));
}

void spans_sort(GArray *spans)
{
	const guint settled = count_settled(spans);
	u64 reach = 0;

	if (settled < spans->len / 2)
		g_array_sort(spans, compare_spans);
	else if (settled < spans->len)
		sort_from(spans, settled);
	for (guint i = 0; i < spans->len; i++) {
		struct span *span = span_at(spans, i);

		reach = MAX(reach, span->end);
		span->reach = reach;
	}
}

const void *spans_find(const GArray *spans, u64 address, const void *after)
{
	size_t low = 0, high = spans->len;

	if (after)
		high = ((const char *)after - spans->data) /
		       g_array_get_element_size((GArray *)spans);
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (span_at(spans, middle)->start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && high - low <= MAX_OVERLAPPING_SPANS) {
		const struct span *span = span_at(spans, low);

		if (span->end > address)
			return span;
		if (span->reach <= address)
			break;
	}
	return NULL;
}

enum detail binary_detail(struct binary *binary)
{
	g_autoptr(Elf) debug = NULL;

	if (binary->debug_searched)
		return binary->detail;
	binary->debug_searched = true;
	binary->debug_fd = search_debug_file(binary->search, binary->path, binary->identity,
					     binary->elf);
	binary->debug_stamp = memo_stamp(binary->debug_fd);
	debug = elf_of(binary->debug_fd);
	binary->detail = elf_detail(debug ?: binary->elf);
	return binary->detail;
}

/* dwz moves what several debug files have in common into one more file. */
static int open_shared_debug_file(struct binary *binary)
{
	g_autofree char *identity = NULL;
	const void *build_id;
	const char *path;
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &bias);
	ssize_t size = dwarf ? dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &build_id) : 0;

	if (size <= 0)
		return -1;
	identity = identity_from_build_id(build_id, size);
	return search_debug_file(binary->search, path, identity, NULL);
}

/* In place of libdwfl's own search, which knows no sysroot and may go to the network. */
static int find_debuginfo(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
			  const char *file, const char *link, GElf_Word crc, char **found)
{
	struct binary *binary = *user_data;
	Dwarf_Addr debug_bias;
	int fd;

	dwfl_module_info(module, NULL, NULL, NULL, &debug_bias, NULL, NULL, NULL);
	if (debug_bias != (Dwarf_Addr)-1)
		return open_shared_debug_file(binary);
	binary_detail(binary);
	fd = binary->debug_fd;
	binary->debug_fd = -1;
	return fd;
}

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = find_debuginfo,
	.section_address = dwfl_offline_section_address,
};

static bool needs_libraries(Elf *elf)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_section(elf, ".dynamic", &header), NULL);
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
		if (entry.d_tag == DT_NEEDED)
			return true;
	}
	return false;
}

/* A debug file keeps the program headers, but not the dynamic section. */
static bool has_interpreter(Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_INTERP)
			return true;
	}
	return false;
}

static bool read_header(struct binary *binary, int fd)
{
	g_autoptr(Elf) elf = elf_of(fd);
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header))
		return false;
	binary->machine = header.e_machine;
	binary->type = header.e_type;
	binary->has_code = elf_has_code(elf);
	binary->is_static = !has_interpreter(elf) && !needs_libraries(elf);
	binary->is_go = elf_is_go(elf);
	return true;
}

static void free_binary(void *data)
{
	struct binary *binary = data;

	g_clear_pointer(&binary->functions, g_array_unref);
	g_clear_pointer(&binary->by_symbol, g_hash_table_unref);
	g_clear_pointer(&binary->frame_spans, g_array_unref);
	g_clear_pointer(&binary->plt_targets, g_hash_table_unref);
	g_clear_pointer(&binary->units, g_array_unref);
	g_clear_pointer(&binary->subprograms, g_hash_table_unref);
	if (binary->debug_fd >= 0)
		close(binary->debug_fd);
	g_free(binary->go_table);
	dwfl_end(binary->dwfl);
	g_free(binary->path);
	g_free(binary->identity);
	g_free(binary->memo_key);
	g_free(binary->debug_stamp);
	g_free(binary);
}

static struct binary *read_binary(struct search *search, const char *path, const char *identity,
				  int fd)
{
	struct binary *binary;
	void **user_data;
	Dwarf_Addr bias;

	if (fd < 0)
		return NULL;
	binary = g_new0(struct binary, 1);
	binary->search = search;
	binary->path = g_strdup(path);
	binary->identity = g_strdup(identity);
	binary->debug_fd = -1;
	binary->dwfl = dwfl_begin(&callbacks);
	if (binary->dwfl && read_header(binary, fd))
		binary->module = dwfl_report_elf(binary->dwfl, path, path, fd,
						 binary->type == ET_REL ? RELOCATABLE_BASE : 0,
						 true);
	if (binary->module) {
		dwfl_report_end(binary->dwfl, NULL, NULL);
		dwfl_module_info(binary->module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
		*user_data = binary;
		binary->elf = dwfl_module_getelf(binary->module, &bias);
	} else {
		close(fd);
	}
	if (!binary->elf)
		g_clear_pointer(&binary, free_binary);
	else if (binary->is_go)
		binary->go_table = gopclntab_open(binary->elf, NULL);
	return binary;
}

/* A mapped file that was rewritten may be shorter, and reading past its end would be fatal. */
static bool has_same_debug_file(struct binary *binary)
{
	g_autofree char *stamp = NULL;
	int fd;

	if (!binary->debug_searched)
		return true;
	fd = search_debug_file(binary->search, binary->path, binary->identity, binary->elf);
	stamp = memo_stamp(fd);
	if (fd >= 0)
		close(fd);
	return !g_strcmp0(stamp, binary->debug_stamp);
}

struct binary *binary_open(struct search *search, const char *path, const char *identity, int fd)
{
	g_autofree char *stamp = memo_stamp(fd);
	g_autofree char *key = stamp ? g_strjoin(" ", stamp, identity, path, NULL) : NULL;
	struct binary *binary = memo_take(key);

	if (binary) {
		binary->search = search;
		if (has_same_debug_file(binary)) {
			close(fd);
			return binary;
		}
		free_binary(binary);
	}
	binary = read_binary(search, path, identity, fd);
	if (binary)
		binary->memo_key = g_steal_pointer(&key);
	return binary;
}

void binary_close(struct binary *binary)
{
	if (binary)
		memo_put(binary->memo_key, binary, free_binary);
}

bool binary_address(const struct binary *binary, u64 file_offset, u64 *address)
{
	GElf_Phdr segment;

	for (int i = 0; binary->has_code && gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD &&
		    file_offset - segment.p_offset < segment.p_filesz) {
			*address = file_offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

Dwarf_Frame *binary_frame(struct binary *binary, u64 address)
{
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *table = dwfl_module_eh_cfi(binary->module, &bias);

	if (table && !dwarf_cfi_addrframe(table, address - bias, &frame))
		return frame;
	/* C without unwind tables, and Go before 1.18, have .debug_frame instead. */
	table = dwfl_module_dwarf_cfi(binary->module, &bias);
	return table && !dwarf_cfi_addrframe(table, address - bias, &frame) ? frame : NULL;
}
