// SPDX-License-Identifier: GPL-2.0
#include "symbols/kernel.h"

#include "base/sysfs.h"
#include "symbols/elf/names.h"
#include "symbols/place.h"

/* KASLR moves the kernel by whole pages. */
#define PAGE_OFFSET_MASK 0xfff
#define SLIDE_WITNESSES 8
/* A module may come or go, so "no such symbol" holds only this long before and after. */
#define REFUSAL_HOLDS_NS (100 * NSEC_PER_MSEC)
#define MAX_NAMES_PER_ADDRESS 4096

/* What was at an address for some time. */
struct kernel_name {
	struct place place;
	const char *symbol; /* as the kernel spells it; interned */
	u64 from_ns;
	u64 until_ns;
	u32 round; /* in which a namer last confirmed it, or 0 */
	bool queued;
	struct kernel_name *next;
};

struct kernel_address {
	struct place id; /* only its key and is_return */
	struct kernel_name *names; /* the latest to be learnt comes first */
	u32 nr_names;
	struct kernel_name *unnamed;
	u64 refused_ns;
	u32 refused_round;
};

static void free_name(void *data)
{
	struct kernel_name *name = data;

	place_clear(&name->place);
	g_free(name);
}

void kernel_init(struct kernel *kernel, struct search *search)
{
	*kernel = (struct kernel){
		.search = search,
		.release = "",
		.addresses = place_table_new(g_free),
		.names = g_ptr_array_new_with_free_func(free_name),
		.unsaved = g_ptr_array_new(),
		.round = 1,
		.binaries = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)binary_close),
	};
	kernel_build_init(&kernel->build);
}

void kernel_clear(struct kernel *kernel)
{
	g_hash_table_unref(kernel->addresses);
	g_ptr_array_unref(kernel->names);
	g_ptr_array_unref(kernel->unsaved);
	g_hash_table_unref(kernel->binaries);
	kallsyms_clear(&kernel->kallsyms);
	kernel_build_clear(&kernel->build);
}

void kernel_use_namer(struct kernel *kernel, kernel_namer namer, void *context)
{
	kernel->namer = namer;
	kernel->namer_context = context;
	kernel->round++;
}

static struct kernel_address *get_address(struct kernel *kernel, u64 key, bool is_return)
{
	const struct place id = { .key = key, .is_return = is_return };
	struct kernel_address *address = g_hash_table_lookup(kernel->addresses, &id);

	if (!address) {
		address = g_new0(struct kernel_address, 1);
		address->id = id;
		g_hash_table_add(kernel->addresses, address);
	}
	return address;
}

static struct kernel_name *new_name(struct kernel *kernel, const struct place *id)
{
	struct kernel_name *name = g_new0(struct kernel_name, 1);

	name->place = *id;
	name->place.location.in_kernel = true;
	name->place.location.module = intern(KERNEL_MODULE);
	name->until_ns = UINT64_MAX;
	g_ptr_array_add(kernel->names, name);
	return name;
}

static void link_name(struct kernel_address *address, struct kernel_name *name)
{
	/* Lookups walk the list, so it must stay short. A full one is dropped, with its names. */
	name->next = address->nr_names++ % MAX_NAMES_PER_ADDRESS ? address->names : NULL;
	address->names = name;
}

static bool in_module(const struct kernel_name *name)
{
	return strcmp(name->place.location.module, KERNEL_MODULE);
}

static u64 start_of(const struct kernel_name *name)
{
	return name->place.key + name->place.is_return - name->place.location.offset;
}

/* Gives the name that the address already has, if it is the same one. */
static struct kernel_name *add_name(struct kernel *kernel, struct kernel_address *address,
				    const char *symbol, const char *module, u64 start, u64 from_ns)
{
	struct kernel_name *name;

	symbol = intern(symbol);
	module = intern(module && module[0] ? module : KERNEL_MODULE);
	for (name = address->names; name; name = name->next) {
		if (name->symbol == symbol && name->place.location.module == module &&
		    start_of(name) == start && name->from_ns == from_ns)
			return name;
	}
	name = new_name(kernel, &address->id);
	name->symbol = symbol;
	name->from_ns = from_ns;
	name->place.location.function = name_tidy(symbol);
	name->place.location.module = module;
	name->place.location.offset = address->id.key + address->id.is_return - start;
	link_name(address, name);
	return name;
}

static void queue(struct kernel *kernel, struct kernel_name *name)
{
	if (!name->queued)
		g_ptr_array_add(kernel->unsaved, name);
	name->queued = true;
}

/* A name saved while its module was loaded has no end, so the latest to start is the right one. */
static struct kernel_name *name_at(const struct kernel_address *address, u64 time_ns)
{
	struct kernel_name *best = NULL;

	for (struct kernel_name *name = address->names; name; name = name->next) {
		if (name->from_ns <= time_ns && (!best || name->from_ns > best->from_ns))
			best = name;
	}
	return best && time_ns <= best->until_ns ? best : NULL;
}

static struct kernel_name *ask_namer(struct kernel *kernel, struct kernel_address *address,
				     u64 time_ns)
{
	struct pwr_symbol symbol;
	struct kernel_name *name;
	u64 until_ns;

	if (address->refused_round == kernel->round &&
	    time_ns - address->refused_ns + REFUSAL_HOLDS_NS <= 2 * REFUSAL_HOLDS_NS)
		return NULL;
	symbol = (struct pwr_symbol){ .address = address->id.key, .time_ns = time_ns };
	if (!kernel->namer(kernel->namer_context, &symbol) || !symbol.name[0]) {
		address->refused_round = kernel->round;
		address->refused_ns = time_ns;
		return NULL;
	}
	symbol.name[sizeof(symbol.name) - 1] = '\0';
	symbol.module[sizeof(symbol.module) - 1] = '\0';
	name = add_name(kernel, address, symbol.name, symbol.module,
			MIN(symbol.start, address->id.key), MIN(symbol.from_ns, time_ns));
	name->round = kernel->round;
	until_ns = symbol.until_ns ? MAX(symbol.until_ns, time_ns) : UINT64_MAX;
	if (name->until_ns != until_ns)
		queue(kernel, name);
	name->until_ns = until_ns;
	return name;
}

static struct binary *binary_of(struct kernel *kernel, const char *module)
{
	const struct module_build *build;
	void *binary = NULL;

	if (g_hash_table_lookup_extended(kernel->binaries, module, NULL, &binary))
		return binary;
	build = g_hash_table_lookup(kernel->build.modules, module);
	if (build) {
		int fd = search_kernel_file(kernel->search, kernel->release,
					    strcmp(module, KERNEL_MODULE) ? module : NULL,
					    build->identity);

		binary = binary_open(kernel->search, module, build->identity, fd);
	}
	g_hash_table_insert(kernel->binaries, (char *)module, binary);
	return binary;
}

/* The function in the file that a name means; NULL if static functions of that name leave doubt. */
static const struct function *function_of(struct binary *binary, const struct kernel_name *name)
{
	const GSList *namesakes = binary_functions_named(binary, name->symbol);
	const struct function *found = NULL;

	for (; namesakes; namesakes = namesakes->next) {
		const struct function *function = namesakes->data;

		if (!in_module(name) && (function->span.start ^ start_of(name)) & PAGE_OFFSET_MASK)
			continue;
		if (found)
			return NULL;
		found = function;
	}
	return found;
}

static void add_lines(struct kernel *kernel, struct kernel_name *name)
{
	struct location *location = &name->place.location;
	struct binary *binary = binary_of(kernel, location->module);
	const struct function *function;
	u64 address;

	if (!binary || binary_detail(binary) != DETAIL_LINES)
		return;
	name->place.had_lines = true;
	function = function_of(binary, name);
	if (!function)
		return;
	address = function->span.start + (name->place.key - start_of(name));
	if (address < function->span.end)
		binary_source(binary, address, function->span.start, location);
}

/* The names that the result does have show where the kernel was loaded. */
static void find_slide(struct kernel *kernel, struct binary *vmlinux)
{
	u32 witnesses = 0;

	kernel->slide_searched = true;
	for (guint i = 0; i < kernel->names->len && witnesses < SLIDE_WITNESSES; i++) {
		const struct kernel_name *name = kernel->names->pdata[i];
		const struct function *function = name->symbol && !in_module(name) ?
							  function_of(vmlinux, name) :
							  NULL;

		if (!function)
			continue;
		if (witnesses++ && kernel->slide != start_of(name) - function->span.start)
			return;
		kernel->slide = start_of(name) - function->span.start;
	}
	kernel->slide_known = witnesses;
}

static struct kernel_name *ask_vmlinux(struct kernel *kernel, struct kernel_address *address)
{
	struct binary *vmlinux = binary_of(kernel, intern(KERNEL_MODULE));
	const struct function *function;

	if (vmlinux && !kernel->slide_searched)
		find_slide(kernel, vmlinux);
	if (!kernel->slide_known)
		return NULL;
	function = binary_function(vmlinux, address->id.key - kernel->slide);
	if (!function)
		return NULL;
	return add_name(kernel, address, function->symbol, NULL,
			function->span.start + kernel->slide, 0);
}

static struct kernel_name *ask_running_kernel(struct kernel *kernel, struct kernel_address *address)
{
	const struct kallsym *found;

	if (!kernel->same_boot)
		return NULL;
	if (!kernel->kallsyms.functions)
		kallsyms_parse(&kernel->kallsyms, sysfs_text("/proc/kallsyms"));
	found = spans_find(kernel->kallsyms.functions, address->id.key, NULL);
	if (!found || (found->module && !kernel_build_still_loaded(&kernel->build, found->module)))
		return NULL;
	return add_name(kernel, address, found->symbol, found->module, found->span.start, 0);
}

static struct kernel_name *give_up(struct kernel *kernel, struct kernel_address *address)
{
	if (!address->unnamed) {
		address->unnamed = new_name(kernel, &address->id);
		place_set_unnamed(&address->unnamed->place, address->id.key + address->id.is_return,
				  kernel->namer ?
					  "the kernel has no symbol for the address" :
					  "the capture ended before naming it; report as root in "
					  "the same boot, or put its vmlinux under --sysroot");
	}
	return address->unnamed;
}

void kernel_set_unnamed(struct kernel *kernel, u64 key, bool is_return, const char *module,
			const char *why)
{
	struct kernel_name *name = give_up(kernel, get_address(kernel, key, is_return));

	name->place.location.module = intern(module ?: KERNEL_MODULE);
	name->place.location.why_unnamed = intern(why);
	queue(kernel, name);
}

static bool is_confirmed(const struct kernel *kernel, const struct kernel_name *name)
{
	return name && (name->round == kernel->round || (name->round && !in_module(name)));
}

const struct location *kernel_locate(struct kernel *kernel, u64 key, u64 time_ns, bool is_return)
{
	struct kernel_address *address = get_address(kernel, key, is_return);
	struct kernel_name *name = name_at(address, time_ns);

	if (kernel->namer && !is_confirmed(kernel, name))
		name = ask_namer(kernel, address, time_ns) ?: name;
	if (!name && !kernel->namer && !address->names && !address->unnamed)
		name = ask_vmlinux(kernel, address) ?: ask_running_kernel(kernel, address);
	if (!name)
		name = give_up(kernel, address);
	if (!name->place.settled) {
		name->place.settled = true;
		if (name->symbol && !name->place.had_lines && !kernel->skip_lines)
			add_lines(kernel, name);
		queue(kernel, name);
	}
	return &name->place.location;
}

struct binary *kernel_code(struct kernel *kernel, const struct location *location,
			   struct span *function, GError **error)
{
	const struct kernel_name *name = (const void *)place_of(location);
	struct binary *binary = binary_of(kernel, location->module);
	const struct function *found = binary && name->symbol ? function_of(binary, name) : NULL;

	if (found) {
		*function = found->span;
		return binary;
	}
	if (binary)
		fail(error, "its file has no one function of that name");
	else
		fail(error, "the %s%s that ran was not found; put it under --sysroot, uncompressed",
		     in_module(name) ? location->module : "vmlinux", in_module(name) ? ".ko" : "");
	return NULL;
}

void kernel_save(struct kernel *kernel, struct writer *writer)
{
	g_autoptr(GByteArray) chunk = g_byte_array_new();
	g_autoptr(GByteArray) entry = g_byte_array_new();

	places_sort(kernel->unsaved);
	for (guint i = 0; i < kernel->unsaved->len; i++) {
		struct kernel_name *name = kernel->unsaved->pdata[i];

		name->queued = false;
		put_string(entry, name->symbol);
		put_string(entry, name->place.location.module);
		put_uint(entry, name->from_ns);
		put_uint(entry, name->until_ns + 1);
		place_encode(&name->place, entry);
		put_entry(chunk, entry);
		if (chunk->len >= SYMBOL_CHUNK_BYTES)
			flush_chunk(writer, CHUNK_KERNEL_NAMES, chunk);
	}
	flush_chunk(writer, CHUNK_KERNEL_NAMES, chunk);
	g_ptr_array_set_size(kernel->unsaved, 0);
	kernel->round++;
}

static bool parse_chunk(void *context, struct cursor *payload)
{
	struct kernel *kernel = context;

	while (cursor_left(payload)) {
		struct kernel_name *name = new_name(kernel, &(struct place){ 0 });
		struct cursor entry = get_bytes(payload);
		const char *symbol = get_string(&entry);
		struct kernel_address *address;

		name->symbol = symbol[0] ? symbol : NULL;
		name->place.location.module = get_string(&entry);
		name->from_ns = get_uint(&entry);
		name->until_ns = get_uint(&entry) - 1;
		place_decode(&name->place, &entry);
		name->place.location.image_address = 0;
		if (entry.bad || kernel->names->len > MAX_SYMBOL_ENTRIES)
			return false;
		address = get_address(kernel, name->place.key, name->place.is_return);
		if (name->symbol)
			link_name(address, name);
		else
			address->unnamed = name;
	}
	return true;
}

bool kernel_load(struct kernel *kernel, const struct result *result, GError **error)
{
	kernel->release = result->header.kernel_release ?: "";
	if (!kernel_build_load(&kernel->build, result, error))
		return false;
	kernel->same_boot = kernel_build_is_this_boot(&kernel->build);
	return result_read_chunks(result, CHUNK_KERNEL_NAMES, parse_chunk, kernel, error);
}
