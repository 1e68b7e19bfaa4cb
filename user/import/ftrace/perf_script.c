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

#define UNNAMED_EVENT "events"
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
	bool lacks_times;
	bool lacks_names;
	bool has_frames;
	bool has_user_sites;
	u64 left_out; /* samples of events past the limit */

	/* The chain that is being read. */
	const struct kernel_function *kernel[PWR_SAMPLE_MAX_FRAMES];
	u64 user[PWR_SAMPLE_MAX_FRAMES];
	u32 nr_kernel;
	u32 nr_user;
	bool has_own_frame; /* on the sample's line */
	GString *waiting; /* the last frame, if the next lines may show that it was inlined */
	bool is_inlined;
};

struct perf_script *perf_script_new(struct functions *functions, struct translator *translator)
{
	struct perf_script *script = g_new0(struct perf_script, 1);

	script->functions = functions;
	script->translator = translator;
	script->code = printed_code_new();
	script->waiting = g_string_new(NULL);
	trace_header_init(&script->description, 0);
	return script;
}

void perf_script_free(struct perf_script *script)
{
	printed_code_free(script->code);
	g_string_free(script->waiting, TRUE);
	trace_header_clear(&script->description);
	g_free(script);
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
	const struct printed_frame frame = printed_frame_parse(text);

	script->has_frames = true;
	/* What follows user code and looks like the kernel's is a broken chain's rubbish. */
	if (printed_frame_is_in_kernel(&frame) && !script->nr_user) {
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
	char *line = script->waiting->str;

	if (*line && (!script->is_inlined || strncmp(line, next_line, strcspn(line, " ") + 1) != 0))
		add_frame(script, line);
	g_string_truncate(script->waiting, 0);
}

static bool is_head(const struct perf_script *script, char *line)
{
	struct ftrace_record head = { 0 };
	bool in_seconds;

	return ftrace_parse_head(line, &head, &in_seconds) ||
	       ftrace_parse_head_without_cpu(line, &head) ||
	       (script->lacks_times && ftrace_parse_head_without_time(line, &head));
}

bool perf_script_read_frame(struct perf_script *script, char *line)
{
	const bool is_frame = starts_with_address(line);
	const bool follows_frame = script->nr_kernel || script->nr_user || script->waiting->len;

	/* A thread's name, such as dd, may look like an address. */
	if (!(is_frame || (follows_frame && is_source_line(line))) || is_head(script, line))
		return false;
	if (!is_frame) {
		script->is_inlined |= g_str_has_suffix(line, INLINED);
		return true;
	}
	/* Above a chain, the address on the sample's own line is that of its data. */
	if (script->has_own_frame)
		script->nr_kernel = script->nr_user = 0;
	script->has_own_frame = false;
	settle_inlined(script, line);
	script->is_inlined = g_str_has_suffix(line, INLINED);
	if (script->is_inlined || !g_str_has_suffix(line, ")"))
		g_string_assign(script->waiting, line);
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
	script->has_own_frame = false;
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

/* Takes "EVENT:" if that is a sampled one, and returns what follows; or NULL. */
static char *read_event_name(struct perf_script *script, const struct event_parser *parser,
			     char *name, bool has_period, struct ftrace_record *record)
{
	char *end = strchrnul(name, ' '), *rest = end + strspn(end, " ");
	bool is_sample;

	if (end - name <= 1 || end - name >= MAX_NAME_BYTES || end[-1] != ':' ||
	    (*rest && !(starts_with_address(rest) && (has_period || strchr(rest, ')')))))
		return NULL;
	end[-1] = '\0';
	is_sample = !names_tracepoint(parser, name, has_period);
	record->id = is_sample ? counter_named(script, name) : 0;
	end[-1] = ':';
	return is_sample ? rest : NULL;
}

/* Without an event's name after it, a number may also be the frame's address. */
static bool starts_with_period(char *text)
{
	char *end = text + strspn(text, "0123456789");

	return end > text &&
	       (!*end || (*end == ' ' && (!g_str_has_suffix(end, ")") || strstr(end, ": ") ||
					  find_wide_address(end))));
}

bool perf_script_read_sample(struct perf_script *script, const struct event_parser *parser,
			     char **text, struct ftrace_record *record)
{
	const bool has_period = starts_with_period(*text);
	const u64 period = has_period ? g_ascii_strtoull(*text, text, 10) : 1;
	char *rest;

	*text += strspn(*text, " ");
	if (period > MAX_PERIOD)
		return false;
	if (!**text || (starts_with_address(*text) && g_str_has_suffix(*text, ")"))) {
		rest = *text;
		record->id = counter_named(script, UNNAMED_EVENT);
		script->lacks_names = true;
	} else {
		rest = read_event_name(script, parser, *text, has_period, record);
	}
	if (!rest)
		return false;
	script->lacks_periods |= !has_period;
	script->lacks_cpus |= !!(record->flags & FT_LACKS_CPU);
	record->flags = FT_IS_SAMPLE;
	record->value = (s64)period;
	script->has_own_frame = *rest;
	if (*rest)
		add_frame(script, printed_frame_in_sample(rest));
	return true;
}

/* Such a line has little to tell it from prose, so the first must name a usual event. */
char *perf_script_read_untimed_head(struct perf_script *script, char *line,
				    struct ftrace_record *record)
{
	static const char *const usual[] = { "cycles", "-clock", "instructions", "-faults",
					     "-misses" };
	char *text = ftrace_parse_head_without_time(line, record);

	for (size_t i = 0; text && i < G_N_ELEMENTS(usual); i++)
		script->lacks_times |= !!memmem(text, strcspn(text, ":"), usual[i],
						strlen(usual[i]));
	return script->lacks_times ? text : NULL;
}

bool perf_script_lacks_times(const struct perf_script *script)
{
	return script->lacks_times;
}

bool perf_script_has_frames(const struct perf_script *script)
{
	return script->has_frames;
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
	if (script->lacks_times)
		writer_note(writer, NO_TIMES_NOTE);
	if (script->lacks_periods)
		writer_note(writer, NO_PERIODS_NOTE "; 'perf script -F +period' prints them.");
	if (script->lacks_names)
		writer_note(
			writer,
			"The samples do not name their events, so all are in one column; 'perf script -F +event' prints them.");
	if (script->has_user_sites)
		writer_note(writer, FRAME_POINTERS_NOTE);
	if (script->left_out)
		writer_note(writer, "Samples of events after the first %d: %s; they are not used.",
			    PWR_MAX_COUNTERS, left_out);
	printed_code_save(script->code, writer);
	translator_describe(script->translator, &script->description);
}
