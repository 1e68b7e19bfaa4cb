// SPDX-License-Identifier: GPL-2.0
#include "symbols/kernel_build.h"

#include "base/sysfs.h"
#include "symbols/elf/identity.h"
#include "symbols/place.h"

#define MAX_MODULES 65536

static void free_module(void *data)
{
	struct module_build *module = data;

	g_free(module->identity);
	g_free(module);
}

void kernel_build_init(struct kernel_build *build)
{
	build->boot_id = NULL;
	build->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
}

void kernel_build_clear(struct kernel_build *build)
{
	g_free(build->boot_id);
	g_hash_table_unref(build->modules);
}

bool kernel_build_add(struct kernel_build *build, const char *name, const char *identity,
		      u64 text_address)
{
	struct module_build *module = g_hash_table_lookup(build->modules, name);
	bool changed = false;

	if (!module) {
		module = g_new(struct module_build, 1);
		*module = (struct module_build){ g_strdup(identity), text_address };
		return g_hash_table_insert(build->modules, g_strdup(name), module);
	}
	if (module->identity[0] && strcmp(module->identity, identity)) {
		module->identity[0] = '\0';
		changed = true;
	}
	if (module->text_address && module->text_address != text_address) {
		module->text_address = 0;
		changed = true;
	}
	return changed;
}

static char *read_boot_id(void)
{
	return sysfs_text("/proc/sys/kernel/random/boot_id");
}

static char *read_identity(const char *module)
{
	g_autofree char *path = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", module);

	return identity_of_notes(path);
}

static u64 read_text_address(const char *module)
{
	g_autofree char *text = sysfs_text("/sys/module/%s/sections/.text", module);

	return text ? g_ascii_strtoull(text, NULL, 16) : 0;
}

bool kernel_build_scan(struct kernel_build *build)
{
	g_autofree char *kernel = identity_of_notes("/sys/kernel/notes");
	g_autofree char *loaded = sysfs_text("/proc/modules");
	g_auto(GStrv) lines = g_strsplit(loaded ?: "", "\n", -1);
	bool changed = kernel_build_add(build, KERNEL_MODULE, kernel ?: "", 0);

	if (!build->boot_id)
		build->boot_id = read_boot_id();
	for (char **name = lines; *name; name++) {
		g_autofree char *identity = NULL;

		*strchrnul(*name, ' ') = '\0';
		identity = read_identity(*name);
		if (identity)
			changed |= kernel_build_add(build, *name, identity,
						    read_text_address(*name));
	}
	return changed;
}

void kernel_build_write(const struct kernel_build *build, struct writer *writer)
{
	g_autoptr(GByteArray) chunk = g_byte_array_new();
	g_autoptr(GByteArray) entry = g_byte_array_new();
	struct module_build *module;
	GHashTableIter iter;
	char *name;

	put_string(chunk, build->boot_id);
	g_hash_table_iter_init(&iter, build->modules);
	while (g_hash_table_iter_next(&iter, (void **)&name, (void **)&module)) {
		put_string(entry, name);
		put_string(entry, module->identity);
		put_uint(entry, module->text_address);
		put_entry(chunk, entry);
	}
	flush_chunk(writer, CHUNK_KERNEL_BUILD, chunk);
}

static bool parse_chunk(void *context, struct cursor *payload)
{
	struct kernel_build *build = context;

	g_free(build->boot_id);
	build->boot_id = g_strdup(get_string(payload));
	while (cursor_left(payload)) {
		struct cursor entry = get_bytes(payload);
		const char *name = get_string(&entry);
		const char *identity = get_string(&entry);

		kernel_build_add(build, name, identity, get_uint(&entry));
		if (entry.bad || g_hash_table_size(build->modules) > MAX_MODULES)
			return false;
	}
	return !payload->bad;
}

bool kernel_build_load(struct kernel_build *build, const struct result *result, GError **error)
{
	return result_read_chunks(result, CHUNK_KERNEL_BUILD, parse_chunk, build, error);
}

bool kernel_build_is_this_boot(const struct kernel_build *build)
{
	g_autofree char *now = build->boot_id ? read_boot_id() : NULL;

	return now && !strcmp(now, build->boot_id);
}

bool kernel_build_still_loaded(const struct kernel_build *build, const char *name)
{
	const struct module_build *module = g_hash_table_lookup(build->modules, name);
	g_autofree char *identity = NULL;

	if (!module || !module->text_address || module->text_address != read_text_address(name))
		return false;
	identity = read_identity(name);
	return !g_strcmp0(identity, module->identity);
}

const char *kernel_module_at(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path + (*path == '[');
	g_autofree char *module = g_strdelimit(g_strndup(name, strcspn(name, ".]")), "-", '_');
	const bool is_module = *module && (strstr(name, ".ko") || *path == '[');

	return intern(is_module ? module : KERNEL_MODULE);
}
