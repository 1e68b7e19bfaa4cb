// SPDX-License-Identifier: GPL-2.0
#include "symbols/symbols.h"

#include "symbols/imported.h"
#include "symbols/kernel.h"
#include "symbols/listed_code.h"
#include "symbols/sample_stack.h"
#include "symbols/unwind.h"

#define RECENT_BITS 14

/* A user address that was looked up, and for how long the answer holds. */
struct recent {
	u64 address;
	u32 pid;
	bool is_return;
	u64 from_ns;
	u64 until_ns;
	const struct location *location;
};

struct symbols {
	const char *arch;
	struct search search;
	struct kernel kernel;
	struct maps *maps;
	struct images images;
	struct code_listings listings;
	struct recent *recent; /* a direct-mapped cache, so its size is fixed */
};

struct symbols *symbols_open(const struct result *result, const char *sysroot, GError **error)
{
	g_autoptr(symbols_t) symbols = NULL;

	if (sysroot && !g_file_test(sysroot, G_FILE_TEST_IS_DIR)) {
		fail(error, "--sysroot %s is not a directory: give one that holds the binaries",
		     sysroot);
		return NULL;
	}
	symbols = g_new0(struct symbols, 1);
	symbols->search.sysroot = g_strdup(sysroot);
	symbols->maps = maps_new();
	kernel_init(&symbols->kernel, &symbols->search);
	images_init(&symbols->images, &symbols->search);
	code_listings_init(&symbols->listings);
	if (result) {
		symbols->arch = result->header.arch;
		if (!kernel_load(&symbols->kernel, result, error) ||
		    !maps_load(symbols->maps, result, error) ||
		    !code_listings_load(&symbols->listings, result, error) ||
		    !images_load(&symbols->images, result, error))
			return NULL;
		symbols->images.same_boot = symbols->kernel.same_boot;
	}
	return g_steal_pointer(&symbols);
}

void symbols_close(struct symbols *symbols)
{
	if (!symbols)
		return;
	code_listings_clear(&symbols->listings);
	images_clear(&symbols->images);
	kernel_clear(&symbols->kernel);
	maps_free(symbols->maps);
	search_clear(&symbols->search);
	g_free(symbols->recent);
	g_free(symbols);
}

void symbols_use_namer(struct symbols *symbols, kernel_namer namer, void *context)
{
	kernel_use_namer(&symbols->kernel, namer, context);
}

void symbols_use_live_files(struct symbols *symbols, const struct live_files *files)
{
	symbols->search.live = *files;
}

void symbols_allow_downloads(struct symbols *symbols, const struct download_listener *listener)
{
	symbols->search.listener = *listener;
}

void symbols_use_code_lister(struct symbols *symbols, struct code_lister lister)
{
	symbols->listings.lister = lister;
}

void symbols_skip_lines(struct symbols *symbols)
{
	symbols->kernel.skip_lines = true;
	symbols->images.skip_lines = true;
}

struct maps *symbols_maps(struct symbols *symbols)
{
	return symbols->maps;
}

void symbols_set_origin(struct symbols *symbols, const char *arch, struct code_namer namer)
{
	symbols->arch = arch;
	symbols->images.namer = namer;
}

void symbols_kernel_unnamed(struct symbols *symbols, u64 address, bool is_return,
			    const char *module, const char *why)
{
	kernel_set_unnamed(&symbols->kernel, address - is_return, is_return, module, why);
}

const struct location *symbols_kernel(struct symbols *symbols, u64 address, u64 time_ns,
				      bool is_return)
{
	return kernel_locate(&symbols->kernel, address - is_return, time_ns, is_return);
}

/* Narrows the time for which the query's answer holds, and gives one if a listing has it. */
static bool look_up_listed(struct symbols *symbols, struct recent *query, u64 time_ns)
{
	const u64 key = query->address - query->is_return;
	struct listed_code code;

	if (!code_listings_find(&symbols->listings, query->pid, key, time_ns, &code))
		return false;
	query->from_ns = MAX(query->from_ns, code.name ? code.from_ns : time_ns);
	query->until_ns = MIN(query->until_ns, code.name ? code.until_ns : time_ns + 1);
	if (code.name)
		query->location = images_locate_listed(&symbols->images, query->pid, &code, key,
						       query->is_return);
	return code.name;
}

static void look_up(struct symbols *symbols, struct recent *query, u64 time_ns)
{
	u64 key = query->address - query->is_return;
	struct map_answer mapping = maps_find(symbols->maps, query->pid, key, time_ns);
	struct images *images = &symbols->images;
	struct image *image;

	query->from_ns = mapping.from_ns;
	query->until_ns = mapping.until_ns;
	if (mapping.lost) {
		image = images_of_nothing(images, "records of what the process had mapped were "
						  "lost; capture again");
	} else if (!mapping.file) {
		image = images_of_nothing(images, "no code is known to have been mapped there");
	} else if (!strcmp(mapping.file->path, JIT_PATH)) {
		if (look_up_listed(symbols, query, time_ns))
			return;
		image = images_of_jit(images, query->pid,
				      maps_lifetime(symbols->maps, query->pid, time_ns));
	} else {
		image = images_of_file(images, mapping.file);
		key = mapping.file_offset;
	}
	query->location = image_locate(images, image, key, query->is_return);
}

const struct location *symbols_user(struct symbols *symbols, u32 pid, u64 address, u64 time_ns,
				    bool is_return)
{
	u64 hash = (address ^ (u64)pid << 40) * 0x9e3779b97f4a7c15ULL;
	struct recent *recent;

	if (!symbols->recent)
		symbols->recent = g_new0(struct recent, 1 << RECENT_BITS);
	recent = &symbols->recent[hash >> (64 - RECENT_BITS) ^ is_return];
	if (recent->address != address || recent->pid != pid || recent->is_return != is_return ||
	    time_ns < recent->from_ns || time_ns >= recent->until_ns) {
		*recent = (struct recent){ .address = address, .pid = pid, .is_return = is_return };
		look_up(symbols, recent, time_ns);
	}
	return recent->location;
}

void symbols_program_time(struct symbols *symbols, u32 pid, u64 time_ns, u64 *from_ns,
			  u64 *until_ns)
{
	const struct gap life = maps_lifetime(symbols->maps, pid, time_ns);

	*from_ns = life.from_ns;
	*until_ns = life.until_ns;
}

static const struct location *locate_in_sample(void *symbols, const struct event *sample,
					       u64 address, bool is_return)
{
	return symbols_user(symbols, sample->pid, address, sample->time_ns, is_return);
}

u32 symbols_sample(struct symbols *symbols, const struct event *event,
		   const struct location *stack[SAMPLE_MAX_DEPTH])
{
	const struct event_sample *sample = &event->sample;
	const struct user_namer namer = { locate_in_sample, symbols };
	const u64 *user = sample->frames + sample->nr_kernel;
	u32 depth = 0;

	for (; depth < MIN(sample->nr_kernel, PWR_SAMPLE_MAX_FRAMES); depth++)
		stack[depth] = symbols_kernel(symbols, sample->frames[depth], event->time_ns,
					      depth > 0);
	if (event->flags & PWR_SAMPLE_USER_WORDS)
		return depth + sample_stack_unwind(namer, &symbols->images, symbols->arch, event,
						   stack + depth, SAMPLE_MAX_DEPTH - depth);
	for (u32 i = 0; i < sample->nr_user && depth < SAMPLE_MAX_DEPTH; i++)
		stack[depth++] = symbols_user(symbols, event->pid, user[i], event->time_ns, i > 0);
	return depth;
}

struct address_list {
	struct symbols *symbols;
	u64 *next;
};

static const struct location *list_address(void *context, const struct event *sample, u64 address,
					   bool is_return)
{
	struct address_list *list = context;

	*list->next++ = address;
	return locate_in_sample(list->symbols, sample, address, is_return);
}

u32 symbols_unwind_sample(struct symbols *symbols, const struct event *event,
			  u64 addresses[SITE_MAX_FRAMES])
{
	struct address_list list = { symbols, addresses };
	const struct location *stack[SITE_MAX_FRAMES];

	return sample_stack_unwind((struct user_namer){ list_address, &list }, &symbols->images,
				   symbols->arch, event, stack, SITE_MAX_FRAMES);
}

struct binary *symbols_code(struct symbols *symbols, const struct location *location,
			    struct span *function, GError **error)
{
	return location->in_kernel ? kernel_code(&symbols->kernel, location, function, error) :
				     image_code(&symbols->images, location, function, error);
}

void symbols_unwind(struct symbols *symbols, struct site *site)
{
	if (!site->snapshot)
		return;
	unwind_site(symbols->maps, &symbols->images, symbols->arch, site);
	g_clear_pointer(&site->snapshot, g_free);
}

static void copy_frames(struct site_frames *to, const struct site_frames *from)
{
	site_frames_set(to, from->addresses, from->count, from->checked);
}

void symbols_unwind_shared(struct symbols *symbols, struct site *site, struct site *shared)
{
	site->shared_id = 0;
	if (!shared || shared == site || site->snapshot)
		return;
	copy_frames(&site->kernel, &shared->kernel);
	/* An instance site has no thread of its own, and the frames may be in code freed since. */
	if (pwr_kind_has_instances(site->kind)) {
		site->time_ns = shared->time_ns;
		site->slack_ns = shared->slack_ns;
		site->pid = shared->pid;
		site->tid = shared->tid;
		site->comm = intern(shared->comm);
	}
	if (!shared->snapshot) {
		copy_frames(&site->user, &shared->user);
		return;
	}
	/*
	 * The process that the stack came from may be long gone, and its mappings forgotten. All
	 * that share it have the same ones, so the first in which it unwinds serves the rest.
	 */
	site->snapshot = shared->snapshot;
	unwind_site(symbols->maps, &symbols->images, symbols->arch, site);
	site->snapshot = NULL;
	if (site->user.count > 1) {
		copy_frames(&shared->user, &site->user);
		g_clear_pointer(&shared->snapshot, g_free);
	}
}

void symbols_save(struct symbols *symbols, struct writer *writer)
{
	kernel_save(&symbols->kernel, writer);
	maps_write_consulted(symbols->maps, writer);
	code_listings_save(&symbols->listings, writer);
	images_save(&symbols->images, writer);
}

bool symbols_saves_chunk(u32 type)
{
	return type == CHUNK_KERNEL_NAMES || type == CHUNK_MAPS || type == CHUNK_USER_NAMES ||
	       type == CHUNK_LISTED_CODE;
}
