// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/search.h"

#include <elfutils/libdwelf.h>
#include <fts.h>
#include <unistd.h>
#include <zlib.h>

#include "base/sysfs.h"
#include "symbols/elf/compressed.h"
#include "symbols/files/archive.h"
#include "symbols/files/memo.h"

#define DEBUG_DIR "/usr/lib/debug"
#define MAX_SYSROOT_FILES 2000000

struct wanted {
	const char *identity;
	bool by_crc; /* a debug link's checksum stands in for a build ID */
	GElf_Word crc;
};

void search_clear(struct search *search)
{
	g_free(search->sysroot);
	g_free(search->modules_dep);
	g_clear_pointer(&search->by_stem, g_hash_table_unref);
}

enum detail elf_detail(Elf *elf)
{
	GElf_Shdr header;

	if (elf_section(elf, ".debug_info", &header) || elf_section(elf, ".zdebug_info", &header))
		return DETAIL_LINES;
	return elf_section(elf, ".symtab", &header) ? DETAIL_SYMBOLS : DETAIL_NONE;
}

bool elf_has_code(Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			return header.sh_type != SHT_NOBITS;
	}
	return true;
}

/* What foo-bar, foo_bar.ko and foo-bar.debug have in common. */
static char *stem_of(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

	return g_strdelimit(g_strndup(name, strcspn(name, ".")), "-", '_');
}

static void index_sysroot(struct search *search)
{
	FTS *walk = fts_open((char *[]){ search->sysroot, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV,
			     NULL);
	FTSENT *entry;

	search->by_stem = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						(GDestroyNotify)g_ptr_array_unref);
	if (!walk)
		return;
	for (u32 seen = 0; seen < MAX_SYSROOT_FILES && (entry = fts_read(walk)); seen++) {
		g_autofree char *stem = NULL;
		GPtrArray *paths;

		if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
			continue;
		stem = stem_of(entry->fts_path);
		paths = g_hash_table_lookup(search->by_stem, stem);
		if (!paths) {
			paths = g_ptr_array_new_with_free_func(g_free);
			g_hash_table_insert(search->by_stem, g_steal_pointer(&stem), paths);
		}
		g_ptr_array_add(paths, g_strdup(entry->fts_path));
	}
	fts_close(walk);
}

static void add_namesakes(struct search *search, GPtrArray *paths, const char *name)
{
	g_autofree char *stem = stem_of(name);
	GPtrArray *found;

	if (!search->sysroot)
		return;
	if (!search->by_stem)
		index_sysroot(search);
	found = g_hash_table_lookup(search->by_stem, stem);
	for (guint i = 0; found && i < found->len; i++)
		g_ptr_array_add(paths, g_strdup(found->pdata[i]));
}

/* An APK that was pulled from a device lies anywhere below the sysroot. */
static void add_members_of_namesakes(struct search *search, GPtrArray *paths, const char *path)
{
	const char *member = g_strrstr(path, MEMBER_SEPARATOR);
	g_autofree char *archive = member ? g_strndup(path, member - path) : NULL;
	g_autoptr(GPtrArray) archives = g_ptr_array_new_with_free_func(g_free);

	if (archive)
		add_namesakes(search, archives, archive);
	for (guint i = 0; i < archives->len; i++)
		g_ptr_array_add(paths, g_strconcat(archives->pdata[i], member, NULL));
}

/* Adds an absolute path: under the sysroot first, then as it is. */
G_GNUC_PRINTF(3, 4)
static void add_path(struct search *search, GPtrArray *paths, const char *format, ...)
{
	va_list args;
	char *path;

	va_start(args, format);
	path = g_strdup_vprintf(format, args);
	va_end(args);
	if (search->sysroot)
		g_ptr_array_add(paths, g_strconcat(search->sysroot, path, NULL));
	g_ptr_array_add(paths, path);
}

static void add_build_id(struct search *search, GPtrArray *paths, const char *id)
{
	if (!identity_is_build_id(id))
		return;
	add_path(search, paths, DEBUG_DIR "/.build-id/%.2s/%s.debug", id, id + 2);
	add_path(search, paths, DEBUG_DIR "/.build-id/%.2s/%s", id, id + 2);
	g_ptr_array_add(paths, debuginfod_cache_path(id));
	if (!search->sysroot)
		return;
	g_ptr_array_add(paths,
			g_strdup_printf("%s/.build-id/%.2s/%s.debug", search->sysroot, id, id + 2));
	g_ptr_array_add(paths,
			g_strdup_printf("%s/.build-id/%.2s/%s", search->sysroot, id, id + 2));
}

/* perf keeps a copy of each file that had samples. 'perf archive' packs those for another machine. */
void search_add_perf_cache(const struct search *search, GPtrArray *paths, const char *id,
			   const char *name)
{
	const char *home = g_getenv("HOME");

	if (!identity_is_build_id(id))
		return;
	if (search->sysroot)
		g_ptr_array_add(paths, g_strdup_printf("%s/.build-id/%.2s/%s/%s", search->sysroot,
						       id, id + 2, name));
	if (home)
		g_ptr_array_add(paths, g_strdup_printf("%s/.debug/.build-id/%.2s/%s/%s", home, id,
						       id + 2, name));
}

static bool is_wanted(const struct wanted *wanted, Elf *elf, int fd)
{
	const char *bytes;
	size_t size;

	if (!wanted->by_crc)
		return identity_matches(wanted->identity, fd);
	bytes = elf_rawfile(elf, &size);
	return bytes && crc32_z(0, (const u8 *)bytes, size) == wanted->crc;
}

/* The most detailed file so far. The search ends at the first that has the detail wanted. */
struct choice {
	int (*score)(Elf *elf);
	int goal;
	int best;
	int fd;
};

static int score_code(Elf *elf)
{
	return elf_has_code(elf);
}

static int score_detail(Elf *elf)
{
	return elf_detail(elf);
}

static int open_candidate(const char *path)
{
	const int fd = open_anywhere("%s", path);
	const char *separator = g_strrstr(path, MEMBER_SEPARATOR);

	if (fd >= 0)
		return is_compressed_kernel_file(path) ? open_decompressed(fd) : fd;
	if (!separator)
		return -1;
	return archive_open_named(open_anywhere("%.*s", (int)(separator - path), path),
				  separator + strlen(MEMBER_SEPARATOR));
}

/* Tries the paths and removes them. True once the goal is reached. */
static bool choose(struct choice *choice, const struct wanted *wanted, GPtrArray *paths)
{
	for (guint i = 0; i < paths->len && choice->best < choice->goal; i++) {
		int fd = open_candidate(paths->pdata[i]);
		g_autoptr(Elf) elf = elf_of(fd);

		if (elf && choice->score(elf) > choice->best && is_wanted(wanted, elf, fd)) {
			int worse = choice->fd;

			choice->best = choice->score(elf);
			choice->fd = fd;
			fd = worse;
		}
		if (fd >= 0)
			close(fd);
	}
	g_ptr_array_set_size(paths, 0);
	return choice->best >= choice->goal;
}

/* A server that is down would cost its time-out for every binary, so one failure ends the asking. */
static void add_download(struct search *search, GPtrArray *paths, const char *path, const char *id)
{
	g_autoptr(GError) error = NULL;
	char *downloaded;

	if (!search->listener.starts || !identity_is_build_id(id) || !debuginfod_has_servers() ||
	    path[0] != '/')
		return;
	search->listener.starts(path);
	downloaded = debuginfod_download(id, &error);
	if (downloaded)
		g_ptr_array_add(paths, downloaded);
	if (error) {
		search->listener.failed(error->message);
		search->listener.starts = NULL;
	}
}

static int find_binary(struct search *search, const char *path, const char *identity)
{
	struct choice choice = { .score = score_code, .goal = true, .best = -1, .fd = -1 };
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	const struct wanted wanted = { .identity = identity };
	int fd = -1;

	if (!strcmp(path, VDSO_PATH))
		fd = open_vdso();
	else if (search->live.open_binary)
		fd = search->live.open_binary(search->live.context, identity);
	fd = keep_if_matching(identity, fd);
	if (fd >= 0)
		return fd;

	if (path[0] == '/')
		add_path(search, paths, "%s", path);
	add_build_id(search, paths, identity);
	if (!choose(&choice, &wanted, paths)) {
		add_namesakes(search, paths, strcmp(path, VDSO_PATH) ? path : "vdso");
		add_members_of_namesakes(search, paths, path);
		search_add_perf_cache(search, paths, identity,
				      strcmp(path, VDSO_PATH) ? "elf" : "vdso");
		choose(&choice, &wanted, paths);
	}
	if (choice.fd < 0) {
		add_download(search, paths, path, identity);
		choose(&choice, &wanted, paths);
	}
	return choice.fd;
}

static int find_debug_file(struct search *search, const char *path, const char *identity, Elf *elf)
{
	struct choice choice = { .score = score_detail, .goal = DETAIL_LINES, .fd = -1 };
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *directory = g_path_get_dirname(path);
	struct wanted wanted = { .identity = identity };
	const char *link = elf ? dwelf_elf_gnu_debuglink(elf, &wanted.crc) : NULL;

	choice.best = elf ? elf_detail(elf) : DETAIL_NONE;
	wanted.by_crc = !identity_is_build_id(identity);
	if (choice.best == DETAIL_LINES || (wanted.by_crc && !link))
		return -1;

	add_build_id(search, paths, identity);
	if (path[0] == '/' && link) {
		add_path(search, paths, "%s/%s", directory, link);
		add_path(search, paths, "%s/.debug/%s", directory, link);
		add_path(search, paths, DEBUG_DIR "%s/%s", directory, link);
	}
	if (path[0] == '/') {
		add_path(search, paths, "%s", path);
		add_path(search, paths, DEBUG_DIR "%s.debug", path);
	}
	if (!choose(&choice, &wanted, paths)) {
		add_namesakes(search, paths, path);
		if (link)
			add_namesakes(search, paths, link);
	}
	if (!choose(&choice, &wanted, paths)) {
		add_download(search, paths, path, identity);
		choose(&choice, &wanted, paths);
	}
	return choice.fd;
}

/* modules.dep starts each line with a module's path, which saves walking thousands of files. */
static void add_installed_module(struct search *search, GPtrArray *paths, const char *release,
				 const char *module)
{
	size_t length = strlen(module);

	if (strchr(release, '/'))
		return;
	if (!search->modules_dep)
		search->modules_dep = sysfs_text("/lib/modules/%s/modules.dep", release) ?:
					      g_strdup("");
	for (const char *end = search->modules_dep; (end = strchr(end, ':')); end++) {
		const char *line = end, *suffix;
		g_autofree char *path = NULL;
		g_autofree char *stem = NULL;

		while (line > search->modules_dep && line[-1] != '\n')
			line--;
		/* It goes on with .xz, .zst or .gz where modules are compressed. */
		suffix = g_strrstr_len(line, end - line, ".ko");
		if (!suffix || (size_t)(suffix - line) < length ||
		    suffix[-(ssize_t)length] != module[0])
			continue;
		path = g_strndup(line, suffix - line);
		stem = stem_of(path);
		if (strcmp(stem, module))
			continue;
		add_path(search, paths, DEBUG_DIR "/lib/modules/%s/%s.ko", release, path);
		add_path(search, paths, DEBUG_DIR "/lib/modules/%s/%s.ko.debug", release, path);
		add_path(search, paths, "/lib/modules/%s/%.*s", release, (int)(end - line), line);
	}
}

static int find_kernel_file(struct search *search, const char *release, const char *module,
			    const char *identity)
{
	struct choice choice = { .score = score_detail, .goal = DETAIL_LINES, .fd = -1 };
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	const struct wanted wanted = { .identity = identity };

	if (!identity_is_build_id(identity))
		return -1;
	add_build_id(search, paths, identity);
	if (module) {
		g_ptr_array_add(paths, g_strdup_printf("./%s.ko", module));
		g_ptr_array_add(paths, g_strdelimit(g_strdup_printf("./%s.ko", module), "_", '-'));
	} else {
		add_path(search, paths, DEBUG_DIR "/boot/vmlinux-%s", release);
		add_path(search, paths, DEBUG_DIR "/lib/modules/%s/vmlinux", release);
		add_path(search, paths, "/lib/modules/%s/build/vmlinux", release);
		add_path(search, paths, "/lib/modules/%s/vmlinux", release);
		add_path(search, paths, "/boot/vmlinux-%s", release);
		g_ptr_array_add(paths, g_strdup("vmlinux"));
	}
	if (choose(&choice, &wanted, paths))
		return choice.fd;

	if (module) {
		add_installed_module(search, paths, release, module);
	} else {
		g_autofree char *versioned = g_strconcat("vmlinux-", release, NULL);

		add_namesakes(search, paths, versioned);
	}
	add_namesakes(search, paths, module ?: "vmlinux");
	choose(&choice, &wanted, paths);
	return choice.fd;
}

int search_binary(struct search *search, const char *path, const char *identity)
{
	struct memo_search memo;
	int fd;

	if (memo_recall(&memo, &fd, "binary %s %s", identity, path))
		return fd;
	return memo_keep(&memo, find_binary(search, path, identity));
}

int search_debug_file(struct search *search, const char *path, const char *identity, Elf *elf)
{
	struct memo_search memo;
	int fd;

	if (memo_recall(&memo, &fd, "debug %d %s %s", elf ? (int)elf_detail(elf) : -1, identity,
			path))
		return fd;
	return memo_keep(&memo, find_debug_file(search, path, identity, elf));
}

int search_kernel_file(struct search *search, const char *release, const char *module,
		       const char *identity)
{
	struct memo_search memo;
	int fd;

	if (memo_recall(&memo, &fd, "kernel %s %s", identity, module ?: ""))
		return fd;
	return memo_keep(&memo, find_kernel_file(search, release, module, identity));
}
