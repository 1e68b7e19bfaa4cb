// SPDX-License-Identifier: GPL-2.0
/*
 * Perfetto traces, through to the views. Mutations rarely survive deflate, so some sizes of input
 * are also put into a compressed packet here, which must change nothing.
 */
#include <zlib.h>

#include "tests/fuzz/imported.h"

#define PACKET_TAG '\n'
#define DEFLATED_TAG (50 << 3 | 2)

static void compare_deflated(const struct result *plain, const uint8_t *data, size_t size)
{
	g_autoptr(GByteArray) file = g_byte_array_new(), packet = g_byte_array_new();
	uLongf deflated_size = compressBound(size);
	g_autofree u8 *deflated = g_malloc(deflated_size);
	g_autoptr(result_t) wrapped = NULL;

	g_assert(compress2(deflated, &deflated_size, data, size, Z_BEST_SPEED) == Z_OK);
	put_uint(packet, DEFLATED_TAG);
	put_bytes(packet, deflated, deflated_size);
	put_uint(file, PACKET_TAG);
	put_entry(file, packet);
	/* It is refused if the plain one is cut or damaged, or at the limit of nesting. */
	wrapped = import_bytes(file->data, file->len, NULL);
	g_assert(!wrapped ||
		 (wrapped->end_ns == plain->end_ns && wrapped->file_bytes == plain->file_bytes));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(result_t) result = size && *data == PACKET_TAG ? import_bytes(data, size, NULL) :
								   NULL;

	if (!result || g_strcmp0(result_property(result, "imported_from"), "Perfetto") != 0)
		return 0;
	show_views(result, check_time);
	if (size % 8 == 0)
		compare_deflated(result, data, size);
	return 0;
}
