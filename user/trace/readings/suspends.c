// SPDX-License-Identifier: GPL-2.0
#include "trace/readings/suspends.h"

#define CHUNK_SUSPEND CHUNK_TYPE('s', 'u', 's', 'p')
#define MAX_COUNT G_MAXUINT32

struct suspend_attempt *suspend_attempt_new(void)
{
	struct suspend_attempt *attempt = g_new0(struct suspend_attempt, 1);

	attempt->callbacks = g_array_new(FALSE, FALSE, sizeof(struct device_callback));
	attempt->sources = g_array_new(FALSE, FALSE, sizeof(struct attempt_source));
	attempt->phases = g_array_new(FALSE, FALSE, sizeof(struct attempt_phase));
	return attempt;
}

void suspend_attempt_free(struct suspend_attempt *attempt)
{
	if (!attempt)
		return;
	g_array_unref(attempt->callbacks);
	g_array_unref(attempt->sources);
	g_array_unref(attempt->phases);
	g_free(attempt);
}

GPtrArray *suspend_attempts_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)suspend_attempt_free);
}

static void put_callback(GByteArray *out, const struct device_callback *callback)
{
	g_autoptr(GByteArray) entry = g_byte_array_new();

	put_string(entry, callback->device);
	put_string(entry, callback->phase);
	put_uint(entry, callback->time_ns);
	put_int(entry, callback->error);
	put_uint(entry, callback->is_unfinished);
	put_entry(out, entry);
}

static void put_source(GByteArray *out, const struct attempt_source *source)
{
	g_autoptr(GByteArray) entry = g_byte_array_new();

	put_string(entry, source->name);
	put_string(entry, source->driver);
	put_uint(entry, source->activated_ns);
	put_uint(entry, source->woke_ns);
	put_uint(entry, source->was_active);
	put_uint(entry, source->was_counted);
	put_entry(out, entry);
}

static void put_phase(GByteArray *out, const struct attempt_phase *phase)
{
	g_autoptr(GByteArray) entry = g_byte_array_new();

	put_string(entry, phase->name);
	put_uint(entry, phase->time_ns);
	put_uint(entry, phase->count);
	put_entry(out, entry);
}

static void put_report(GByteArray *out, const struct kernel_report *report)
{
	g_autoptr(GByteArray) entry = g_byte_array_new();

	put_uint(entry, report->time_ns);
	put_uint(entry, report->irq);
	put_string(entry, report->irq_name);
	put_string(entry, report->test_level);
	put_uint(entry, report->has_hardware_sleep);
	put_uint(entry, report->hardware_sleep_ns);
	put_entry(out, entry);
}

void suspend_attempt_write(struct writer *writer, const struct suspend_attempt *attempt)
{
	g_autoptr(GByteArray) out = g_byte_array_new();

	put_uint(out, attempt->start_ns);
	put_uint(out, attempt->frozen_ns);
	put_uint(out, attempt->asleep_ns);
	put_uint(out, attempt->turned_ns);
	put_uint(out, attempt->end_ns);
	put_string(out, attempt->state);
	put_string(out, attempt->last_phase);
	put_uint(out, attempt->lacks_start);
	put_uint(out, attempt->lacks_end);
	put_uint(out, attempt->lost_steps);
	put_uint(out, attempt->freezing_ns);
	put_uint(out, attempt->slept_ns);
	put_uint(out, attempt->is_sleep_timed);
	put_uint(out, attempt->rounds);
	put_uint(out, attempt->counts_wakeups);
	put_uint(out, attempt->wakeups);
	put_callback(out, &attempt->refusal);
	put_report(out, &attempt->report);
	put_uint(out, attempt->callbacks->len);
	for (guint i = 0; i < attempt->callbacks->len; i++)
		put_callback(out, &g_array_index(attempt->callbacks, struct device_callback, i));
	put_uint(out, attempt->sources->len);
	for (guint i = 0; i < attempt->sources->len; i++)
		put_source(out, &g_array_index(attempt->sources, struct attempt_source, i));
	put_uint(out, attempt->phases->len);
	for (guint i = 0; i < attempt->phases->len; i++)
		put_phase(out, &g_array_index(attempt->phases, struct attempt_phase, i));
	writer_chunk(writer, CHUNK_SUSPEND, out->data, out->len);
}

static const char *get_name(struct cursor *in)
{
	const char *text = get_string(in);

	return *text ? text : NULL;
}

static u64 get_time(struct cursor *in)
{
	const u64 time_ns = get_uint(in);

	return MIN(time_ns, MAX_TIME_NS);
}

static u64 get_count(struct cursor *in)
{
	const u64 count = get_uint(in);

	return MIN(count, MAX_COUNT);
}

static struct device_callback get_callback(struct cursor *in)
{
	struct cursor entry = get_bytes(in);
	struct device_callback callback;

	callback.device = get_name(&entry);
	callback.phase = get_name(&entry);
	callback.time_ns = get_time(&entry);
	callback.error = (s32)get_int(&entry);
	callback.is_unfinished = get_uint(&entry);
	in->bad |= entry.bad;
	return callback;
}

static struct attempt_source get_source(struct cursor *in)
{
	struct cursor entry = get_bytes(in);
	struct attempt_source source;

	source.name = get_string(&entry);
	source.driver = get_name(&entry);
	source.activated_ns = get_time(&entry);
	source.woke_ns = get_time(&entry);
	source.was_active = get_uint(&entry);
	source.was_counted = get_uint(&entry);
	in->bad |= entry.bad;
	return source;
}

/* Older results end before these. */
static void get_phases(struct cursor *in, GArray *phases)
{
	u64 left = cursor_left(in) ? get_bounded(in, MAX_ATTEMPT_PHASES) : 0;

	for (; left && !in->bad; left--) {
		struct cursor entry = get_bytes(in);
		struct attempt_phase phase;

		phase.name = get_string(&entry);
		phase.time_ns = get_time(&entry);
		phase.count = get_count(&entry);
		in->bad |= entry.bad;
		g_array_append_val(phases, phase);
	}
}

static struct kernel_report get_report(struct cursor *in)
{
	struct cursor entry = get_bytes(in);
	struct kernel_report report;

	report.time_ns = get_time(&entry);
	report.irq = get_bounded(&entry, G_MAXUINT32);
	report.irq_name = get_name(&entry);
	report.test_level = get_name(&entry);
	report.has_hardware_sleep = get_uint(&entry);
	report.hardware_sleep_ns = get_time(&entry);
	in->bad |= entry.bad;
	return report;
}

static bool parse_attempt(void *context, struct cursor *in)
{
	GPtrArray *attempts = context;
	struct suspend_attempt *attempt = suspend_attempt_new();

	g_ptr_array_add(attempts, attempt);
	attempt->start_ns = get_time(in);
	attempt->frozen_ns = get_time(in);
	attempt->asleep_ns = get_time(in);
	attempt->turned_ns = get_time(in);
	attempt->end_ns = get_time(in);
	attempt->state = get_name(in);
	attempt->last_phase = get_name(in);
	attempt->lacks_start = get_uint(in);
	attempt->lacks_end = get_uint(in);
	attempt->lost_steps = get_uint(in);
	attempt->freezing_ns = get_time(in);
	attempt->slept_ns = get_time(in);
	attempt->is_sleep_timed = get_uint(in);
	attempt->rounds = get_count(in);
	attempt->counts_wakeups = get_uint(in);
	attempt->wakeups = get_count(in);
	attempt->refusal = get_callback(in);
	attempt->report = get_report(in);
	for (u64 left = get_bounded(in, 2 * (u64)MAX_SLOW_CALLBACKS); left && !in->bad; left--) {
		const struct device_callback callback = get_callback(in);

		in->bad |= !callback.device;
		g_array_append_val(attempt->callbacks, callback);
	}
	for (u64 left = get_bounded(in, MAX_ATTEMPT_SOURCES); left && !in->bad; left--) {
		const struct attempt_source source = get_source(in);

		g_array_append_val(attempt->sources, source);
	}
	get_phases(in, attempt->phases);
	return !in->bad && attempts->len <= MAX_SUSPEND_ATTEMPTS;
}

GPtrArray *suspend_attempts_read(const struct result *result, GError **error)
{
	g_autoptr(GPtrArray) attempts = suspend_attempts_new();

	if (!result_read_chunks(result, CHUNK_SUSPEND, parse_attempt, attempts, error))
		return NULL;
	return g_steal_pointer(&attempts);
}
