// SPDX-License-Identifier: GPL-2.0
/*
 * trace-cmd's binary file. libtraceevent, which prints vendors' events, trusts their formats. A child
 * process therefore reads the file and writes the result, so that a crash there becomes an error.
 */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/progress.h"
#include "import/importer.h"
#include "import/spool.h"
#include "import/trace_dat/events.h"
#include "import/trace_dat/file.h"

struct job {
	const char *name;
	int fd;
	struct writer *writer;
};

struct outcome {
	bool is_done;
	char message[2 * PATH_MAX];
};

static void translate(void *context, void *answer)
{
	const struct job *job = context;
	struct outcome *outcome = answer;
	g_autoptr(GError) error = NULL;

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	outcome->is_done = freopen("/dev/null", "w", stderr) &&
			   trace_dat_translate(job->name, job->fd, job->writer, &error) &&
			   writer_ok(job->writer, &error);
	if (error)
		g_strlcpy(outcome->message, error->message, sizeof(outcome->message));
}

static bool judge(const struct child *child, const char *name, GError **error)
{
	const struct outcome *outcome = child->answer;

	if (!child->status && outcome->is_done)
		return true;
	if (!child->status && *outcome->message)
		return fail(error, "%.*s", (int)sizeof(outcome->message), outcome->message);
	if (WIFEXITED(child->status) && WEXITSTATUS(child->status) == CHILD_OUT_OF_MEMORY) {
		errno = ENOMEM;
		return fail_errno(error, "cannot read %s, which is too large or damaged", name);
	}
	return fail(
		error,
		"%s is a trace.dat file that is damaged, or has an event that libtraceevent cannot print; copy it again, or import what 'trace-cmd report -t' prints of it",
		name);
}

static bool import(struct import_source *source, struct writer *writer, GError **error)
{
	struct job job = { source->name, spool_source(source, error), writer };
	struct child child;
	bool ok;

	if (job.fd < 0)
		return false;
	/* The child goes on with its copy of the writer, so this one must have nothing left to write. */
	writer_flush(writer);
	/* Only the child knows how far it is in the file. */
	progress_step("decoding events", 0);
	ok = child_start(&child, translate, &job, sizeof(struct outcome), 0, error) &&
	     child_reap(&child, true) && judge(&child, source->name, error);
	child_clear(&child);
	close(job.fd);
	return ok;
}

static bool recognises(const struct import_source *source)
{
	return g_str_has_prefix(source->head, DAT_MAGIC);
}

static const struct importer dat_importer = { .recognises = recognises, .import = import };
DEFINE_IMPORTER(dat_importer);
