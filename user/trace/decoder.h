/* SPDX-License-Identifier: GPL-2.0 */
/* One lane's records, as events. */
#ifndef PWR_TRACE_DECODER_H
#define PWR_TRACE_DECODER_H

#include "trace/event.h"
#include "trace/result.h"

struct decoder {
	struct event event; /* the last one decoded; its time is the lane's */
	const u64 *at;
	const u64 *end;
	u64 records;
	s64 deadline_ns; /* of the next expiry */

	const struct result *result;
	const struct lane_index *index;
	bool is_main;
	guint next_chunk;
	GByteArray *bytes;
	u64 end_position; /* of the chunk in bytes */
	bool has_block;
	u64 lost_at_first_block;
	u64 lost_reported;
	bool at_end;
	bool bad;
	GHashTable *irq_names;
};

void decoder_init(struct decoder *decoder, const struct result *result, u32 cpu, u32 lane);
void decoder_clear(struct decoder *decoder);
bool decoder_next_slow(struct decoder *decoder);

/* One-word records that are events as they stand. */
#define DECODER_PLAIN_TYPES                                                                 \
	(((2ULL << PWR_REC_SELF) - 1) &                                                     \
	 ~(1ULL << PWR_REC_PAD | 1ULL << PWR_REC_IRQ_ENTER | 1ULL << PWR_REC_TIMER_EXPIRE | \
	   1ULL << PWR_REC_TIMER_DEADLINE))

static inline void decoder_take_word(struct decoder *decoder, u64 word)
{
	decoder->event.time_ns += word >> 8 & PWR_DELTA_MAX;
	decoder->event.type = word & 0xff;
	decoder->event.id = word >> 32 & PWR_ID_MASK;
	decoder->event.flags = word >> (32 + PWR_ID_BITS);
	decoder->records++;
}

/* Decodes into decoder->event. False at the end, or with decoder->bad set. */
static inline bool decoder_next(struct decoder *decoder)
{
	if (G_LIKELY(decoder->at != decoder->end)) {
		u64 word = *decoder->at;

		if (G_LIKELY((word & 0xff) < 64 && DECODER_PLAIN_TYPES >> (word & 63) & 1)) {
			decoder->at++;
			decoder_take_word(decoder, word);
			return true;
		}
	}
	return decoder_next_slow(decoder);
}

#endif
