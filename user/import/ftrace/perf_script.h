/* SPDX-License-Identifier: GPL-2.0 */
/* What 'perf script' prints beside ftrace's events: samples, and a call chain below any line. */
#ifndef PWR_IMPORT_FTRACE_PERF_SCRIPT_H
#define PWR_IMPORT_FTRACE_PERF_SCRIPT_H

#include "import/ftrace/parse.h"
#include "translate/translate.h"

#define FRAME_POINTERS_NOTE \
	"Where perf follows frame pointers, a libc built without them hides its caller, and armed_by is then that function's own caller; 'perf record --call-graph dwarf' avoids that."
#define NO_TIMES_NOTE "The samples have no time stamps, so the duration is unknown."
#define NO_PERIODS_NOTE \
	"The samples have no periods, so each counts as one event, and ratios such as CPI do not hold"

/*
 * perf follows renamings, so its name for a thread is the kernel's at that time. But it reads the
 * first names from /proc, which adds a worker's queue, and writes ":TID" where it knows none.
 */
static inline bool perf_comm_is_exact(const char *comm)
{
	return *comm != ':' && !g_str_has_prefix(comm, "kworker/");
}

/* Says that samples which did not name their CPU were added as CPU 0's. */
void note_samples_without_cpus(struct writer *writer);

struct perf_script;

struct perf_script *perf_script_new(struct functions *functions, struct translator *translator);
void perf_script_free(struct perf_script *script);

/*
 * Reads what follows a line's time stamp if that is a sample, and sets FT_IS_SAMPLE. Otherwise it
 * returns false, with *text at the event's name.
 */
bool perf_script_read_sample(struct perf_script *script, const struct event_parser *parser,
			     char **text, struct ftrace_record *record);
/* Like ftrace_parse_head(), for a sample with no time. After one, no line may have a time. */
char *perf_script_read_untimed_head(struct perf_script *script, char *line,
				    struct ftrace_record *record);
bool perf_script_lacks_times(const struct perf_script *script);
bool perf_script_has_frames(const struct perf_script *script);
/* Takes a line below an event's, which it may change, if that is a frame or its source line. */
bool perf_script_read_frame(struct perf_script *script, char *line);
/* Gives the frames so far to their record. */
void perf_script_end_chain(struct perf_script *script, struct ftrace_record *record);

/* For a record with FT_IS_SAMPLE, in place of translator_add(). */
void perf_script_translate(struct perf_script *script, const struct ftrace_record *record);
/* Writes the names and the notes. */
void perf_script_save(struct perf_script *script, struct writer *writer);

#endif
