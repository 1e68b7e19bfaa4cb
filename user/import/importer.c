// SPDX-License-Identifier: GPL-2.0
#include "import/importer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/progress.h"
#include "base/temp_file.h"
#include "import/folder.h"
#include "import/unwrap.h"

static const struct option_spec member_options[] = {
	{ "import", "member", 0, "NAME", "which file of a zip or tar, if it holds several traces" },
};
DEFINE_OPTIONS(member_options);

static int by_order(const void *first, const void *second)
{
	const struct importer *const *a = first, *const *b = second;

	return (*a)->order - (*b)->order;
}

static bool run_importer(struct import_source *source, struct writer *writer, GError **error)
{
	g_autoptr(GPtrArray) in_order = g_ptr_array_new();

	if (!source->head_size)
		return fail(error, "%s is empty, so it has no events; record the trace again",
			    source->name);
	for (size_t i = 0; i < registry_size(importers); i++)
		g_ptr_array_add(in_order, (void *)registry_at(importers, i));
	g_ptr_array_sort(in_order, by_order);
	for (guint i = 0; i < in_order->len; i++) {
		const struct importer *importer = in_order->pdata[i];

		if (importer->recognises(source))
			return importer->import(source, writer, error);
	}
	return fail(error, "%s is in no format that pwrread imports", source->name);
}

bool import_stream(struct import_source *source, int fd, struct writer *writer, GError **error)
{
	g_autoptr(unwrapper_t) unwrapper = unwrapper_new(source, fd, writer);
	g_autoptr(GError) refusal = NULL;
	bool imported = unwrapper_ok(unwrapper, NULL) && run_importer(source, writer, &refusal);

	/* A stream that failed explains whatever the importer made of it. */
	if (!unwrapper_ok(unwrapper, error))
		return false;
	if (!imported) {
		g_propagate_error(error, g_steal_pointer(&refusal));
		return false;
	}
	writer_flush(writer);
	return writer_ok(writer, error);
}

static bool import_fd(struct import_source *source, int fd, const char *output, GError **error)
{
	g_autoptr(temp_file_t) temp = NULL;
	struct writer *writer;
	struct stat in, out;
	bool ok;

	if (isatty(fd))
		return fail(error, "%s is a terminal; name a trace, or pipe one in", source->name);
	if (fstat(fd, &in) == 0 && S_ISDIR(in.st_mode))
		return refuse_folder(source->name, error);
	if (fstat(fd, &in) == 0 && stat(output, &out) == 0 && in.st_dev == out.st_dev &&
	    in.st_ino == out.st_ino)
		return fail(
			error,
			"%s is the trace, and writing there would destroy it; give -o another name",
			output);
	temp = temp_file_new(output, error);
	if (!temp)
		return false;
	progress_step("reading", fstat(fd, &in) == 0 && S_ISREG(in.st_mode) ? in.st_size : 0);
	writer = writer_new(temp->fd, output, true);
	ok = import_stream(source, fd, writer, error);
	writer_free(writer);
	return ok && temp_file_publish(temp, output, error);
}

bool import_file(const char *path, const char *output, const struct settings *settings,
		 GError **error)
{
	const bool is_stdin = !strcmp(path, "-");
	/* 'perf record --threads' writes a folder, which is read from this file of it. */
	g_autofree char *inner = g_build_filename(path, "data", NULL);
	const char *file = g_file_test(inner, G_FILE_TEST_IS_REGULAR) ? inner : path;
	struct import_source source = {
		.name = is_stdin ? "standard input" : file,
		.settings = settings,
	};
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(file, O_RDONLY | O_CLOEXEC);
	bool ok;

	if (fd < 0)
		return fail_errno(error, "cannot read %s", source.name);
	ok = import_fd(&source, fd, output, error);
	close(fd);
	return ok;
}

bool import_check_span(const char *name, u64 span_ns, u32 nr_cpus, GError **error)
{
	return span_ns <= MAX_TIME_NS / MAX(nr_cpus, 1U) ||
	       fail(error,
		    "the times in %s span more than the limit of 146 years over all CPUs, so some are damaged; record it again",
		    name);
}
