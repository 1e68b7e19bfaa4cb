// SPDX-License-Identifier: GPL-2.0
#include "trace/encoder.h"

#define WORDS(bytes) (((bytes) + sizeof(u64) - 1) / sizeof(u64))
#define BLOCK_WORDS WORDS(PWR_BLOCK_BYTES)
#define CHUNK_WORDS WORDS(RING_CHUNK_MAX_BYTES)
#define TIME_WORDS 2

struct lane {
	u32 cpu;
	u64 position; /* of words[0] */
	u32 used;
	u32 written; /* of the used words */
	u64 time_ns;
	u64 lost;
	u64 lost_before; /* this result */
	u64 lost_samples; /* they leave no gap, so they count for the samples' own lane */
	s32 idle_state;
	struct pwr_task_id running;
	GHashTable *irq_names; /* as last written */
	u32 capacity; /* grows to a chunk, since most of thousands of CPUs may have few events */
	u64 *words;
};

struct encoder {
	struct writer *writer;
	GPtrArray *lanes; /* by CPU */
};

static void free_lane(void *data)
{
	struct lane *lane = data;

	if (!lane)
		return;
	g_hash_table_unref(lane->irq_names);
	g_free(lane->words);
	g_free(lane);
}

struct encoder *encoder_new(struct writer *writer)
{
	struct encoder *encoder = g_new(struct encoder, 1);

	encoder->writer = writer;
	encoder->lanes = g_ptr_array_new_with_free_func(free_lane);
	return encoder;
}

void encoder_free(struct encoder *encoder)
{
	g_ptr_array_unref(encoder->lanes);
	g_free(encoder);
}

static void forget_state(struct lane *lane)
{
	lane->idle_state = PWR_CPU_UNKNOWN;
	lane->running = (struct pwr_task_id){ .tid = EVENT_NO_TASK };
}

static struct lane *lane_of(struct encoder *encoder, u32 cpu)
{
	if (cpu >= encoder->lanes->len)
		g_ptr_array_set_size(encoder->lanes, (gint)cpu + 1);
	if (!encoder->lanes->pdata[cpu]) {
		struct lane *lane = g_new0(struct lane, 1);

		lane->cpu = cpu;
		lane->irq_names = g_hash_table_new(NULL, NULL);
		forget_state(lane);
		encoder->lanes->pdata[cpu] = lane;
	}
	return encoder->lanes->pdata[cpu];
}

static void write_new_words(struct encoder *encoder, struct lane *lane)
{
	/* A CPU that has only lost samples has no words at all. */
	if (!lane->words)
		return;
	writer_ring(encoder->writer, lane->cpu, PWR_LANE_MAIN,
		    lane->position + lane->written * sizeof(u64), lane->words + lane->written,
		    (lane->used - lane->written) * sizeof(u64));
	lane->written = lane->used;
}

static void end_chunk(struct encoder *encoder, struct lane *lane)
{
	write_new_words(encoder, lane);
	writer_flush(encoder->writer);
	lane->position += lane->used * sizeof(u64);
	memset(lane->words, 0, lane->used * sizeof(u64));
	lane->used = 0;
	lane->written = 0;
}

static u32 room(const struct lane *lane)
{
	return -lane->used % BLOCK_WORDS;
}

/* Unused words are zero, which is padding. */
static void start_block(struct encoder *encoder, struct lane *lane)
{
	lane->used += room(lane);
	if (lane->used == CHUNK_WORDS)
		end_chunk(encoder, lane);
	if (lane->used == lane->capacity) {
		lane->capacity += BLOCK_WORDS;
		lane->words = g_renew(u64, lane->words, lane->capacity);
		memset(lane->words + lane->used, 0, PWR_BLOCK_BYTES);
	}
	g_hash_table_remove_all(lane->irq_names);
}

/* A block record may also stand inside a block, to say what is known from there on. */
static void write_state(struct encoder *encoder, struct lane *lane)
{
	const u32 words = WORDS(sizeof(struct pwr_block_record));

	if (room(lane) < words)
		start_block(encoder, lane);
	*(struct pwr_block_record *)&lane->words[lane->used] = (struct pwr_block_record){
		.header = pwr_record_header(PWR_REC_BLOCK, 0, words),
		.time_ns = lane->time_ns,
		.lost = lane->lost,
		.sequence = (lane->position / sizeof(u64) + lane->used) / BLOCK_WORDS,
		.idle_state = lane->idle_state,
		.running = lane->running,
	};
	lane->used += words;
}

/* Makes room for a record of so many words at time_ns, and returns the delta for its header. */
static u32 reserve(struct encoder *encoder, struct lane *lane, u64 time_ns, u32 words)
{
	u64 delta = time_ns > lane->time_ns ? time_ns - lane->time_ns : 0;

	lane->time_ns += delta;
	if (room(lane) < words + TIME_WORDS) {
		start_block(encoder, lane);
		write_state(encoder, lane);
		return 0;
	}
	if (delta <= PWR_DELTA_MAX)
		return delta;
	lane->words[lane->used++] = pwr_record_header(PWR_REC_TIME, 0, 0);
	lane->words[lane->used++] = lane->time_ns;
	return 0;
}

/* Appends a record, zeroed but for its first word. A sized one takes no id. */
static void *append(struct encoder *encoder, struct lane *lane, const struct event *event, u32 type,
		    u32 words)
{
	u32 delta = reserve(encoder, lane, event->time_ns, words);
	u32 id = type >= PWR_REC_SIZED ? words : event->id & PWR_ID_MASK;
	u64 *record = &lane->words[lane->used];

	*record = pwr_record_header(type, delta, (u32)event->flags << PWR_ID_BITS | id);
	lane->used += words;
	return record;
}

static void set_task(struct pwr_task_id *task, const struct event *event)
{
	*task = (struct pwr_task_id){ .tid = event->id, .pid = event->pid };
	if (event->text)
		g_strlcpy(task->comm, event->text, sizeof(task->comm));
}

static void add_irq(struct encoder *encoder, struct lane *lane, const struct event *event)
{
	const u32 words = WORDS(sizeof(struct pwr_irq_name_record));
	void *key = GUINT_TO_POINTER(event->id);

	if (room(lane) < words + 1 + 2 * TIME_WORDS)
		start_block(encoder, lane);
	if (event->text && g_hash_table_lookup(lane->irq_names, key) != event->text) {
		struct pwr_irq_name_record *record = append(encoder, lane, event, PWR_REC_IRQ_NAME,
							    words);

		record->irq = event->id;
		record->handler = event->value;
		g_strlcpy(record->name, event->text, sizeof(record->name));
		g_hash_table_insert(lane->irq_names, key, (void *)event->text);
	}
	append(encoder, lane, event, PWR_REC_IRQ_ENTER, 1);
}

static void add_expiry(struct encoder *encoder, struct lane *lane, const struct event *event)
{
	if (event->value) {
		u32 deadline = (u32)CLAMP(event->value, G_MININT32, G_MAXINT32);
		struct event before = {
			.time_ns = event->time_ns,
			.id = deadline,
			.flags = deadline >> PWR_ID_BITS,
		};

		append(encoder, lane, &before, PWR_REC_TIMER_DEADLINE, 1);
	}
	append(encoder, lane, event, PWR_REC_TIMER_EXPIRE, 1);
}

static void add_sample(struct encoder *encoder, struct lane *lane, const struct event *event)
{
	const struct event_sample *sample = &event->sample;
	u32 nr_kernel = MIN(sample->nr_kernel, PWR_SAMPLE_MAX_FRAMES);
	u32 nr_user = MIN(sample->nr_user, PWR_SAMPLE_MAX_FRAMES);
	struct pwr_sample_record *record = append(encoder, lane, event, PWR_REC_SAMPLE,
						  WORDS(sizeof(*record)) + nr_kernel + nr_user);

	record->advance = event->value;
	record->tid = event->id;
	record->pid = event->pid;
	record->counter = sample->counter;
	record->nr_kernel = nr_kernel;
	record->nr_user = nr_user;
	memcpy(record->frames, sample->frames, nr_kernel * sizeof(u64));
	memcpy(record->frames + nr_kernel, sample->frames + sample->nr_kernel,
	       nr_user * sizeof(u64));
}

static void add_marker(struct encoder *encoder, struct lane *lane, const struct event *event)
{
	size_t length = strnlen(event->text, PWR_MARKER_MAX - 1);
	struct pwr_marker_record *record = append(encoder, lane, event, PWR_REC_MARKER,
						  1 + WORDS(length + 1));

	memcpy(record->text, event->text, length);
}

static void add_loss(struct encoder *encoder, struct lane *lane, const struct event *event)
{
	/* A reader counts loss from a lane's first block, so there must be one. */
	if (!lane->position && !lane->used)
		reserve(encoder, lane, event->time_ns, 1);
	lane->lost += MAX(event->value, 1);
	lane->time_ns = MAX(lane->time_ns, event->time_ns);
	forget_state(lane);
	write_state(encoder, lane);
}

static void track_state(struct lane *lane, const struct event *event)
{
	if (event->type == EV_IDLE_ENTER)
		lane->idle_state = (s32)event->id;
	else if (event->type == EV_IDLE_EXIT)
		lane->idle_state = PWR_CPU_ACTIVE;
	else if (event->type == EV_SWITCH)
		lane->running = (struct pwr_task_id){ .tid = event->id };
}

void encoder_add(struct encoder *encoder, const struct event *event)
{
	struct lane *lane = lane_of(encoder, event->cpu);
	struct pwr_task_record *task;

	switch (event->type) {
	case EV_STATE:
		lane->time_ns = MAX(lane->time_ns, event->time_ns);
		if (event->value != PWR_CPU_UNKNOWN)
			lane->idle_state = (s32)event->value;
		set_task(&lane->running, event);
		write_state(encoder, lane);
		break;
	case EV_LOST:
		if (event->flags & EVENT_LOST_SAMPLES)
			lane->lost_samples += event->value;
		else
			add_loss(encoder, lane, event);
		break;
	case EV_IRQ_ENTER:
		add_irq(encoder, lane, event);
		break;
	case EV_TIMER_EXPIRE:
		add_expiry(encoder, lane, event);
		break;
	case EV_FREQUENCY:
	case EV_WORK_QUEUE:
	case EV_WORK_START:
	case EV_IPI_SEND:
		((u64 *)append(encoder, lane, event, event->type, 2))[1] = event->value;
		break;
	case EV_TASK:
		task = append(encoder, lane, event, PWR_REC_TASK, WORDS(sizeof(*task)));
		set_task(&task->task, event);
		break;
	case EV_SAMPLE:
		add_sample(encoder, lane, event);
		break;
	case EV_MARKER:
		add_marker(encoder, lane, event);
		break;
	default:
		append(encoder, lane, event, event->type, 1);
		track_state(lane, event);
	}
}

void encoder_flush(struct encoder *encoder)
{
	for (guint cpu = 0; cpu < encoder->lanes->len; cpu++)
		if (encoder->lanes->pdata[cpu])
			write_new_words(encoder, encoder->lanes->pdata[cpu]);
}

static void rewind_lane(struct lane *lane)
{
	const u32 first = (lane->used - 1) / BLOCK_WORDS * BLOCK_WORDS;

	lane->used -= first;
	memmove(lane->words, lane->words + first, lane->used * sizeof(u64));
	memset(lane->words + lane->used, 0, first * sizeof(u64));
	lane->position = 0;
	lane->written = 0;
	lane->lost_before = ((const struct pwr_block_record *)lane->words)->lost;
}

void encoder_rewind(struct encoder *encoder, struct writer *writer)
{
	encoder->writer = writer;
	for (guint cpu = 0; cpu < encoder->lanes->len; cpu++)
		if (encoder->lanes->pdata[cpu])
			rewind_lane(encoder->lanes->pdata[cpu]);
}

GArray *encoder_losses(const struct encoder *encoder)
{
	GArray *losses = g_array_new(FALSE, FALSE, sizeof(struct lane_loss));

	for (guint cpu = 0; cpu < encoder->lanes->len; cpu++) {
		const struct lane *lane = encoder->lanes->pdata[cpu];
		struct lane_loss loss = { cpu, PWR_LANE_MAIN,
					  lane ? lane->lost - lane->lost_before : 0 };

		if (loss.lost)
			g_array_append_val(losses, loss);
		loss = (struct lane_loss){ cpu, PWR_LANE_NMI, lane ? lane->lost_samples : 0 };
		if (loss.lost)
			g_array_append_val(losses, loss);
	}
	return losses;
}

void encoder_finish(struct encoder *encoder, u64 end_ns)
{
	g_autoptr(GArray) losses = encoder_losses(encoder);

	encoder_flush(encoder);
	writer_end(encoder->writer, end_ns, (const void *)losses->data, losses->len);
	encoder_free(encoder);
}
