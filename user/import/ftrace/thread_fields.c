// SPDX-License-Identifier: GPL-2.0
/* The scheduler's events, and those of new and renamed threads. */
#include "import/ftrace/fields.h"
#include "translate/field_values.h"

#define MAX_THREAD_BYTES 64 /* "COMM:TID [PRIO] STATE" */

/* A thread's name may contain the next field's key, so the last key within its length ends it. */
static char *name_end(char *name, const char *key)
{
	char *end = name ? strstr(name, key) : NULL;

	while (end && end - name + strlen(key) < PWR_COMM_LEN) {
		char *later = strstr(end + 1, key);

		if (!later || later - name >= PWR_COMM_LEN)
			break;
		end = later;
	}
	return end;
}

static enum pwr_left_state left_state(char *text)
{
	u64 bits;

	if (number_in(text, 10, &bits))
		return field_left_state(bits);
	switch (*text) {
	case 'R':
		return PWR_LEFT_RUNNABLE;
	case 'D':
		return PWR_LEFT_BLOCKED;
	case 'T':
	case 't':
	case 'P':
		return PWR_LEFT_STOPPED;
	case 'X':
	case 'x':
	case 'Z':
		return PWR_LEFT_DEAD;
	default:
		return PWR_LEFT_SLEEPING;
	}
}

/* trace-cmd's "COMM:TID [PRIO]", which ends before end. */
static bool read_compact_thread(char *start, char *end, char *comm, u32 *tid)
{
	char *bracket = memrchr(start, '[', end - start);
	char *colon = bracket ? memrchr(start, ':', bracket - start) : NULL;

	if (!colon || read_id(colon + 1, tid) != bracket - 1)
		return false;
	ftrace_set_comm(comm, start, colon);
	return true;
}

static bool read_compact_switch(char *fields, struct ftrace_record *record)
{
	for (char *arrow = strstr(fields, " ==> "); arrow && arrow - fields < MAX_THREAD_BYTES;
	     arrow = strstr(arrow + 1, " ==> ")) {
		char *state = memrchr(fields, ' ', arrow - fields);

		if (!state || !read_compact_thread(fields, state, record->comm, &record->tid))
			continue;
		record->value = left_state(state + 1);
		return read_compact_thread(arrow + strlen(" ==> "), strchr(arrow, '\0'),
					   record->other_comm, &record->id);
	}
	return false;
}

/* "COMM" KEY "TID"; returns what follows. */
static inline char *read_thread(char *name, const char *key, char *comm, u32 *tid)
{
	char *end = name_end(name, key);

	if (!end)
		return NULL;
	ftrace_set_comm(comm, name, end);
	return read_id(end + strlen(key), tid);
}

bool parse_switch(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at;

	record->flags |= FT_EXACT_COMM;
	if (strncmp(fields, "prev_comm=", strlen("prev_comm=")) != 0)
		return read_compact_switch(fields, record);
	at = read_thread(fields + strlen("prev_comm="), " prev_pid=", record->comm, &record->tid);
	at = after(at, " prev_state=");
	if (!at)
		return false;
	record->value = left_state(at);
	at = read_thread(after(at, " next_comm="), " next_pid=", record->other_comm, &record->id);
	/* A priority always follows the number, so without one the line may have been cut in it. */
	return at && *at;
}

bool parse_wake(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = read_thread(after(fields, "comm="), " pid=", record->other_comm, &record->id);

	return (at && *at) ||
	       read_compact_thread(fields, strchr(fields, '\0'), record->other_comm, &record->id);
}

/* Only sched_wakeup has the CPU that will run the thread: sched_waking has its previous one. */
bool parse_wakeup(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *number = strchr(fields, '\0');
	u32 target;

	while (number > fields && g_ascii_isdigit(number[-1]))
		number--;
	if (number - fields > 4 &&
	    (!memcmp(number - 4, "cpu=", 4) || !memcmp(number - 4, "CPU:", 4)) &&
	    read_id(number, &target) && !strstr(fields, " success=0")) {
		record->flags |= FT_HAS_TARGET;
		record->value = target;
	}
	return parse_wake(parser, fields, record);
}

bool parse_fork(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_thread(after(fields, " child_comm="), " child_pid=", record->other_comm,
			   &record->id);
}

static bool read_task_name(char *fields, const char *key, const char *next_key,
			   struct ftrace_record *record)
{
	char *name = after(fields, key), *end = name_end(name, next_key);

	if (!end)
		return false;
	ftrace_set_comm(record->other_comm, name, end);
	/* Some kernels leave out the pid of a thread that renames itself. */
	record->id = record->tid;
	return !g_str_has_prefix(fields, "pid=") || read_id(after(fields, "pid="), &record->id);
}

bool parse_new_task(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	u64 flags;

	if (number_in(after(name_end(after(fields, " comm="), " clone_flags="), " clone_flags="),
		      16, &flags)) {
		record->flags |= FT_HAS_CLONE_FLAGS;
		record->value = !!(flags & KERNEL_CLONE_THREAD);
	}
	return read_task_name(fields, " comm=", " clone_flags=", record);
}

bool parse_rename(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_task_name(fields, " newcomm=", " oom_score_adj=", record);
}
