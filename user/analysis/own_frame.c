// SPDX-License-Identifier: GPL-2.0
#include "analysis/own_frame.h"

#include <fnmatch.h>

#include "symbols/elf/library_code.h"

/*
 * These wait for whichever of their timers is next. Whatever called them only started the loop, so
 * it is no more the timer's code than they are.
 */
static const char *const runtime_modules[] = {
	"python",
	"python[23]*",
	"libpython*",
	"pypy*",
	"libpypy*",
	"libjvm.so",
	"libj9*",
	"node",
	"nodejs",
	"libnode.so*",
	"deno",
	"bun",
	"perl",
	"perl5*",
	"libperl.so*",
	"ruby",
	"ruby[23]*",
	"libruby*",
	"php",
	"php[-5-9]*",
	"libphp*",
	"lua[5j]*",
	"liblua*",
	"libtcl*",
	"beam.smp",
	"libcoreclr.so",
	"libSystem.Native*",
	"mono-sgen",
	"libmonosgen*",
	"libart.so",
	"libuv.so*",
	"libevent[-_]*.so*",
	"libev.so*",
	"[[]jit]",
	NULL,
};

static const char *const loop_functions[] = {
	"g_main_*",
	"uv_run",
	"uv__io_poll",
	"event_base_loop",
	"epoll_dispatch",
	"poll_dispatch",
	"select_dispatch",
	"sd_event_*",
	"ev_run",
	"aeApiPoll",
	"aeProcessEvents",
	"aeMain",
	"QEventDispatcher*",
	"QEventLoop::*",
	"tokio::*",
	"<tokio::*",
	"async_io::*",
	"boost::asio::*",
	"asio::*",
	"android::Looper::*",
	"base::MessagePump*",
	"runtime.*",
	"runtime/internal/*",
	"internal/runtime/*",
	NULL,
};

/* A binary with one of these has an interpreter linked into it, whose helpers may have any name. */
static const char *const interpreter_functions[] = {
	"_PyEval_*", "Perl_runops_*", "rb_vm_exec", "luaV_execute", "node::*", "v8::*", NULL,
};

/* Frames beyond these only start the thread. */
static const char *const entry_functions[] = {
	"_start",
	"*::__rust_begin_short_backtrace*",
	"std::rt::lang_start*",
	NULL,
};

static bool matches(const char *name, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (!fnmatch(*patterns, name, 0))
			return true;
	return false;
}

struct source_place own_source_place(const struct location *location)
{
	const u32 nr_inlined = location->inlined ? g_strv_length((char **)location->inlined) : 0;
	const u32 depth = location->own.depth;
	struct source_place place = {
		.function = depth < nr_inlined ? location->inlined[depth] : location->function,
		.file = depth ? location->own.file : location->file,
		.line = depth ? location->own.line : location->line,
	};

	place.is_library = is_library_code(place.function, place.file);
	if (place.is_library)
		place.function = location->function;
	return place;
}

/* Looks from the innermost function that is inlined at the location, out to the program's own. */
static const char *loop_at(const struct location *location)
{
	const struct source_place own = own_source_place(location);

	for (const char *const *name = location->inlined; name && *name; name++) {
		if (matches(*name, loop_functions))
			return *name;
		if (*name == own.function)
			return NULL;
	}
	return matches(location->function, loop_functions) ? location->function : NULL;
}

static const struct location *frame_at(struct symbols *symbols, const struct site *site, u32 index)
{
	return symbols_user(symbols, site->pid, site->user.addresses[index], site->time_ns,
			    index > 0);
}

static bool is_in_interpreter(struct symbols *symbols, const struct site *site, u32 index)
{
	const char *module = frame_at(symbols, site, index)->module;

	for (; index < site->user.count; index++) {
		const struct location *frame = frame_at(symbols, site, index);

		if (frame->module == module && matches(frame->function, interpreter_functions))
			return true;
	}
	return false;
}

static bool is_shared_library(const char *module)
{
	return matches(module, (const char *const[]){ "*.so", "*.so.*", NULL });
}

struct own_frame own_frame_find(struct symbols *symbols, const struct site *site)
{
	const struct location *frame = NULL, *in_library = NULL;

	for (u32 i = 0; i < site->user.count; i++) {
		const char *loop;

		frame = frame_at(symbols, site, i);
		if (frame->in_libc)
			continue;
		if (matches(frame->module, runtime_modules))
			return (struct own_frame){ .waits_in = frame->module };
		loop = loop_at(frame);
		if (loop)
			return (struct own_frame){ .waits_in = loop };
		if (matches(frame->function, entry_functions) && !frame->own.depth &&
		    (!frame->inlined || own_source_place(frame).is_library))
			return (struct own_frame){ in_library };
		if (own_source_place(frame).is_library)
			continue;
		if (is_shared_library(frame->module))
			in_library = in_library ?: frame;
		else if (is_in_interpreter(symbols, site, i))
			return (struct own_frame){ .waits_in = frame->module };
		else
			return (struct own_frame){ frame };
	}
	/* A library's own thread. But if the stack was cut short, the program may be above it. */
	return (struct own_frame){ frame && frame->in_libc ? in_library : NULL };
}

const struct location *named_caller(struct symbols *symbols, const struct site *site,
				    const struct location *callee)
{
	bool is_above = false;

	for (u32 i = 0; i < site->user.count; i++) {
		const struct location *frame = frame_at(symbols, site, i);

		if (is_above && !frame->why_unnamed && !frame->in_libc)
			return frame;
		is_above |= frame == callee;
	}
	return NULL;
}
