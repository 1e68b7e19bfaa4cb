// SPDX-License-Identifier: GPL-2.0
/*
 * Downloads through libdebuginfod. It is loaded on first use, because it brings in curl and TLS,
 * which would slow down and enlarge every capture.
 */
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

#include "symbols/elf/debuginfod.h"

#define LIBRARY "libdebuginfod.so.1"
#define FUNCTION(library, name) ((typeof(name) *)dlsym(library, #name))

char *debuginfod_download(const char *build_id, GError **error)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NODELETE);
	debuginfod_client *client = library ? FUNCTION(library, debuginfod_begin)() : NULL;
	char *path = NULL;
	int fd;

	if (!client) {
		fail(error, "cannot use " LIBRARY "; on Debian, install libdebuginfod1");
		return NULL;
	}
	fd = FUNCTION(library, debuginfod_find_debuginfo)(client, (const u8 *)build_id, 0, &path);
	FUNCTION(library, debuginfod_end)(client);
	dlclose(library);
	if (fd >= 0)
		close(fd);
	else if (fd != -ENOENT)
		fail(error, "%s", g_strerror(-fd));
	return path;
}
