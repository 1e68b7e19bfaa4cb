// SPDX-License-Identifier: GPL-2.0
#include "import/perf_data/kernel_symbols.h"

#include <unistd.h>

#include "base/sysfs.h"
#include "symbols/kernel_build.h"

#define KEPT_BITS 14
/* KASLR moves the kernel by whole pages. */
#define PAGE_OFFSET_MASK 0xfff

/* How far a list's symbols of modules hold. Modules are loaded anywhere, and at any time. */
enum module_trust {
	MODULES_UNKNOWN,
	MODULES_IF_STILL_LOADED,
	MODULES_AS_LISTED,
};

struct kernel_symbols {
	GArray *modules; /* of struct kallsym, with no symbols */
	GArray *functions; /* of struct kallsym: those that the file names itself */
	struct kernel_build build;
	const char *anchor;
	u64 anchor_address; /* 0 if it was hidden from perf */
	bool may_be_running;

	struct symbols *symbols;
	struct search search;
	const char *release;
	char *given; /* until it is settled */
	bool was_searched;
	struct kallsyms list; /* its functions are NULL if there is none */
	u64 slide; /* from its addresses to the recorded ones */
	enum module_trust trust;
	u64 kept[2][1 << KEPT_BITS]; /* a direct-mapped cache of addresses, by is_return */
};

struct kernel_symbols *kernel_symbols_new(void)
{
	struct kernel_symbols *kernel = g_new0(struct kernel_symbols, 1);

	kernel->modules = g_array_new(FALSE, FALSE, sizeof(struct kallsym));
	kernel->functions = g_array_new(FALSE, FALSE, sizeof(struct kallsym));
	kernel_build_init(&kernel->build);
	/* Address 0 belongs in the first place, and must not seem to be there already. */
	kernel->kept[false][0] = 1;
	kernel->kept[true][0] = 1;
	return kernel;
}

void kernel_symbols_free(struct kernel_symbols *kernel)
{
	g_array_unref(kernel->modules);
	g_array_unref(kernel->functions);
	kernel_build_clear(&kernel->build);
	search_clear(&kernel->search);
	kallsyms_clear(&kernel->list);
	g_free(kernel->given);
	g_free(kernel);
}

void kernel_symbols_add_module(struct kernel_symbols *kernel, const char *module, u64 start,
			       u64 end)
{
	const struct kallsym range = { { start, end },
				       .module = strcmp(module, KERNEL_MODULE) ? module : NULL };

	/* Under kptr_restrict, all of them start at 0. */
	if (start || !range.module)
		g_array_append_val(kernel->modules, range);
}

void kernel_symbols_add_build(struct kernel_symbols *kernel, const char *module,
			      const char *identity)
{
	kernel_build_add(&kernel->build, module, identity, 0);
}

void kernel_symbols_add_anchor(struct kernel_symbols *kernel, const char *symbol, u64 address)
{
	kernel->anchor = symbol;
	kernel->anchor_address = *symbol ? address : 0;
}

void kernel_symbols_add_function(struct kernel_symbols *kernel, u64 start, u64 size,
				 const char *name, const char *module)
{
	if (*name)
		g_array_append_vals(
			kernel->functions,
			&(struct kallsym){ { start, start + size }, intern(name), module }, 1);
}

void kernel_symbols_give_list(struct kernel_symbols *kernel, char *text)
{
	g_free(kernel->given);
	/* A copy that came through adb shell has CR LF. */
	kernel->given = text ? g_strdelimit(text, "\r", '\n') : NULL;
}

void kernel_symbols_may_be_running(struct kernel_symbols *kernel)
{
	kernel->may_be_running = true;
}

/* 0 if the list lacks it, or hides its addresses. */
static u64 listed_address(const char *text, const char *symbol)
{
	g_autofree char *ending = g_strdup_printf(" %s\n", symbol);
	const char *line = strstr(text, ending);

	while (line && line > text && line[-1] != '\n')
		line--;
	return line ? g_ascii_strtoull(line, NULL, 16) : 0;
}

/* Takes text, which may be NULL. One that may be of another boot needs the anchor. */
static bool use_list(struct kernel_symbols *kernel, char *text, enum module_trust trust)
{
	const u64 listed = text && kernel->anchor_address ? listed_address(text, kernel->anchor) :
							    0;

	kernel->slide = listed ? kernel->anchor_address - listed : 0;
	kernel->trust = kernel->slide ? MODULES_UNKNOWN : trust;
	if ((!listed && trust != MODULES_AS_LISTED) || kernel->slide & PAGE_OFFSET_MASK) {
		g_free(text);
		return false;
	}
	kallsyms_parse(&kernel->list, text);
	if (kernel->list.functions->len)
		return true;
	kallsyms_clear(&kernel->list);
	kernel->list.text = NULL;
	return false;
}

/* Its symbols as /proc/kallsyms would list them, to be freed. Takes fd, which may be -1. */
static char *list_of_vmlinux(int fd)
{
	Elf *elf = elf_of(fd);
	GElf_Shdr table, section;
	Elf_Data *data = elf ? elf_getdata(elf_section(elf, ".symtab", &table), NULL) : NULL;
	GString *text = g_string_new(NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);

		/* Arm marks its code and data with symbols such as $x. */
		if (name && *name && !strchr("$.", *name) &&
		    gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &section))
			g_string_append_printf(text, "%llx %c %s\n", (u64)symbol.st_value,
					       section.sh_flags & SHF_EXECINSTR ? 't' : 'd', name);
	}
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return g_string_free(text, FALSE);
}

static const char *build_of(const struct kernel_symbols *kernel, const char *module)
{
	const struct module_build *build = g_hash_table_lookup(kernel->build.modules, module);

	return build ? build->identity : NULL;
}

/* Without a build ID, the running kernel must also be just where the recorded one was. */
static bool use_running_kernel(struct kernel_symbols *kernel, const char *identity)
{
	g_autofree char *running = identity_of_notes("/sys/kernel/notes");
	g_autofree char *text = NULL;

	if (identity ? g_strcmp0(identity, running) != 0 : !kernel->may_be_running)
		return false;
	text = sysfs_text("/proc/kallsyms");
	return text &&
	       (identity || listed_address(text, kernel->anchor) == kernel->anchor_address) &&
	       use_list(kernel, g_steal_pointer(&text), MODULES_IF_STILL_LOADED);
}

/* Only a list of the same build will do: the running kernel's, perf's copy of one, or a vmlinux's. */
static void search_list(struct kernel_symbols *kernel)
{
	g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
	const char *identity = build_of(kernel, KERNEL_MODULE);

	if (!kernel->anchor_address || use_running_kernel(kernel, identity) || !identity)
		return;
	search_add_perf_cache(&kernel->search, copies, identity, "kallsyms");
	for (guint i = 0; i < copies->len; i++)
		if (use_list(kernel, sysfs_text("%s", (char *)copies->pdata[i]), MODULES_UNKNOWN))
			return;
	use_list(kernel,
		 list_of_vmlinux(
			 search_kernel_file(&kernel->search, kernel->release, NULL, identity)),
		 MODULES_UNKNOWN);
}

bool kernel_symbols_are_known(struct kernel_symbols *kernel)
{
	if (!kernel->was_searched && !kernel->list.functions)
		search_list(kernel);
	kernel->was_searched = true;
	return kernel->list.functions;
}

const struct kallsym *find_sole_function(const GArray *functions, u64 address)
{
	const struct kallsym *found = spans_find(functions, address, NULL);
	const struct kallsym *other = found ? spans_find(functions, address, found) : NULL;

	return other && other->symbol != found->symbol ? NULL : found;
}

/* Whether the module is loaded where it was, and is not known to be another build. */
static bool is_still_loaded(const struct kernel_symbols *kernel, const struct kallsym *range)
{
	const char *identity = build_of(kernel, range->module);
	g_autofree char *notes = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id",
						 range->module);
	g_autofree char *loaded = identity ? identity_of_notes(notes) : NULL;
	g_autofree char *text = sysfs_text("/sys/module/%s/sections/.text", range->module);

	return !g_strcmp0(identity, loaded) && text &&
	       g_ascii_strtoull(text, NULL, 16) == range->span.start;
}

/* range is where the file says that the address was, or NULL. */
static bool is_trusted(const struct kernel_symbols *kernel, const struct kallsym *listed,
		       const struct kallsym *range)
{
	const char *module = range ? range->module : NULL;

	if (!listed->module || kernel->trust == MODULES_UNKNOWN)
		return !listed->module;
	if (!module)
		return kernel->trust == MODULES_AS_LISTED;
	return !strcmp(module, listed->module) &&
	       (kernel->trust == MODULES_AS_LISTED || is_still_loaded(kernel, range));
}

struct kallsym kernel_symbols_find(void *context, u64 address)
{
	struct kernel_symbols *kernel = context;
	const struct kallsym *range = spans_find(kernel->modules, address, NULL);
	const struct kallsym *found = find_sole_function(kernel->functions, address);

	if (found)
		return *found;
	if (kernel_symbols_are_known(kernel))
		found = spans_find(kernel->list.functions, address - kernel->slide, NULL);
	if (found && is_trusted(kernel, found, range))
		return (struct kallsym){ { found->span.start + kernel->slide },
					 found->symbol,
					 found->module };
	return (struct kallsym){ .module = range ? range->module : NULL };
}

static bool name_address(void *kernel, struct pwr_symbol *symbol)
{
	const struct kallsym found = kernel_symbols_find(kernel, symbol->address);

	symbol->start = found.span.start;
	g_strlcpy(symbol->name, found.symbol ?: "", sizeof(symbol->name));
	g_strlcpy(symbol->module, found.module ?: "", sizeof(symbol->module));
	return found.symbol;
}

bool kernel_symbols_settle(struct kernel_symbols *kernel, struct symbols *symbols,
			   const char *sysroot, const char *release)
{
	spans_sort(kernel->modules);
	spans_sort(kernel->functions);
	kernel->symbols = symbols;
	kernel->search.sysroot = g_strdup(sysroot);
	kernel->release = release;
	symbols_use_namer(symbols, name_address, kernel);
	return !kernel->given ||
	       use_list(kernel, g_steal_pointer(&kernel->given), MODULES_AS_LISTED);
}

static const char *why_unnamed(struct kernel_symbols *kernel, const char *module)
{
	if (module && kernel->trust != MODULES_AS_LISTED)
		return "perf.data has no names for a module; import it again with --kallsyms and a copy of /proc/kallsyms from that boot";
	if (!kernel_symbols_are_known(kernel))
		return "perf.data has no names for the kernel; " HOW_TO_NAME_THE_KERNEL;
	return "the kernel has no symbol for the address";
}

void kernel_symbols_keep(struct kernel_symbols *kernel, u64 address, bool is_return)
{
	u64 *kept = &kernel->kept[is_return][address * 0x9e3779b97f4a7c15ULL >> (64 - KEPT_BITS)];
	struct kallsym found;

	if (*kept == address)
		return;
	*kept = address;
	found = kernel_symbols_find(kernel, address - is_return);
	/* A precise event may pair an address in the program with the mode of its interrupt. */
	if ((s64)kernel->anchor_address < 0 && (s64)address >= 0)
		symbols_kernel_unnamed(
			kernel->symbols, address, is_return, UNKNOWN_PATH,
			"sampled in the kernel's mode, at an address outside the kernel");
	else if (found.symbol)
		symbols_kernel(kernel->symbols, address, 0, is_return);
	else
		symbols_kernel_unnamed(kernel->symbols, address, is_return, found.module,
				       why_unnamed(kernel, found.module));
}

void kernel_symbols_write_builds(const struct kernel_symbols *kernel, struct writer *writer)
{
	kernel_build_write(&kernel->build, writer);
}
