// SPDX-License-Identifier: GPL-2.0
/* The small parsers of outside text. The first byte chooses one, and the rest is its input. */
#include <math.h>

#include "analysis/marker_text.h"
#include "base/text.h"
#include "capture/collectors/event_names.h"
#include "import/ftrace/parse.h"
#include "import/perf_stat/parse.h"
#include "report/diff/gate.h"
#include "symbols/jit.h"
#include "symbols/kallsyms.h"
#include "symbols/elf/names.h"
#include "tests/fuzz/fuzz.h"
#include "model/formula_values.h"
#include "model/event_spelling.h"

/* No process has it. */
#define JIT_PID 0x7fffffff
/* An invented sysfs. */
#define SOURCES "tests/fuzz/event_sources"

static void parse_trace_line(char *text)
{
	struct functions *functions = functions_new();
	struct event_parser *parser = event_parser_new(functions);
	struct ftrace_record record = { 0 };
	bool in_seconds;
	char *event = ftrace_parse_head(text, &record, &in_seconds);

	if (event)
		event_parser_read(parser, event, &record, &(const char *){ NULL });
	g_assert(!record.comm[PWR_COMM_LEN - 1] && !record.other_comm[PWR_COMM_LEN - 1]);
	if (record.text)
		g_string_free(record.text, TRUE);
	event_parser_free(parser);
	functions_free(functions);
}

static void parse_marker(char *text)
{
	struct marker_text marker;

	marker_parse(text, &marker);
	g_assert(strlen(marker.name) + strlen(marker.cookie) <= strlen(text));
	g_assert(strlen(marker.track) <= strlen(text) && isfinite(marker.value));
}

static int duplicate(void *fd, u32 pid, u64 from_ns, u64 until_ns)
{
	return dup(*(int *)fd);
}

static void parse_jit_map(char *text)
{
	g_auto(memory_file_t) file = memory_file_new(text, strlen(text));
	struct search search = { .live = { .open_jit_map = duplicate, .context = &file.fd } };
	g_autoptr(GArray) map = jit_load(&search, JIT_PID, (struct gap){ 0, UINT64_MAX }, true);
	struct place place = { .key = g_ascii_strtoull(text, NULL, 16) };

	g_assert(map);
	jit_name(map, &place);
	g_assert(*place.location.function);
	place_clear(&place);
}

static void parse_kallsyms(char *text)
{
	struct kallsyms kallsyms;

	kallsyms_parse(&kallsyms, g_strdup(text));
	for (guint i = 0; i < kallsyms.functions->len; i++) {
		const struct kallsym *symbol = &g_array_index(kallsyms.functions, struct kallsym,
							      i);

		g_assert(*symbol->symbol && symbol->span.start < symbol->span.end);
	}
	kallsyms_clear(&kallsyms);
}

static void parse_events(char *text)
{
	g_auto(GStrv) names = event_list_split(text);

	/* An unknown name is compared with all that libpfm4 knows, so it gets a small CPU. */
	g_setenv("LIBPFM_FORCE_PMU", "ix86arch", FALSE);
	for (int i = 0; i < 4 && names[i]; i++) {
		struct named_event event;
		GError *error = NULL;

		explained(event_parse_in(SOURCES, names[i], &event, &error), &error);
	}
}

static void parse_spelling(char *text)
{
	g_assert(event_spelling_of(text).event);
	cpu_revision_number(text);
}

static void parse_gate(char *text)
{
	GError *error = NULL;
	struct gate gate;

	if (explained(gate_parse(&gate, text, &error), &error))
		g_assert(isfinite(gate.limit));
}

static void parse_option_value(char *text)
{
	g_autoptr(settings_t) settings = settings_new();
	struct cpu_mask mask = { 0 };
	GError *error = NULL;
	double real = 0;
	u64 number = 0;

	settings_add(settings, "option", text);
	explained(settings_real(settings, "option", 0, 100, &real, &error), &error);
	explained(settings_time(settings, "option", &number, &error), &error);
	explained(settings_size(settings, "option", &number, &error), &error);
	g_assert(real >= 0 && real <= 100 && number <= G_MAXINT64);
	cpu_mask_parse(&mask, text);
}

/* Names come from binaries and threads, and end on a terminal. */
static void show_name(char *text)
{
	g_autofree char *printable = text_printable(name_tidy(text), "");
	g_autofree char *cut = text_cut(printable, 20), *word = text_shell_word(text);

	g_assert(g_utf8_validate(cut, -1, NULL) && !strchr(printable, '\033'));
	g_assert(text_width(cut) <= 20);
}

/* Far more of them than perf_stat.c gets through, which imports a file for each. */
static void parse_stat_line(char *text)
{
	g_autoptr(stat_parser_t) parser = stat_parser_new();
	struct stat_line line;

	stat_parser_read(parser, text, &line);
	g_assert(line.kind != STAT_COUNT || (line.text && isfinite(line.value)));
	stat_line_clear(&line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const parsers[])(char *text) = {
		parse_trace_line, parse_marker, parse_jit_map,	    parse_kallsyms, parse_events,
		parse_spelling,	  parse_gate,	parse_option_value, show_name,	    parse_stat_line,
	};
	g_autofree char *text = size ? g_strndup((const char *)data + 1, size - 1) : NULL;

	if (size && (u8)(data[0] - '0') < G_N_ELEMENTS(parsers))
		parsers[data[0] - '0'](text);
	return 0;
}
