// SPDX-License-Identifier: GPL-2.0
/*
 *	HEAD: [PERIOD] EVENT: [FRAME]	or	HEAD: SYSTEM:EVENT: FIELDS
 *		FRAME			which is	ADDRESS SYMBOL[+0xOFFSET] (FILE)
 *
 * A sample waits for its turn in a record: id is its counter, value its period, text its frames and
 * timer the number of those that are the kernel's.
 */
#include "import/ftrace/perf_script.h"

#include "base/text.h"
#include "import/ftrace/printed_code.h"
#include "model/event_spelling.h"
#include "symbols/kernel_build.h"

#define HEX_DIGITS "0123456789abcdef"
#define UNKNOWN "[unknown]"
#define MAX_NAME_BYTES 256
#define MAX_PERIOD (1ULL << 48)
#define NO_COUNTER PWR_MAX_COUNTERS

struct perf_script {
	struct functions *functions;
	struct translator *translator;
	struct printed_code *code;
	struct trace_header description;
	bool lacks_periods;
	bool lacks_cpus;
	bool has_user_sites;
	u64 left_out; /* samples of events past the limit */

	/* The chain that is being read. */
	const struct kernel_function *kernel[PWR_SAMPLE_MAX_FRAMES];
	u64 user[PWR_SAMPLE_MAX_FRAMES];
	u32 nr_kernel;
	u32 nr_user;
	GString *inlined; /* the line of the last inlined function, until its host's comes */
};

struct perf_script *perf_script_new(struct functions *functions, struct translator *translator)
{
	struct perf_script *script = g_new0(struct perf_script, 1);

	script->functions = functions;
	script->translator = translator;
	script->code = printed_code_new();
	script->inlined = g_string_new(NULL);
	trace_header_init(&script->description, 0);
	return script;
}

void perf_script_free(struct perf_script *script)
{
	printed_code_free(script->code);
	g_string_free(script->inlined, TRUE);
	trace_header_clear(&script->description);
	g_free(script);
}

static bool starts_with_address(const char *text)
{
	const size_t digits = strspn(text, HEX_DIGITS);

	return digits && digits <= 2 * sizeof(u64) && (!text[digits] || text[digits] == ' ');
}

/* Symbols and paths may both hold brackets, so this finds the one that matches the last. */
static char *cut_path(char *text)
{
	char *end = strchr(text, '\0');
	int depth = 0;

	for (char *at = end - 1; at > text && end[-1] == ')'; at--) {
		depth += (*at == ')') - (*at == '(');
		if (depth)
			continue;
		if (at[-1] != ' ')
			break;
		at[-1] = '\0';
		end[-1] = '\0';
		if (g_str_has_suffix(at, " (deleted)"))
			*g_strrstr(at, " (deleted)") = '\0';
		return at + 1;
	}
	return NULL;
}

static struct printed_frame parse_frame(char *text)
{
	struct printed_frame frame = { g_ascii_strtoull(text, &text, 16) };
	const char *path = cut_path(text);
	char *plus = g_strrstr(text, "+0x");

	if (plus) {
		frame.offset = g_ascii_strtoull(plus + 1, NULL, 16);
		*plus = '\0';
	}
	text += strspn(text, " ");
	frame.symbol = *text && strcmp(text, UNKNOWN) != 0 ? text : NULL;
	if (path && *path && strcmp(path, UNKNOWN) != 0)
		frame.path = path;
	else if (frame.symbol)
		frame.path = "(no file)";
	return frame;
}

static bool is_in_kernel(const struct printed_frame *frame)
{
	const char *path = frame->path ?: "";

	return ((s64)frame->address < 0 && strcmp(path, "[vsyscall]") != 0) ||
	       g_str_has_prefix(path, "[kernel.") || strstr(path, "/vmlinux") ||
	       (strstr(path, "/modules/") && strstr(path, ".ko"));
}

static const struct kernel_function *kernel_function_of(struct perf_script *script,
							const struct printed_frame *frame)
{
	const char *module = frame->path ? kernel_module_at(frame->path) : KERNEL_MODULE;
	g_autoptr(GString) text = g_string_new(frame->symbol);

	g_string_append_printf(text, frame->symbol ? "+0x%llx" : "0x%llx",
			       frame->symbol ? frame->offset : frame->address);
	if (strcmp(module, KERNEL_MODULE) != 0)
		g_string_append_printf(text, " [%s]", module);
	return functions_find(script->functions, text->str);
}

static void add_frame(struct perf_script *script, char *text)
{
	const struct printed_frame frame = parse_frame(text);

	/* What follows user code and looks like the kernel's is a broken chain's rubbish. */
	if (is_in_kernel(&frame) && !script->nr_user) {
		if (script->nr_kernel < PWR_SAMPLE_MAX_FRAMES)
			script->kernel[script->nr_kernel++] = kernel_function_of(script, &frame);
	} else if (script->nr_user < PWR_SAMPLE_MAX_FRAMES) {
		script->user[script->nr_user] = printed_code_address(script->code, &frame,
								     script->nr_user);
		script->nr_user++;
	}
}

/*
 * Inlined functions come before their host, with its address. But perf also calls the host inlined
 * if its debug information spells it otherwise than its symbol, and then gives no file.
 */
static void settle_inlined(struct perf_script *script, const char *next_line)
{
	char *line = script->inlined->str;

	if (*line && strncmp(line, next_line, strcspn(line, " ") + 1) != 0) {
		cut_path(line);
		add_frame(script, line);
	}
	g_string_truncate(script->inlined, 0);
}

bool perf_script_read_frame(struct perf_script *script, char *line)
{
	struct ftrace_record head = { 0 };
	bool in_seconds;

	/* A thread's name, such as dd, may look like an address. */
	if (!starts_with_address(line) || ftrace_parse_head(line, &head, &in_seconds) ||
	    ftrace_parse_head_without_cpu(line, &head))
		return false;
	settle_inlined(script, line);
	if (g_str_has_suffix(line, " (inlined)"))
		g_string_assign(script->inlined, line);
	else
		add_frame(script, line);
	return true;
}

static void give_to_sample(struct perf_script *script, struct ftrace_record *record)
{
	if (!script->nr_kernel && !script->nr_user)
		script->user[script->nr_user++] = 0;
	record->text = record->text ? g_string_truncate(record->text, 0) : g_string_new(NULL);
	for (u32 i = 0; i < script->nr_kernel; i++)
		g_string_append_len(record->text, (const char *)&script->kernel[i]->address,
				    sizeof(u64));
	g_string_append_len(record->text, (const char *)script->user,
			    (gssize)(script->nr_user * sizeof(u64)));
	record->timer = script->nr_kernel;
}

static void give_to_tracepoint(struct perf_script *script, struct ftrace_record *record)
{
	struct kernel_stack stack = { 0 };
	bool is_of_thread = true;
	u32 nr_user = 0;

	for (u32 i = 0; i < script->nr_kernel && is_of_thread; i++) {
		kernel_stack_push(&stack, script->kernel[i]);
		is_of_thread = !script->kernel[i]->begins_interrupt;
	}
	/* Without frame pointers a chain runs off into rubbish, which armed nothing. */
	while (nr_user < script->nr_user && printed_code_has(script->user[nr_user]))
		nr_user++;
	if (is_of_thread && record->type == FT_TIMER_START)
		stack.user = functions_user_stack(script->functions, record->function, script->user,
						  nr_user);
	script->has_user_sites |= !!stack.user;
	if (stack.count)
		record->stack = functions_stack(script->functions, &stack);
}

void perf_script_end_chain(struct perf_script *script, struct ftrace_record *record)
{
	settle_inlined(script, "");
	if (perf_comm_is_exact(record->comm))
		record->flags |= FT_EXACT_COMM;
	if (record->flags & FT_IS_SAMPLE) {
		give_to_sample(script, record);
	} else {
		/* Any thread may turn out to be the main one of a site's process. */
		printed_code_add_process(script->code, record->pid ?: record->tid);
		if (record_takes_stack(record))
			give_to_tracepoint(script, record);
	}
	script->nr_kernel = 0;
	script->nr_user = 0;
}

static u32 counter_named(struct perf_script *script, const char *name)
{
	struct trace_header *description = &script->description;
	const char *event;

	for (u32 i = 0; i < description->nr_counters; i++)
		if (!strcmp(description->counters[i].name, name))
			return i;
	if (description->nr_counters == PWR_MAX_COUNTERS)
		return NO_COUNTER;
	event = event_spelling_of(name).event;
	description->counters[description->nr_counters] = (struct counter_info){
		intern(name),
		!strcmp(event, "cpu-clock") || !strcmp(event, "task-clock") ? SAMPLE_CLOCK :
									      SAMPLE_PMU,
	};
	return description->nr_counters++;
}

/* A tracepoint has its system before a colon, where a sampled event may have modifiers after one. */
static bool names_tracepoint(const struct event_parser *parser, const char *name, bool has_period)
{
	const char *colon = strchr(name, ':');

	return event_parser_knows(parser, colon ? colon + 1 : name) ||
	       (colon && !has_period && colon[strspn(colon, ":ukhIGHpPSDWe/")]);
}

bool perf_script_read_sample(struct perf_script *script, const struct event_parser *parser,
			     char **text, struct ftrace_record *record)
{
	const size_t digits = strspn(*text, "0123456789");
	const bool has_period = digits && (*text)[digits] == ' ';
	const u64 period = has_period ? g_ascii_strtoull(*text, text, 10) : 1;
	char *name = *text + strspn(*text, " "), *end = strchrnul(name, ' ');
	char *rest = end + strspn(end, " ");
	bool is_sample = end - name > 1 && end - name < MAX_NAME_BYTES && end[-1] == ':' &&
			 period <= MAX_PERIOD &&
			 (!*rest || (starts_with_address(rest) &&
				     (has_period || g_str_has_suffix(rest, ")"))));

	*text = name;
	if (is_sample) {
		end[-1] = '\0';
		is_sample = !names_tracepoint(parser, name, has_period);
		record->id = is_sample ? counter_named(script, name) : 0;
		end[-1] = ':';
	}
	if (!is_sample)
		return false;
	script->lacks_periods |= !has_period;
	script->lacks_cpus |= !!(record->flags & FT_LACKS_CPU);
	record->flags = FT_IS_SAMPLE;
	record->value = (s64)period;
	if (*rest)
		add_frame(script, rest);
	return true;
}

void perf_script_translate(struct perf_script *script, const struct ftrace_record *record)
{
	const u32 nr_frames = record->text->len / sizeof(u64);
	const struct event sample = {
		.time_ns = record->time_ns,
		.cpu = record->cpu,
		.type = EV_SAMPLE,
		.id = record->tid,
		.value = record->value,
		.sample = { record->id, record->timer, nr_frames - record->timer,
			    (const u64 *)record->text->str },
	};

	translator_add(script->translator, record);
	if (record->id == NO_COUNTER)
		script->left_out++;
	else
		translator_add_sampled(script->translator, &sample);
}

void note_samples_without_cpus(struct writer *writer)
{
	writer_property(writer, "sampled_cpus_unknown", "yes");
	writer_note(
		writer,
		"The samples do not say which CPU they were taken on, so --cpu and the timeline take them as CPU 0's; 'perf record --sample-cpu' records that.");
}

void perf_script_save(struct perf_script *script, struct writer *writer)
{
	g_autofree char *left_out = text_count((s64)script->left_out);

	if (script->lacks_cpus)
		note_samples_without_cpus(writer);
	if (script->lacks_periods)
		writer_note(
			writer,
			"The samples have no periods, so each counts as one event, and ratios such as CPI do not hold; 'perf script -F +period' prints them.");
	if (script->has_user_sites)
		writer_note(writer, FRAME_POINTERS_NOTE);
	if (script->left_out)
		writer_note(writer, "Samples of events after the first %d: %s; they are not used.",
			    PWR_MAX_COUNTERS, left_out);
	printed_code_save(script->code, writer);
	translator_describe(script->translator, &script->description);
}
