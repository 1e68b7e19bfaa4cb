// SPDX-License-Identifier: GPL-2.0
/*
 * Result files, through every view and export. Most mutations change an inflated payload and seal
 * the file again, so that they get past its checksums. A finding is a file that pwrread can open.
 */
#include "tests/fuzz/reading.h"
#include "tests/unit/chunk_list.h"

#define GROWTH 64

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
				 size_t second_size, uint8_t *out, size_t max_size,
				 unsigned int seed);

static u32 below(GRand *dice, size_t count)
{
	return g_rand_int(dice) % count;
}

static void mutate_bytes(GByteArray *bytes, size_t growth)
{
	const size_t size = bytes->len;

	g_byte_array_set_size(bytes, MAX(size + growth, 1));
	g_byte_array_set_size(bytes, LLVMFuzzerMutate(bytes->data, size, bytes->len));
}

static void replace_bytes(GByteArray *bytes, const u8 *from, const u8 *to, const GByteArray *middle)
{
	g_autoptr(GByteArray) tail = g_byte_array_new();

	g_byte_array_append(tail, to, bytes->data + bytes->len - to);
	g_byte_array_set_size(bytes, from - bytes->data);
	g_byte_array_append(bytes, middle->data, middle->len);
	g_byte_array_append(bytes, tail->data, tail->len);
}

/* Changing single bytes would hardly ever make a number longer. */
static void replace_number(GByteArray *bytes, GRand *dice)
{
	g_autoptr(GByteArray) number = g_byte_array_new();
	struct cursor in = cursor_over(bytes->data, bytes->len);
	const u8 *from;

	in.at += below(dice, bytes->len);
	while (in.at > bytes->data && in.at[-1] & 0x80)
		in.at--;
	from = in.at;
	get_uint(&in);
	put_uint(number,
		 below(dice, 2) ? below(dice, 4) : (2ULL << below(dice, 64)) - below(dice, 3));
	replace_bytes(bytes, from, in.at, number);
}

/* Where the bytes are a series of entries, it may go into one, and then corrects its length. */
static void mutate_fields(GByteArray *bytes, GRand *dice)
{
	g_autoptr(GByteArray) entry = g_byte_array_new();
	g_autoptr(GByteArray) framed = g_byte_array_new();
	struct cursor in = cursor_over(bytes->data, bytes->len), chosen = { 0 };
	const u8 *from = NULL;

	for (u32 count = 1; cursor_left(&in); count++) {
		const u8 *start = in.at;
		const struct cursor next = get_bytes(&in);

		if (!below(dice, count)) {
			from = start;
			chosen = next;
		}
	}
	if (from && !in.bad && below(dice, 4)) {
		mutate_fields(g_byte_array_append(entry, chosen.at, cursor_left(&chosen)), dice);
		put_entry(framed, entry);
		replace_bytes(bytes, from, chosen.end, framed);
	} else if (bytes->len && below(dice, 2)) {
		replace_number(bytes, dice);
	} else {
		mutate_bytes(bytes, below(dice, 2) * GROWTH);
	}
}

static void mutate_chunk(GArray *list, GRand *dice)
{
	/* The first chunk is the header, on which all else depends. */
	const guint index = below(dice, 6) ? below(dice, list->len) : 0;
	struct loose_chunk *chunk = chunk_list_at(list, index);
	const guint size = chunk->payload->len;

	switch (below(dice, 16)) {
	case 0:
		g_array_remove_index(list, index);
		break;
	case 1:
		chunk_list_insert(list, below(dice, list->len), chunk->header, chunk->payload->data,
				  size);
		break;
	case 2:
		LLVMFuzzerMutate((u8 *)&chunk->header, sizeof(chunk->header),
				 sizeof(chunk->header));
		break;
	default:
		if (chunk->header.type != CHUNK_RING) {
			mutate_fields(chunk->payload, dice);
			break;
		}
		/* Records keep their places here; the fuzzer of blocks moves them. */
		LLVMFuzzerMutate(chunk->payload->data, size, size);
	}
}

static size_t seal_into(const GArray *list, u8 *out, size_t max_size)
{
	g_autoptr(GByteArray) file = chunk_list_seal(list);

	memcpy(out, file->data, MIN(file->len, max_size));
	return MIN(file->len, max_size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
	g_autoptr(GArray) list = chunk_list_parse(data, size);

	if (!list->len || !below(dice, 32))
		return LLVMFuzzerMutate(data, size, max_size);
	mutate_chunk(list, dice);
	return seal_into(list, data, max_size);
}

/* Gives the first result a chunk of the second. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
				 size_t second_size, uint8_t *out, size_t max_size,
				 unsigned int seed)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
	g_autoptr(GArray) list = chunk_list_parse(first, first_size);
	g_autoptr(GArray) donor = chunk_list_parse(second, second_size);
	const struct loose_chunk *gift;
	guint index = 0;

	if (!list->len || !donor->len)
		return 0;
	gift = chunk_list_at(donor, below(dice, donor->len));
	while (index + 1 < list->len &&
	       chunk_list_at(list, index)->header.type != gift->header.type)
		index++;
	if (index + 1 < list->len)
		g_array_remove_index(list, index);
	chunk_list_insert(list, index, gift->header, gift->payload->data, gift->payload->len);
	return seal_into(list, out, max_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_auto(memory_file_t) file = memory_file_new(data, size);

	read_result(file.path, data, size);
	return 0;
}
