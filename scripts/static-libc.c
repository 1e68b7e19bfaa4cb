// SPDX-License-Identifier: GPL-2.0
/*
 * Linked into the static reader alone. Even in a static program, these calls make glibc load its
 * shared libraries, which a target may lack or have in another version. GLib and elfutils make
 * them for things the reader does without: home directories, other character sets, debuginfod.
 * They fail here in a way that their callers handle. static.mk passes --wrap for each function.
 */
#include <errno.h>
#include <iconv.h>
#include <pwd.h>
#include <stddef.h>

void *__wrap_dlopen(const char *file, int mode)
{
	return NULL;
}

iconv_t __wrap_iconv_open(const char *to, const char *from)
{
	errno = EINVAL;
	return (iconv_t)-1;
}

/* With all text taken for UTF-8, GLib has nothing to convert in arguments or messages. */
int __wrap_g_get_charset(const char **charset)
{
	if (charset)
		*charset = "UTF-8";
	return 1;
}

int __wrap_g_get_console_charset(const char **charset)
{
	return __wrap_g_get_charset(charset);
}

struct passwd *__wrap_getpwuid(uid_t uid)
{
	return NULL;
}

int __wrap_getpwuid_r(uid_t uid, struct passwd *entry, char *buf, size_t len, struct passwd **found)
{
	*found = NULL;
	return 0;
}

int __wrap_getpwnam_r(const char *name, struct passwd *entry, char *buf, size_t len,
		      struct passwd **found)
{
	*found = NULL;
	return 0;
}
