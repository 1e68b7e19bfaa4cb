// SPDX-License-Identifier: GPL-2.0
/* Binaries that are not files of their own: libraries inside an APK, and compressed modules. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/elf/search.h"
#include "tests/unit/symbols/scene.h"

TestSuite(symbols_packed, .init = scene_init, .fini = scene_fini);

#define PAGE_BYTES 4096
#define CODE_OFFSET 0x1000 /* of the fixtures' segment with the code */

/* Found by the contents, without the code under test. */
static off_t offset_in_apk(const char *library)
{
	g_autofree char *whole = NULL;
	g_autofree char *part = NULL;
	size_t whole_size, part_size;
	const char *found;

	cr_assert(g_file_get_contents(FIXTURE("app.apk"), &whole, &whole_size, NULL));
	cr_assert(g_file_get_contents(library, &part, &part_size, NULL));
	found = memmem(whole, whole_size, part, part_size);
	cr_assert_not_null(found);
	return found - whole;
}

/* Maps a page as code, as Android's linker does, and returns its address. */
static u64 map_code(const char *apk, off_t offset)
{
	const int fd = open(apk, O_RDONLY | O_CLOEXEC);
	void *code = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, offset);

	cr_assert_neq(code, MAP_FAILED);
	close(fd);
	return (u64)code;
}

/* Returns the address of nap(), which build has a symbol for. */
static u64 load_library(const char *apk, const char *library, const char *build)
{
	const u64 base = map_code(apk, offset_in_apk(library) + CODE_OFFSET) - CODE_OFFSET;

	return base + scene_symbol(build, "nap") - SCENE_BASE;
}

static void capture_own_mappings(void)
{
	g_autoptr(GArray) events = map_events_new();

	cr_assert(sideband_snapshot(getpid(), 1, events));
	for (guint i = 0; i < events->len; i++) {
		struct map_event *event = &g_array_index(events, struct map_event, i);

		if (event->path)
			held_files_identify(scene.files, scene.maps, event);
		maps_add(scene.maps, event->pid, &event->change);
	}
}

static const struct location *at(u64 address)
{
	return symbols_user(scene.symbols, getpid(), address, 10, false);
}

static void expect_nap(u64 start, const char *module)
{
	const struct location *location = at(start + 5);

	cr_expect_str_eq(location->function, "nap", "%s", location->why_unnamed ?: "");
	cr_expect_str_eq(location->module, module);
	cr_expect_eq(location->offset, 5);
	cr_expect_neq(location->line, 0);
}

Test(symbols_packed, each_library_of_an_apk_has_its_own_names)
{
	const char *apk = scene_install(FIXTURE("app.apk"), "data/base.apk");
	const u64 stripped = load_library(apk, FIXTURE("pie.stripped"), FIXTURE("pie"));
	const u64 without_id = load_library(apk, FIXTURE("noid"), FIXTURE("noid"));
	const u64 no_library = map_code(apk, PAGE_BYTES);

	capture_own_mappings();
	scene_open(NULL);
	expect_nap(without_id, "libnoid.so");
	cr_expect_str_eq(at(stripped)->module, "libpie.so");
	cr_expect(g_str_has_prefix(at(stripped)->why_unnamed, "stripped"));
	cr_expect_str_eq(at(no_library)->module, "base.apk");
	cr_expect(g_str_has_prefix(at(no_library)->why_unnamed, "not an ELF file"));

	scene_install(FIXTURE("pie"), "root/obj/libpie.so");
	scene_open(scene_path("root"));
	expect_nap(stripped, "libpie.so");
}

Test(symbols_packed, the_host_finds_a_library_in_a_pulled_apk)
{
	const char *apk = scene_install(FIXTURE("app.apk"), "data/base.apk");
	const u64 nap = load_library(apk, FIXTURE("noid"), FIXTURE("noid"));

	capture_own_mappings();
	unlink(apk);
	scene_open(NULL);
	cr_expect_not_null(at(nap)->why_unnamed);
	scene_install(FIXTURE("app.apk"), "root/pulled/base.apk");
	scene_open(scene_path("root"));
	expect_nap(nap, "libnoid.so");
}

Test(symbols_packed, a_capture_keeps_the_names_of_an_uninstalled_app)
{
	const char *apk = scene_install(FIXTURE("app.apk"), "data/base.apk");
	const u64 nap = load_library(apk, FIXTURE("noid"), FIXTURE("noid"));

	capture_own_mappings();
	munmap((void *)(nap & -PAGE_BYTES), PAGE_BYTES);
	unlink(apk);
	held_files_lend(scene.files, scene_open(NULL));
	expect_nap(nap, "libnoid.so");
}

Test(symbols_packed, a_damaged_archive_gives_no_member_outside_itself)
{
	const off_t offset = offset_in_apk(FIXTURE("noid"));
	const int fd = open(scene_install(FIXTURE("app.apk"), "base.apk"), O_RDWR | O_CLOEXEC);
	const off_t size = lseek(fd, 0, SEEK_END);
	struct member member;
	u32 nr_refused = 0;

	for (off_t at = size - 400; at < size; at++) {
		u8 original;

		cr_assert_eq(pread(fd, &original, 1, at), 1);
		cr_assert_eq(pwrite(fd, "\xff", 1, at), 1);
		if (archive_member_at(fd, offset, &member))
			cr_assert(member.offset == offset && member.size <= size - offset);
		else
			nr_refused++;
		cr_assert_eq(pwrite(fd, &original, 1, at), 1);
	}
	cr_expect_gt(nr_refused, 20);
	cr_assert(archive_member_at(fd, offset, &member));
	cr_expect_str_eq(member.name, "lib/x86_64/libnoid.so");
	cr_assert_eq(ftruncate(fd, size - 1), 0);
	cr_expect_not(archive_member_at(fd, offset, &member));
	close(fd);
}

/* With an empty index of the sysroot, only modules.dep can lead to the file. */
static bool finds_module(const char *modules_dep)
{
	const char *identity = scene_identity(FIXTURE("driver.ko"));
	struct search search = {
		.sysroot = g_strdup(scene_path("root")),
		.modules_dep = g_strdup(modules_dep),
		.by_stem = modules_dep ? g_hash_table_new(g_str_hash, g_str_equal) : NULL,
	};
	const int fd = search_kernel_file(&search, "0.0-test", "my_driver", identity);
	const bool found = identity_matches(identity, fd);

	close(fd);
	search_clear(&search);
	return found;
}

Test(symbols_packed, compressed_modules_are_found_and_read)
{
	static const char *const suffixes[] = { "", ".xz", ".zst", ".gz" };

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		const char *suffix = suffixes[i];
		g_autofree char *fixture = g_strconcat(FIXTURE("driver.ko"), suffix, NULL);
		g_autofree char *name = g_strconcat("root/lib/modules/0.0-test/kernel/my-driver.ko",
						    suffix, NULL);
		g_autofree char *lines =
			g_strdup_printf("kernel/a.ko%s: kernel/b.ko\nkernel/my-driver.ko%s: c.ko\n",
					suffix, suffix);
		const char *path = scene_install(fixture, name);

		cr_expect(finds_module(lines), "%s through modules.dep", name);
		cr_expect(finds_module(NULL), "%s below the sysroot", name);
		cr_assert_eq(truncate(path, 300), 0);
		cr_expect_not(finds_module(lines), "%s, cut short", name);
		unlink(path);
	}
}
