// SPDX-License-Identifier: GPL-2.0
#include "import/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include "trace/writer.h"

bool spool_fail(const struct spool *spool, GError **error)
{
	return fail_errno(error,
			  "cannot keep a temporary copy of %s in %s (TMPDIR chooses another place)",
			  spool->name, g_get_tmp_dir());
}

bool spool_open(struct spool *spool, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(g_get_tmp_dir(), "pwrread-XXXXXX", NULL);

	*spool = (struct spool){ name, mkostemp(path, O_CLOEXEC) };
	if (spool->fd < 0)
		return spool_fail(spool, error);
	unlink(path);
	return true;
}

bool spool_append(struct spool *spool, void *bytes, size_t size, GError **error)
{
	if (!size)
		return true;
	errno = -write_vectors(NULL, spool->fd, &(struct iovec){ bytes, size }, 1, spool->size);
	spool->size += size;
	return !errno || spool_fail(spool, error);
}

int spool_source(const struct import_source *source, GError **error)
{
	char bytes[1 << 16];
	struct spool spool;
	size_t size;

	if (source->fd >= 0) {
		spool.fd = fcntl(source->fd, F_DUPFD_CLOEXEC, 0);
		if (spool.fd < 0)
			fail_errno(error, "cannot read %s", source->name);
		return spool.fd;
	}
	if (!spool_open(&spool, source->name, error))
		return -1;
	while ((size = fread(bytes, 1, sizeof(bytes), source->stream))) {
		if (!spool_append(&spool, bytes, size, error)) {
			close(spool.fd);
			return -1;
		}
	}
	return spool.fd;
}
