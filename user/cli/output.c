// SPDX-License-Identifier: GPL-2.0
#include "cli/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/progress.h"
#include "report/formats/format.h"
#include "trace/chunk.h"

#define TEXT_ROWS 100

static const struct option_spec table_options[] = {
	{ "table", "format", 0, "FORMAT", "text, json, csv or, for report and diff, html (text)" },
	{ "table", "sort", 0, "COLUMN", "sort by this column" },
	{ "table", "limit", 0, "N", "the most rows, or 0 for all (100 in text, else all)" },
	{ "table", "output", 'o', "OUT", "write to this file, not to standard output" },
};
DEFINE_OPTIONS(table_options);

static bool is_result(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct file_header header;
	bool matches;

	if (fd < 0)
		return false;
	matches = read(fd, &header, sizeof(header)) == sizeof(header) &&
		  !memcmp(header.magic, FILE_MAGIC, sizeof(header.magic));
	close(fd);
	return matches;
}

/* Sets output->target, or *error. */
static void open_file(struct output *output, GError **error)
{
	const char *path = output->path;
	struct stat status;
	bool exists = stat(path, &status) == 0;

	if (exists && S_ISREG(status.st_mode) && is_result(path)) {
		fail(error,
		     "%s is a result, and writing there would destroy it; give -o another name",
		     path);
		return;
	}
	/* Renaming would replace a device, or a link such as /dev/stdout. */
	if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		output->target = fopen(path, "we");
	} else {
		output->temp = temp_file_new(path, error);
		if (!output->temp)
			return;
		output->target = fdopen(fcntl(output->temp->fd, F_DUPFD_CLOEXEC, 0), "w");
	}
	if (!output->target)
		fail_errno(error, "cannot write %s", path);
}

static ssize_t end_progress_and_write(void *target, const char *bytes, size_t size)
{
	progress_end();
	return fwrite(bytes, 1, size, target) == size && fflush(target) == 0 ? (ssize_t)size : 0;
}

/* What goes to a pipe may reach the terminal too, through a pager. */
static FILE *keep_apart_from_progress(FILE *target)
{
	struct stat status;
	FILE *file;

	if (!progress_is_running() ||
	    (fstat(fileno(target), &status) == 0 && S_ISREG(status.st_mode)))
		return target;
	file = fopencookie(target, "w", (cookie_io_functions_t){ .write = end_progress_and_write });
	if (file && isatty(fileno(target)))
		setlinebuf(file);
	return file ?: target;
}

struct output *output_open(const char *path, GError **error)
{
	g_autoptr(output_t) output = g_new0(struct output, 1);

	output->path = path;
	if (!path || !strcmp(path, "-"))
		output->target = stdout;
	else
		open_file(output, error);
	if (!output->target)
		return NULL;
	output->file = keep_apart_from_progress(output->target);
	return g_steal_pointer(&output);
}

bool output_commit(struct output *output, GError **error)
{
	mode_t mask = umask(0);

	umask(mask);
	if (fflush(output->file) != 0 || ferror(output->file) || fflush(output->target) != 0 ||
	    ferror(output->target))
		return fail_errno(error, "cannot write %s",
				  output->path ? output->path : "the output");
	if (!output->temp)
		return true;
	/* A result is private to its owner, but a report is meant to be shared. */
	fchmod(output->temp->fd, 0666 & ~mask);
	return temp_file_publish(output->temp, output->path, error);
}

void output_free(struct output *output)
{
	if (output->file && output->file != output->target)
		fclose(output->file);
	if (output->target && output->target != stdout)
		fclose(output->target);
	if (output->temp)
		temp_file_free(output->temp);
	g_free(output);
}

bool table_style_parse(struct table_style *style, const struct settings *settings, GError **error)
{
	static const char *const names[] = { "text", "json", "csv", "html" };
	const char *format = settings_get(settings, "format");
	size_t index = 0;
	double limit;

	while (format && index < G_N_ELEMENTS(names) &&
	       g_ascii_strcasecmp(format, names[index]) != 0)
		index++;
	if (index == G_N_ELEMENTS(names))
		return fail(error, "unknown format '%s'; the formats are text, json, csv and html",
			    format);
	style->format = index;
	style->sort_by = settings_get(settings, "sort");
	limit = style->format == FORMAT_TEXT ? TEXT_ROWS : 0;
	if (!settings_real(settings, "limit", 0, G_MAXINT32, &limit, error))
		return false;
	style->limit = (size_t)limit;
	return true;
}

FILE *output_file_for(const struct output *output, const struct table_style *style)
{
	return style->format == FORMAT_HTML ? output->target : output->file;
}

bool output_table(struct table *table, const struct table_style *style, FILE *out, GError **error)
{
	if (style->format == FORMAT_HTML)
		return fail(error, "only report and diff write html; use text, json or csv here");
	if (style->sort_by) {
		int column = table_sort_column(table, style->sort_by, error);

		if (column < 0)
			return false;
		table_sort(table, column);
	}
	if (style->format == FORMAT_JSON) {
		format_json(table, style->limit, out);
	} else if (style->format == FORMAT_CSV) {
		format_csv(table, style->limit, out);
		say_all(table->notes);
	} else {
		format_text(table, style->limit, out);
	}
	return true;
}
