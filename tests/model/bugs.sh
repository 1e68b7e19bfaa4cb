# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Bugs to plant, each as an edit of the model and the same edit of the real code:
#
#	plant NAME MODE MODEL-EDIT FILE EDIT [model-only]
#
# reorder.c does not simulate the last two. Their edits must still apply, so the barriers are there.

plant 'head is not released' stream \
	'/define WRITER_RELEASES_HEAD/s/true/false/' \
	kmod/ring.h 's/smp_store_release(&/WRITE_ONCE(/'

plant 'the writer goes one block too far' stream \
	's/<= SIZE - BLOCK/<= SIZE/' \
	kmod/ring.c 's/<= lane->size - lane->block_size/<= lane->size/'

plant 'a lost record is not counted' stream \
	's/lost++/skip/' \
	kmod/ring.c 's/lane->status->lost + 1/lane->status->lost/'

plant 'a block is closed without padding' stream \
	'/store.*PAD/d' \
	kmod/ring.c '/= pwr_record_header(PWR_REC_PAD/d'

plant 'no barrier follows the claim' overwrite \
	'/define WRITER_FENCES_CLAIM/s/true/false/' \
	kmod/ring.c '/smp_wmb()/d'

plant 'the claim is a block short' overwrite \
	's/store(CLAIMED, next_block)/store(CLAIMED, at + !at)/' \
	kmod/ring.c 's/claimed, lane->next_block)/claimed, position)/'

plant 'the reader has no barrier before the claim' overwrite \
	'/define READER_FENCES_CLAIM/s/true/false/' \
	user/capture/lanes.c '/__atomic_thread_fence/d'

plant 'the reader keeps what was overwritten' overwrite \
	's/^\t\t\tdiscard_overwritten()/skip/' \
	user/capture/lanes.c 's/intact = MAX(first_intact(lanes, lane), from)/first_intact(lanes, lane); intact = from/'

plant 'head is not acquired' stream \
	'/define READER_ACQUIRES_HEAD/s/true/false/' \
	user/capture/lanes.c 's/head, __ATOMIC_ACQUIRE/head, __ATOMIC_RELAXED/' model-only

plant 'tail is not released' stream \
	'/define READER_RELEASES_TAIL/s/true/false/' \
	user/capture/lanes.c 's/__ATOMIC_RELEASE/__ATOMIC_RELAXED/' model-only
