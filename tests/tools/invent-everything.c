// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: invent-everything ROUNDS finished|unfinished|lanes >FILE
 * Writes the result of tests/unit/everything.h, or only its lanes, as the fuzzer of blocks has them.
 */
#include <stdio.h>

#include "../fuzz/blocks.h"
#include "../unit/chunk_list.h"
#include "../unit/everything.h"

static void print_lanes(const GByteArray *file)
{
	g_autoptr(GArray) list = chunk_list_parse(file->data, file->len);

	for (guint i = 0; i < list->len; i++) {
		const struct loose_chunk *chunk = chunk_list_at(list, i);
		const struct lane_switch next = { LANE_SWITCH, .cpu = chunk->header.cpu };

		if (chunk->header.type != CHUNK_RING)
			continue;
		fwrite(&next, sizeof(next), 1, stdout);
		fwrite(chunk->payload->data, 1, chunk->payload->len, stdout);
	}
}

int main(int argc, char **argv)
{
	g_autoptr(GByteArray) file = NULL;

	if (argc != 3)
		return 2;
	file = invent_everything(g_ascii_strtoull(argv[1], NULL, 10), !strcmp(argv[2], "finished"));
	if (!strcmp(argv[2], "lanes"))
		print_lanes(file);
	else
		fwrite(file->data, 1, file->len, stdout);
	return fflush(stdout) != 0;
}
