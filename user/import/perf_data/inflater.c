// SPDX-License-Identifier: GPL-2.0
#include "import/perf_data/inflater.h"

#include "libraries.h"

#ifdef WITHOUT_LIBZSTD
bool inflater_add(struct inflater *inflater, struct bytes compressed, GError **error)
{
	return fail(
		error,
		"%s has compressed records; use 'perf inject -i FILE -o PLAIN' to inflate them, since " WITHOUT_LIBZSTD,
		inflater->name);
}

bool inflater_finish(struct inflater *inflater)
{
	return false;
}
#else
#include <zstd.h>

/* The copies of stacks that 'perf record --call-graph dwarf' takes shrink some hundred times. */
#define MAX_RATIO 2000
#define RATIO_FROM_BYTES (64U << 20)

bool inflater_add(struct inflater *inflater, struct bytes compressed, GError **error)
{
	ZSTD_inBuffer in = { compressed.at, compressed.left };
	char block[1 << 16];
	ZSTD_outBuffer out;

	if (!inflater->stream) {
		if (!spool_open(&inflater->spool, inflater->name, error))
			return false;
		inflater->stream = ZSTD_createDStream();
	}
	if (!inflater->stream)
		return fail(error, "no memory to inflate %s", inflater->name);
	inflater->compressed_bytes += compressed.left;
	do {
		size_t status;

		out = (ZSTD_outBuffer){ block, sizeof(block) };
		status = ZSTD_decompressStream(inflater->stream, &out, &in);
		if (ZSTD_isError(status) || compressed.bad)
			return fail(
				error,
				"the compressed records of %s are damaged; copy it again, as a binary file",
				inflater->name);
		if (!spool_append(&inflater->spool, block, out.pos, error))
			return false;
		if (inflater->spool.size >
		    MAX(RATIO_FROM_BYTES, MAX_RATIO * inflater->compressed_bytes))
			return fail(
				error,
				"the records of %s inflate to more than the limit of %d times their size; if they are sound, inflate them with 'perf inject -i FILE -o PLAIN'",
				inflater->name, MAX_RATIO);
	} while (in.pos < in.size || out.pos == out.size);
	return true;
}

bool inflater_finish(struct inflater *inflater)
{
	const bool was_used = inflater->stream;

	ZSTD_freeDStream(g_steal_pointer(&inflater->stream));
	return was_used;
}
#endif
