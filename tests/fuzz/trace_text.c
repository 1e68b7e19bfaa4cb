// SPDX-License-Identifier: GPL-2.0
/*
 * Trace text in every wrapping, through to the views and the export. Mutations rarely survive
 * deflate, so some sizes of input are also compressed here, which must change nothing.
 */
#include <zlib.h>

#include "report/export/export.h"
#include "tests/fuzz/imported.h"

#define DAT_MAGIC "tracing"

static void export(const struct result *result)
{
	g_autoptr(symbols_t) symbols = symbols_open(result, NULL, NULL);
	g_autoptr(analysis_t) analysis = analysis_new(result, symbols, NULL, NULL);
	g_autoptr(GPtrArray) notes = notes_new();
	GError *error = NULL;

	explained(export_trace_json(analysis, nowhere(), notes, &error), &error);
}

/* As `atrace -z` prints it, through a terminal if line_end has a carriage return. */
static GString *as_atrace(const uint8_t *data, size_t size, const char *line_end)
{
	GString *file = g_string_new("TRACE:");
	uLongf deflated_size = compressBound(size);
	g_autofree u8 *deflated = g_malloc(deflated_size);

	g_assert(compress2(deflated, &deflated_size, data, size, Z_BEST_SPEED) == Z_OK);
	g_string_append(file, line_end);
	for (uLongf i = 0; i < deflated_size; i++) {
		if (deflated[i] == '\n')
			g_string_append(file, line_end);
		else
			g_string_append_c(file, (char)deflated[i]);
	}
	return file;
}

static void compare_wrapped(const struct result *plain, const uint8_t *data, size_t size,
			    const char *line_end)
{
	g_autoptr(GString) file = as_atrace(data, size, line_end);
	g_autoptr(result_t) wrapped = import_bytes(file->str, file->len, NULL);

	g_assert(wrapped && wrapped->end_ns == plain->end_ns &&
		 wrapped->file_bytes == plain->file_bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const line_ends[] = { "\n", "\r\n", "\r\r\n" };
	g_autoptr(result_t) result = NULL;

	/* Those have a fuzzer of their own. */
	if (memmem(data, MIN(size, 16U), DAT_MAGIC, strlen(DAT_MAGIC)))
		return 0;
	result = import_bytes(data, size, NULL);
	if (!result)
		return 0;
	show_views(result, check_time);
	if (size % 4 == 3)
		export(result);
	/* What is wrapped already could pass the limit on layers. */
	if (size % 16 < G_N_ELEMENTS(line_ends) && g_utf8_validate((const char *)data, size, NULL))
		compare_wrapped(result, data, size, line_ends[size % 16]);
	return 0;
}
