// SPDX-License-Identifier: GPL-2.0
/*
 * trace-cmd's binary file. libtracecmd trusts its input, so a child process reads it and prints
 * the events' raw fields: a damaged file is then an error, not a crash.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <trace-cmd.h>
#include <unistd.h>

#include "base/child.h"
#include "base/progress.h"
#include "import/ftrace/ftrace.h"
#include "import/ftrace/parse.h"
#include "translate/field_values.h"

#define DAT_MAGIC "\x17\x08\x44tracing"

/* The library has this function, but its public header does not, so a later one may lack it. */
const char *tracecmd_get_cpustats(struct tracecmd_input *handle) __attribute__((weak));

struct printer {
	FILE *out;
	GString *line;
	struct trace_seq info;
	struct event_parser *parser;
	GHashTable *modules; /* a function's address -> its module */
};

/* libtraceevent tells a function's module only in this listing, on standard output. */
static void learn_modules(struct printer *printer, struct tep_handle *tep)
{
	FILE *saved = stdout;
	char *listing = NULL, *rest;
	size_t size;

	stdout = open_memstream(&listing, &size);
	tep_print_funcs(tep);
	fclose(stdout);
	stdout = saved;
	for (char *line = strtok_r(listing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		if (strstr(line, " ["))
			g_hash_table_insert(printer->modules,
					    GSIZE_TO_POINTER(g_ascii_strtoull(line, NULL, 16)),
					    (char *)intern(strstr(line, " [")));
	free(listing);
}

/* Text from the trace must stay on its line. */
static void add_text(GString *line, const char *text, size_t most)
{
	const size_t start = line->len;

	g_string_append_len(line, text, (gssize)strnlen(text, most));
	g_strdelimit(line->str + start, "\r\n", ' ');
}

/* printf() would be most of the import's time. */
static void add_number(GString *line, const char *before, u64 value, u32 base, int width)
{
	char digits[24], *at = digits + sizeof(digits);

	for (; value || width > 0; width--, value /= base)
		*--at = "0123456789abcdef"[value % base];
	g_string_append(line, before);
	g_string_append_len(line, at, digits + sizeof(digits) - at);
}

static void add_function(struct printer *printer, struct tep_handle *tep, u64 address,
			 bool is_return)
{
	const char *name = tep_find_function(tep, address - is_return);
	const u64 start = tep_find_function_address(tep, address - is_return);

	if (!name || !start) {
		add_number(printer->line, "0x", address, 16, 1);
		return;
	}
	add_text(printer->line, name, PWR_SYMBOL_NAME_LEN);
	if (is_return)
		add_number(printer->line, "+0x", address - start, 16, 1);
	g_string_append(printer->line,
			g_hash_table_lookup(printer->modules, GSIZE_TO_POINTER(start)) ?: "");
}

static void add_stack(struct printer *printer, struct tep_event *event,
		      const struct tep_record *record)
{
	const struct tep_format_field *callers = tep_find_field(event, "caller");
	struct tep_format_field *depth = tep_find_field(event, "size");
	const int word = tep_get_long_size(event->tep);
	unsigned long long left = SITE_MAX_FRAMES;

	if (depth)
		tep_read_number_field(depth, record->data, &left);
	for (int at = callers ? callers->offset : record->size;
	     left && word > 0 && at + word <= record->size; at += word, left--) {
		u64 address = tep_read_number(event->tep, (u8 *)record->data + at, word);

		if (!address || (u32)address == G_MAXUINT32)
			break;
		g_string_append(printer->line, "\n=> ");
		add_function(printer, event->tep, address, true);
	}
}

static void add_field(struct printer *printer, struct tep_format_field *field,
		      const struct tep_record *record)
{
	struct tep_handle *tep = field->event->tep;
	const char *data = record->data;
	GString *line = printer->line;
	int offset = field->offset, size = field->size ?: record->size - offset;

	if (offset < 0 || size < 0 || offset + size > record->size)
		return;
	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		u32 place = tep_read_number(tep, data + offset, size);

		offset = (int)(place & 0xffff) +
			 (field->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0);
		size = CLAMP(record->size - offset, 0, (int)(place >> 16));
	}
	g_string_append_c(line, ' ');
	g_string_append(line, field->name);
	g_string_append_c(line, '=');
	if (field->flags & TEP_FIELD_IS_ARRAY || !field->size)
		add_text(line, data + offset, size);
	else if (!strcmp(field->name, "callsite"))
		add_function(printer, tep, tep_read_number(tep, data + offset, size), true);
	else if (!strcmp(field->name, "function") || !strcmp(field->name, "func") ||
		 !strcmp(field->name, "callback"))
		add_function(printer, tep, tep_read_number(tep, data + offset, size), false);
	else
		add_number(line, "", tep_read_number(tep, data + offset, size),
			   field->flags & TEP_FIELD_IS_POINTER ? 16 : 10, 1);
}

/* A driver's own event for markers, whose format starts as "%c|%d|" or "B|%d|" does. */
static bool is_vendor_marker(const struct tep_event *event)
{
	const char *format = event->print_fmt.format;

	return strstr(event->name, "mark_write") ||
	       (format && memchr(format, '|', strnlen(format, 3)));
}

/*
 * Raw fields are quicker, but some events make sense only through their own print format: a vendor's
 * marker, a CPU mask, a step's function, flags in hexadecimal, and a string that is recorded as a pointer.
 */
static bool needs_format(const struct tep_event *event)
{
	const struct tep_format_field *first = event->format.fields;

	return is_vendor_marker(event) || !strcmp(event->name, "0") ||
	       !strcmp(event->name, "ipi_raise") || !strcmp(event->name, "cpuhp_enter") ||
	       !strcmp(event->name, "task_newtask") || !strcmp(event->name, "ipi_send_cpumask") ||
	       (first && first->flags & TEP_FIELD_IS_POINTER && strstr(first->type, "char"));
}

static void add_fields(struct printer *printer, struct tep_event *event, struct tep_record *record)
{
	if (!strcmp(event->name, "kernel_stack")) {
		add_stack(printer, event, record);
	} else if (!event_parser_knows(printer->parser, event->name) && !is_vendor_marker(event)) {
		return;
	} else if (needs_format(event)) {
		trace_seq_reset(&printer->info);
		tep_print_event(event->tep, &printer->info, record, " %s", TEP_PRINT_INFO);
		add_text(printer->line, printer->info.buffer, printer->info.len);
	} else {
		for (struct tep_format_field *field = event->format.fields; field;
		     field = field->next)
			add_field(printer, field, record);
	}
}

static int print_record(struct tracecmd_input *input, struct tep_record *record, int cpu,
			void *context)
{
	struct tep_handle *tep = tracecmd_get_tep(input);
	struct tep_event *event = tep_find_event_by_record(tep, record);
	const int tid = tep_data_pid(tep, record), flags = tep_data_flags(tep, record);
	struct printer *printer = context;
	GString *line = g_string_truncate(printer->line, 0);

	if (record->missed_events)
		g_string_printf(line, "CPU:%d [LOST %lld EVENTS]\n", record->cpu,
				MAX(record->missed_events, 0));
	/* As in trace-cmd's report, the instance comes first, in a column wider than a name. */
	if (tracecmd_get_private(input))
		g_string_append_printf(line, "%u:%*s",
				       GPOINTER_TO_UINT(tracecmd_get_private(input)), PWR_COMM_LEN,
				       "");
	add_text(line, tep_data_comm_from_pid(tep, tid), PWR_COMM_LEN);
	add_number(line, "-", (u32)tid, 10, 1);
	add_number(line, " [", (u32)record->cpu, 10, 1);
	g_string_append(line, flags & KERNEL_IN_HARDIRQ ? "] ..h." :
			      flags & KERNEL_IN_SOFTIRQ ? "] ..s." :
							  "] ...0");
	add_number(line, " ", record->ts / NSEC_PER_SEC, 10, 1);
	add_number(line, ".", record->ts % NSEC_PER_SEC, 10, 9);
	g_string_append(line, ": ");
	g_string_append(line, event ? event->name : "unknown");
	g_string_append_c(line, ':');
	if (event)
		add_fields(printer, event, record);
	g_string_append_c(line, '\n');
	return fwrite(line->str, line->len, 1, printer->out) == 1 ? 0 : -1;
}

/* Runs in the child, which then exits: nothing is freed. */
static bool print_events(int fd, FILE *out)
{
	struct printer printer = {
		.out = out,
		.line = g_string_new(NULL),
		.parser = event_parser_new(NULL),
		.modules = g_hash_table_new(NULL, NULL),
	};
	GPtrArray *inputs = g_ptr_array_new();
	struct tracecmd_input *top;

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (!out || !freopen("/dev/null", "w", stderr) || lseek(fd, 0, SEEK_SET) != 0)
		return false;
	top = tracecmd_open_fd(fd, TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!top)
		return false;
	g_ptr_array_add(inputs, top);
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(top, i);

		if (!instance)
			return false;
		tracecmd_set_private(instance, GUINT_TO_POINTER(i + 1));
		g_ptr_array_add(inputs, instance);
	}
	fprintf(out, "cpus=%d\n", tep_get_cpus(tracecmd_get_tep(top)));
	if (tracecmd_get_cpustats && tracecmd_get_cpustats(top))
		fprintf(out, "%s\n", tracecmd_get_cpustats(top));
	trace_seq_init(&printer.info);
	learn_modules(&printer, tracecmd_get_tep(top));
	return tracecmd_iterate_events_multi((struct tracecmd_input **)inputs->pdata,
					     (int)inputs->len, print_record, &printer) >= 0 &&
	       fflush(out) == 0;
}

static bool import_from(const char *name, int fd, struct writer *writer, GError **error)
{
	struct ftrace_input input = {
		.name = name,
		.kind = "trace.dat",
		.advice =
			"record with events, such as 'trace-cmd record -e power:cpu_idle -e sched -e irq -e timer'",
		.read = read_from_file,
	};
	int ends[2], status = 0;
	bool ok, read_all;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_errno(error, "cannot read %s", name);
	child = fork();
	if (!child) {
		close(ends[0]);
		_exit(!print_events(fd, fdopen(ends[1], "w")));
	}
	close(ends[1]);
	input.context = child > 0 ? fdopen(ends[0], "r") : NULL;
	if (!input.context) {
		fail_errno(error, "cannot read %s", name);
		close(ends[0]);
		return false;
	}
	/* Only the child knows how far it is in the file. */
	progress_step("decoding events", 0);
	ok = ftrace_import(&input, writer, error);
	read_all = feof(input.context);
	fclose(input.context);
	waitpid(child, &status, 0);
	if (!status || !read_all)
		return ok;
	g_clear_error(error);
	if (WIFEXITED(status) && WEXITSTATUS(status) == CHILD_OUT_OF_MEMORY) {
		errno = ENOMEM;
		return fail_errno(error, "cannot read %s, which is too large or damaged", name);
	}
	return fail(
		error,
		"%s is a trace.dat file that is damaged, cut short or too new for libtracecmd; copy it again, or import what 'trace-cmd report -t' prints of it",
		name);
}

/* libtracecmd seeks in its input, so a pipe or a compressed file is first copied to a file. */
static bool import_copy(struct import_source *source, struct writer *writer, GError **error)
{
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp("pwrread-XXXXXX", &path, error);
	char bytes[1 << 16];
	bool ok = true;
	size_t size;

	if (fd < 0)
		return false;
	unlink(path);
	for (u64 at = 0; ok && (size = fread(bytes, 1, sizeof(bytes), source->stream));
	     at += size) {
		errno = -write_vectors(NULL, fd, &(struct iovec){ bytes, size }, 1, at);
		ok = !errno ||
		     fail_errno(error, "cannot copy %s to %s (TMPDIR chooses another place)",
				source->name, g_get_tmp_dir());
	}
	ok = ok && import_from(source->name, fd, writer, error);
	close(fd);
	return ok;
}

static bool import(struct import_source *source, struct writer *writer, GError **error)
{
	return source->fd >= 0 ? import_from(source->name, source->fd, writer, error) :
				 import_copy(source, writer, error);
}

static bool recognises(const struct import_source *source)
{
	return g_str_has_prefix(source->head, DAT_MAGIC);
}

static const struct importer dat_importer = { .recognises = recognises, .import = import };
DEFINE_IMPORTER(dat_importer);
