// SPDX-License-Identifier: GPL-2.0
/* trace.dat, through to the views. It is read in this process, and not in the importer's child. */
#include <event-parse.h>

#include "import/trace_dat/events.h"
#include "import/trace_dat/file.h"
#include "tests/fuzz/imported.h"

/* These stand in for libtraceevent's parsers, which trust their input and are why there is a child. */
enum tep_errno tep_parse_event(struct tep_handle *tep, const char *buf, unsigned long size,
			       const char *sys)
{
	return TEP_ERRNO__PARSE_EVENT_FAILED;
}

int tep_parse_printk_formats(struct tep_handle *tep, const char *buf)
{
	return 0;
}

static struct result *translate(const uint8_t *data, size_t size)
{
	g_auto(memory_file_t) input = memory_file_new(data, size);
	g_auto(memory_file_t) output = memory_file_new("", 0);
	struct writer *writer = writer_new(output.fd, "output", false);
	GError *error = NULL;
	const bool ok = trace_dat_translate("input", input.fd, writer, &error);

	writer_free(writer);
	return explained(ok, &error) ? open_whole(output.fd) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(result_t) result = NULL;

	if (size < strlen(DAT_MAGIC) || memcmp(data, DAT_MAGIC, strlen(DAT_MAGIC)) != 0)
		return 0;
	result = translate(data, size);
	if (result)
		show_views(result, check_time);
	return 0;
}
