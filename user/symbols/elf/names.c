// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/names.h"

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* The demangler recurses, and keeps its work on the stack. */
#define MAX_MANGLED_BYTES 4096

#define is_one_of(text, list) is_listed(text, list, G_N_ELEMENTS(list), g_str_equal)
#define starts_with_one_of(text, list) is_listed(text, list, G_N_ELEMENTS(list), has_prefix)

static gboolean has_prefix(const void *text, const void *prefix)
{
	return g_str_has_prefix(text, prefix);
}

static bool is_listed(const char *text, const char *const *list, size_t count, GEqualFunc matches)
{
	for (size_t i = 0; i < count; i++) {
		if (matches(text, list[i]))
			return true;
	}
	return false;
}

static bool cut_suffix(char *name, const char *suffix)
{
	if (!g_str_has_suffix(name, suffix) || !strcmp(name, suffix))
		return false;
	name[strlen(name) - strlen(suffix)] = '\0';
	return true;
}

/* GCC and Clang name the copies and pieces of a function NAME.KIND or NAME.KIND.NUMBER. */
static bool cut_compiler_suffix(char *name)
{
	static const char *const kinds[] = {
		".isra", ".constprop", ".part",	 ".cold",	".lto_priv",
		".llvm", ".__uniq",    ".clone", ".localalias", ".specialized",
	};
	char *dot = strrchr(name, '.');
	bool numbered = dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")];

	if (!dot)
		return false;
	if (numbered)
		*dot = '\0';
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		if (cut_suffix(name, kinds[i]))
			return true;
	}
	*dot = '.';
	return false;
}

const char *name_tidy(const char *symbol)
{
	g_autofree char *name = g_strdup(symbol);
	g_autofree char *demangled = NULL;
	char *version = name[0] ? strchr(name + 1, '@') : NULL;

	if (version)
		*version = '\0';
	while (cut_compiler_suffix(name))
		;
	if (name[0] == '_' && strlen(name) <= MAX_MANGLED_BYTES)
		demangled = cplus_demangle(name, DMGL_AUTO);
	return intern(demangled ?: name);
}

const char *name_of_address(u64 address)
{
	char text[sizeof("0x") + 16];

	g_snprintf(text, sizeof(text), "0x%llx", address);
	return intern(text);
}

int name_compare_aliases(const char *a, const char *b)
{
	int hidden = g_str_has_prefix(a, "__GI_") - g_str_has_prefix(b, "__GI_");
	int reserved = (int)strspn(a, "_") - (int)strspn(b, "_");
	/* One @ marks a version that is kept only for old programs, such as cfree for free. */
	int outdated = (strchr(a, '@') && !strstr(a, "@@")) - (strchr(b, '@') && !strstr(b, "@@"));

	return hidden ?: reserved ?: outdated;
}

bool name_is_libc_module(const char *module)
{
	static const char *const prefixes[] = {
		"libc.so",   "libc-2.",	       "libc.musl-",  "libpthread.so", "libpthread-2.",
		"librt.so",  "librt-2.",       "ld-linux",    "ld-musl-",      "ld-2.",
		"ld.so",     "ld64.so",	       "ld-uClibc",   "libuClibc",     "libstdc++.so",
		"libc++.so", "libc++_shared.", "libgcc_s.so", "[vdso]",
	};

	return starts_with_one_of(module, prefixes) || !strcmp(module, "linker64");
}

/* Whatever can be on the stack between a program and a system call that arms a timer. */
static const char *const public_functions[] = {
	"aio_suspend",
	"alarm",
	"clock_nanosleep",
	"cnd_timedwait",
	"epoll_pwait",
	"epoll_pwait2",
	"epoll_wait",
	"mq_timedreceive",
	"mq_timedsend",
	"mtx_timedlock",
	"nanosleep",
	"poll",
	"ppoll",
	"pselect",
	"pthread_clockjoin_np",
	"pthread_cond_clockwait",
	"pthread_cond_timedwait",
	"pthread_mutex_clocklock",
	"pthread_mutex_timedlock",
	"pthread_rwlock_clockrdlock",
	"pthread_rwlock_clockwrlock",
	"pthread_rwlock_timedrdlock",
	"pthread_rwlock_timedwrlock",
	"pthread_timedjoin_np",
	"select",
	"sem_clockwait",
	"sem_timedwait",
	"semtimedop",
	"setitimer",
	"sigtimedwait",
	"sigwait",
	"sigwaitinfo",
	"sleep",
	"syscall",
	"thrd_sleep",
	"timer_settime",
	"timerfd_settime",
	"ualarm",
	"usleep",
	/* With SO_RCVTIMEO or SO_SNDTIMEO, or on a terminal or a timerfd. */
	"accept",
	"accept4",
	"connect",
	"read",
	"readv",
	"recv",
	"recvfrom",
	"recvmmsg",
	"recvmsg",
	"send",
	"sendmmsg",
	"sendmsg",
	"sendto",
	"write",
	"writev",
};

/* Reserved names, without their underscores. */
static const char *const internal_prefixes[] = {
	"IO_",
	"futex_abstimed_wait",
	"futex_clocklock",
	"futex_lock_pi",
	"libc_",
	"lll_",
	"new_sem_",
	"pthread_",
	"syscall_cancel",
	"syscall_cp",
	"cp_begin",
	"timedwait",
	"poll_chk",
	"ppoll_chk",
	"read_chk",
	"recv_chk",
	"recvfrom_chk",
	"read_nocancel",
	"internal_syscall_cancel",
};

static const char *const runtime_prefixes[] = {
	"std::this_thread::__sleep_for",
	"std::__atomic_futex_unsigned_base::",
};

bool name_is_libc_function(const char *name, bool is_local)
{
	g_autofree char *bare = NULL;
	bool reserved = name[0] == '_';

	/* glibc's only helper on these paths without a reserved name. */
	if (is_local && !strcmp(name, "do_futex_wait"))
		return true;
	if (g_str_has_prefix(name, "__GI_") || starts_with_one_of(name, runtime_prefixes))
		return true;
	if (!reserved)
		return !is_local && is_one_of(name, public_functions);
	bare = g_strdup(name + strspn(name, "_"));
	if (!cut_suffix(bare, "_time64") && !cut_suffix(bare, "_new"))
		cut_suffix(bare, "64");
	return is_one_of(bare, public_functions) || starts_with_one_of(bare, internal_prefixes);
}
