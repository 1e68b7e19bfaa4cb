// SPDX-License-Identifier: GPL-2.0
#include "cli/out_of_memory.h"

#include <errno.h>
#include <libdeflate.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/child.h"
#include "base/progress.h"
#include "base/temp_file.h"
#include "cli/command.h"

/* malloc() asks the kernel for up to 1 MiB to serve a small request. */
#define PROBE_BYTES (2U << 20)
#define SIGNAL_STACK_BYTES (64U << 10)

static pid_t reader_pid;
static bool is_released;
static void (*extra_cleanup)(void);
static char advice[128] = "free some memory, or work on a shorter capture";

static bool is_memory_short(void)
{
	void *probe;

	if (errno == ENOMEM)
		return true;
	probe = mmap(NULL, PROBE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (probe == MAP_FAILED)
		return true;
	munmap(probe, PROBE_BYTES);
	return false;
}

static void put(const char *text)
{
	const ssize_t ignored G_GNUC_UNUSED = write(STDERR_FILENO, text, strlen(text));
}

/* Allocates nothing. */
G_GNUC_NORETURN static void give_up(void)
{
	/* A child's files are its parent's, which also says what happened. */
	if (getpid() != reader_pid)
		_exit(CHILD_OUT_OF_MEMORY);
	temp_files_remove_unpublished();
	if (extra_cleanup)
		extra_cleanup();
	/* Erasing its line would take a lock. */
	if (progress_is_running())
		put("\n");
	put("pwrread: out of memory; ");
	put(advice);
	put("\n");
	_exit(EXIT_ERROR);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message,
			  void *context)
{
	if (strstr(message, "failed to allocate"))
		give_up();
	g_log_default_handler(domain, level, message, context);
}

/* The handler is reset on entry, so any other crash stays a crash. */
static void on_crash(int number, siginfo_t *info, void *context)
{
	const bool is_own = info->si_code > 0 || info->si_pid == getpid();

	if (is_own && is_memory_short())
		give_up();
	raise(number);
}

static void on_library_exit(void)
{
	if (is_released)
		return;
	if (is_memory_short())
		give_up();
	_exit(EXIT_ERROR);
}

static void advise_on_limit(int resource, char option)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
		snprintf(advice, sizeof(advice),
			 "'ulimit -%c' allows this process %llu KiB, so raise that limit", option,
			 (u64)limit.rlim_cur >> 10);
}

void out_of_memory_catch(void)
{
	/* The usual stack may be what could not grow. */
	static char stack[SIGNAL_STACK_BYTES];
	const struct sigaction action = {
		.sa_sigaction = on_crash,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND,
	};

	reader_pid = getpid();
	advise_on_limit(RLIMIT_DATA, 'd');
	advise_on_limit(RLIMIT_AS, 'v');
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGTRAP, &action, NULL);
	sigaction(SIGABRT, &action, NULL);
	sigaction(SIGSEGV, &action, NULL);
	atexit(on_library_exit);
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
	/* Or a chunk that finds no memory to be inflated would pass for a damaged one. */
	libdeflate_set_memory_allocator(g_malloc, g_free);
}

void out_of_memory_release(void)
{
	is_released = true;
}

void out_of_memory_set_cleanup(void (*cleanup)(void))
{
	extra_cleanup = cleanup;
}

const char *out_of_memory_advice(void)
{
	return advice;
}
