// SPDX-License-Identifier: GPL-2.0
#include "import/folder.h"

#include <stdio.h>

/* So that naming a whole disk by mistake is refused at once. */
#define MAX_ENTRIES 2000

bool is_ctf_metadata(const char *head)
{
	/* In packets of either byte order, as text, or as the JSON of CTF 2. */
	static const char *const magics[] = { "\x57\x1d\xd1\x75", "\x75\xd1\x1d\x57", "/* CTF ",
					      "\x1e{" };

	for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
		if (g_str_has_prefix(head, magics[i]))
			return true;
	return false;
}

static bool has_ctf_metadata(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "metadata", NULL);
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
	char head[16] = "";
	bool is_ctf;

	if (!file)
		return false;
	is_ctf = fread(head, 1, sizeof(head) - 1, file) && is_ctf_metadata(head);
	fclose(file);
	return is_ctf;
}

/* LTTng puts each trace some levels below the session's folder. */
static bool holds_ctf(const char *top)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(paths, g_strdup(top));
	for (guint i = 0; i < paths->len; i++) {
		g_autoptr(GDir) folder = g_dir_open(paths->pdata[i], 0, NULL);
		const char *name;

		if (folder && has_ctf_metadata(paths->pdata[i]))
			return true;
		while (folder && paths->len < MAX_ENTRIES && (name = g_dir_read_name(folder)))
			g_ptr_array_add(paths, g_build_filename(paths->pdata[i], name, NULL));
	}
	return false;
}

bool refuse_folder(const char *path, GError **error)
{
	if (holds_ctf(path))
		return fail(error, "%s is a CTF trace, as LTTng writes; " RECORD_INSTEAD, path);
	return fail(error, "%s is a folder; name the trace in it", path);
}
