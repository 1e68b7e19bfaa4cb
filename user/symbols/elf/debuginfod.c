// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/debuginfod.h"

#include "libraries.h"
#include "symbols/files/open.h"

/* In the order in which libdebuginfod chooses. */
char *debuginfod_cache_path(const char *build_id)
{
	const char *chosen = g_getenv("DEBUGINFOD_CACHE_PATH"), *xdg = g_getenv("XDG_CACHE_HOME");
	const char *home = g_getenv("HOME") ?: "/";
	g_autofree char *old = g_build_filename(home, ".debuginfod_client_cache", NULL);

	if (chosen || is_readable(old))
		return g_build_filename(chosen ?: old, build_id, "debuginfo", NULL);
	if (xdg && *xdg)
		return g_build_filename(xdg, "debuginfod_client", build_id, "debuginfo", NULL);
	return g_build_filename(home, ".cache", "debuginfod_client", build_id, "debuginfo", NULL);
}

bool debuginfod_has_servers(void)
{
	const char *urls = g_getenv("DEBUGINFOD_URLS");

	return urls && urls[strspn(urls, " ")];
}

#ifdef WITHOUT_LIBDEBUGINFOD
char *debuginfod_download(const char *build_id, GError **error)
{
	fail(error, WITHOUT_LIBDEBUGINFOD);
	return NULL;
}
#endif
