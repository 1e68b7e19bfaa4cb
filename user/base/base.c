// SPDX-License-Identifier: GPL-2.0
#include "base/base.h"

#include <errno.h>
#include <signal.h>

#define THREAD_STACK_BYTES (256U << 10)

static GQuark error_domain(void)
{
	return g_quark_from_static_string("pwrread");
}

bool fail(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(error, g_error_new_valist(error_domain(), 0, format, args));
	va_end(args);
	return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
	g_autofree char *what = NULL;
	int code = errno;
	va_list args;

	va_start(args, format);
	what = g_strdup_vprintf(format, args);
	va_end(args);
	g_set_error(error, error_domain(), code, "%s: %s", what, strerror(code));
	errno = code;
	return false;
}

bool thread_start(pthread_t *thread, void *(*run)(void *unused))
{
	pthread_attr_t attributes;
	sigset_t all, before;
	bool ok;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	ok = pthread_create(thread, &attributes, run, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return ok;
}

GPtrArray *notes_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

void note(GPtrArray *notes, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (g_ptr_array_find_with_equal_func(notes, text, g_str_equal, NULL))
		g_free(text);
	else
		g_ptr_array_add(notes, text);
}

void notes_append(GPtrArray *notes, const GPtrArray *more)
{
	for (guint i = 0; i < more->len; i++)
		note(notes, "%s", (const char *)more->pdata[i]);
}
