/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts a trace's stream into packets, and inflates those that hold more of them. */
#ifndef PWR_IMPORT_PERFETTO_PACKETS_H
#define PWR_IMPORT_PERFETTO_PACKETS_H

#include "import/perfetto/wire.h"
#include "import/source.h"

enum packets_end {
	PACKETS_WHOLE,
	PACKETS_CUT,
	PACKETS_DAMAGED, /* what follows is no packet */
};

struct packet_reading {
	const struct import_source *source;
	bool (*handle)(void *context, struct bytes packet, GError **error);
	void *context;

	/* What packets_read() found. */
	enum packets_end end;
	u64 sound_bytes; /* of the stream, up to its last whole packet */
};

bool packets_read(struct packet_reading *reading, GError **error);

#endif
