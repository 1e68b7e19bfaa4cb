// SPDX-License-Identifier: GPL-2.0
#include "translate/functions.h"

#include <pwrtrace/timer_callbacks.h>
#include <xxhash.h>

#include "symbols/symbols.h"

/* An address is the function's number above the offset into it. */
#define OFFSET_BITS 24
#define PAGE_OFFSET_MASK 0xfff
#define MAX_OFFSET ((1U << OFFSET_BITS) - 1 - PAGE_OFFSET_MASK)
#define FIRST_ADDRESS 0xff00000000000000ULL

struct functions {
	GHashTable *by_text;
	GPtrArray *by_number;
	GHashTable *stacks;
	GHashTable *user_stacks;
	guint nr_saved;
};

static size_t frame_bytes(const struct kernel_stack *stack)
{
	return stack->count * sizeof(void *);
}

static guint hash_stack(const void *key)
{
	const struct kernel_stack *stack = key;

	return XXH3_64bits(stack->frames, frame_bytes(stack)) ^ g_direct_hash(stack->user);
}

static gboolean same_stack(const void *first, const void *second)
{
	const struct kernel_stack *a = first, *b = second;

	return a->count == b->count && a->user == b->user &&
	       !memcmp(a->frames, b->frames, frame_bytes(a));
}

struct functions *functions_new(void)
{
	struct functions *functions = g_new0(struct functions, 1);

	functions->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	functions->by_number = g_ptr_array_new_with_free_func(g_free);
	functions->stacks = g_hash_table_new_full(hash_stack, same_stack, g_free, NULL);
	functions->user_stacks = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						       (GDestroyNotify)g_bytes_unref, NULL);
	return functions;
}

void functions_free(struct functions *functions)
{
	g_hash_table_unref(functions->stacks);
	g_hash_table_unref(functions->user_stacks);
	g_hash_table_unref(functions->by_text);
	g_ptr_array_unref(functions->by_number);
	g_free(functions);
}

static const char *intern_until(const char *text, const char *ends)
{
	g_autofree char *part = g_strndup(text, strcspn(text, ends));

	return intern(part);
}

static void set_role(struct kernel_function *function)
{
	const struct pwr_timer_callback *callback = pwr_timer_callbacks();

	while (callback->name && strcmp(callback->name, function->name) != 0)
		callback++;
	function->wraps_alarm = callback->role == PWR_ROLE_ALARM;
	function->in_alarm = callback->alarm_armed_in[0];
	if (!function->wraps_alarm)
		function->kind = callback->role == PWR_ROLE_KTHREAD_WORK ? PWR_KIND_WORK :
									   callback->role;
}

static bool begins_interrupt(const struct kernel_function *function)
{
	static const char *const entries[] = {
		"handle_softirqs",
		"__do_softirq",
		"handle_irq_event",
		"hrtimer_interrupt",
		"__flush_smp_call_function_queue",
		"irq_work_run",
		NULL,
	};

	return !*function->module && g_strv_contains(entries, function->name);
}

static struct kernel_function *new_function(u64 number, const char *text, u64 real_start)
{
	struct kernel_function *function = g_new0(struct kernel_function, 1);
	const char *plus = strchr(text, '+'), *module = strstr(text, " [");
	u64 offset = plus ? g_ascii_strtoull(plus + 1, NULL, 16) : 0;

	/* Android's kernels add .cfi_jt, or $ and a hash. */
	function->name = intern_until(text, "+.$ ");
	function->module = intern_until(module ? module + 2 : "", " ]");
	function->start = FIRST_ADDRESS + (number << OFFSET_BITS) + (real_start & PAGE_OFFSET_MASK);
	/* A return address is looked up one byte back, so 1 stands for an unknown offset. */
	function->address = function->start + (offset && offset <= MAX_OFFSET ? offset : 1);
	if (!module)
		set_role(function);
	function->begins_interrupt = begins_interrupt(function);
	return function;
}

const struct kernel_function *functions_find_at(struct functions *functions, const char *text,
						u64 real_start)
{
	struct kernel_function *function = g_hash_table_lookup(functions->by_text, text);

	if (!function) {
		function = new_function(functions->by_number->len, text, real_start);
		g_ptr_array_add(functions->by_number, function);
		g_hash_table_insert(functions->by_text, g_strdup(text), function);
	}
	return function;
}

const struct kernel_function *functions_find(struct functions *functions, const char *text)
{
	return functions_find_at(functions, text, 0);
}

void kernel_stack_push(struct kernel_stack *stack, const struct kernel_function *function)
{
	if (!stack->count && !*function->module &&
	    (strstr(function->name, "trace") || strstr(function->name, "trigger")))
		return;
	if (stack->count < SITE_MAX_FRAMES)
		stack->frames[stack->count++] = function;
}

static const char *syscall_of(const struct kernel_stack *stack)
{
	static const char *const prefixes[] = {
		"__x64_sys_", "__ia32_sys_", "__arm64_sys_",	    "__riscv_sys_", "__do_sys_",
		"__se_sys_",  "SyS_",	     "__arm64_compat_sys_", "compat_SyS_",  "sys_",
	};

	for (u32 frame = stack->count; frame-- > 0;) {
		const struct kernel_function *function = stack->frames[frame];

		for (size_t i = 0; i < G_N_ELEMENTS(prefixes) && !*function->module; i++)
			if (g_str_has_prefix(function->name, prefixes[i]))
				return intern(function->name + strlen(prefixes[i]));
	}
	return NULL;
}

const struct kernel_stack *functions_stack(struct functions *functions,
					   const struct kernel_stack *frames)
{
	struct kernel_stack *stack = g_hash_table_lookup(functions->stacks, frames);

	if (!stack) {
		stack = g_memdup2(frames, sizeof(*frames));
		stack->syscall = syscall_of(stack);
		g_hash_table_add(functions->stacks, stack);
	}
	return stack;
}

GBytes *functions_user_stack(struct functions *functions, const struct kernel_function *callback,
			     const u64 *addresses, u32 count)
{
	g_autoptr(GBytes) frames = NULL;

	if (!count || !(callback->wraps_alarm || pwr_kind_belongs_to_thread(callback->kind)))
		return NULL;
	frames = g_bytes_new(addresses, MIN(count, SITE_MAX_FRAMES) * sizeof(u64));
	if (!g_hash_table_contains(functions->user_stacks, frames))
		g_hash_table_add(functions->user_stacks, g_bytes_ref(frames));
	return g_hash_table_lookup(functions->user_stacks, frames);
}

bool kernel_stack_has(const struct kernel_stack *stack, const char *part)
{
	for (u32 i = 0; stack && i < stack->count; i++)
		if (!*stack->frames[i]->module && strstr(stack->frames[i]->name, part))
			return true;
	return false;
}

bool functions_name_address(void *context, struct pwr_symbol *symbol)
{
	const struct functions *functions = context;
	const u64 number = (symbol->address - FIRST_ADDRESS) >> OFFSET_BITS;
	const struct kernel_function *function;

	if (number >= functions->by_number->len)
		return false;
	function = functions->by_number->pdata[number];
	symbol->start = function->start;
	g_strlcpy(symbol->name, function->name, sizeof(symbol->name));
	g_strlcpy(symbol->module, function->module, sizeof(symbol->module));
	return true;
}

void functions_save(struct functions *functions, struct writer *writer)
{
	g_autoptr(symbols_t) symbols = NULL;

	if (functions->nr_saved == functions->by_number->len)
		return;
	symbols = symbols_open(NULL, NULL, NULL);
	symbols_use_namer(symbols, functions_name_address, functions);
	symbols_skip_lines(symbols);
	while (functions->nr_saved < functions->by_number->len) {
		const struct kernel_function *function =
			functions->by_number->pdata[functions->nr_saved++];

		symbols_kernel(symbols, function->address, 0, false);
		symbols_kernel(symbols, function->address, 0, true);
	}
	symbols_save(symbols, writer);
}
