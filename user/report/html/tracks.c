// SPDX-License-Identifier: GPL-2.0
#include "report/html/tracks.h"

#include <stdlib.h>
#include <xxhash.h>

/* Not a GArray: most tracks have one entry, and GLib's slice allocator never gives memory back. */
struct entries {
	struct track_entry *at;
	u32 count;
	u32 room;
};

struct track {
	struct track_key key;
	struct entries entries;
};

struct tracks {
	const struct analysis *analysis;
	GHashTable *by_key;
	GPtrArray *all; /* in order of first mention, so that equal input gives an equal page */
	size_t nr_entries;
	size_t limit;
	s64 bucket_ns; /* 0 while every fact is kept */
};

static guint hash_key(const void *key)
{
	return (guint)XXH3_64bits(key, sizeof(struct track_key));
}

static gboolean same_key(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct track_key));
}

static void free_track(void *track)
{
	g_free(((struct track *)track)->entries.at);
	g_free(track);
}

static void *create(struct analysis *analysis, GError **error)
{
	struct tracks *tracks = g_new0(struct tracks, 1);

	tracks->analysis = analysis;
	tracks->by_key = g_hash_table_new(hash_key, same_key);
	tracks->all = g_ptr_array_new_with_free_func(free_track);
	tracks->limit = G_MAXSIZE;
	return tracks;
}

static void destroy(void *state)
{
	struct tracks *tracks = state;

	g_hash_table_unref(tracks->by_key);
	g_ptr_array_unref(tracks->all);
	g_free(tracks);
}

const struct pass tracks_pass = { .create = create, .destroy = destroy };

void tracks_leave(void *tracks)
{
}

void tracks_set_limit(struct tracks *tracks, size_t entries)
{
	tracks->limit = entries;
}

const struct analysis *tracks_analysis(const struct tracks *tracks)
{
	return tracks->analysis;
}

bool tracks_are_plenty(const struct tracks *tracks)
{
	return tracks->all->len >= PLENTY_OF_TRACKS;
}

static void append(struct tracks *tracks, struct entries *entries, struct track_entry entry)
{
	struct track_entry *last = entries->count ? &entries->at[entries->count - 1] : NULL;

	if (last && last->start_ns == entry.start_ns && last->length_ns == entry.length_ns) {
		last->amount += entry.amount;
		last->count += entry.count;
		return;
	}
	if (!entries->at || entries->count == entries->room) {
		entries->room = MAX(2 * entries->room, 1);
		entries->at = g_renew(struct track_entry, entries->at, entries->room);
	}
	entries->at[entries->count++] = entry;
	tracks->nr_entries++;
}

/* Removes the first length_ns of an entry, with their share of its amount. */
static struct track_entry take(struct track_entry *entry, s64 length_ns)
{
	struct track_entry part = *entry;

	if (entry->length_ns && length_ns < entry->length_ns) {
		part.length_ns = length_ns;
		part.amount = (s64)((__int128)entry->amount * length_ns / entry->length_ns);
	}
	*entry = (struct track_entry){ entry->start_ns + part.length_ns,
				       entry->length_ns - part.length_ns,
				       entry->amount - part.amount, 0 };
	return part;
}

/* In buckets, an entry becomes at most three: its two ends, and the whole buckets between. */
static void store(struct tracks *tracks, struct entries *entries, struct track_entry entry)
{
	const s64 bucket_ns = tracks->bucket_ns, capture_ns = tracks->analysis->filter.capture_ns;

	if (!bucket_ns) {
		append(tracks, entries, entry);
		return;
	}
	do {
		const s64 into_ns = entry.start_ns % bucket_ns;
		const s64 whole = into_ns ? 1 : MAX(entry.length_ns / bucket_ns, 1);
		struct track_entry part = take(&entry, whole * bucket_ns - into_ns);

		part.start_ns -= into_ns;
		part.length_ns = MAX(MIN(whole * bucket_ns, capture_ns - part.start_ns), 0);
		append(tracks, entries, part);
	} while (entry.length_ns);
}

/*
 * Buckets are 1, 5, 10, 50 us wide and so on. Each width is a multiple of the one before, so
 * widening merges whole buckets, and sums stay exact.
 */
static s64 wider_bucket(s64 bucket_ns)
{
	s64 leading = bucket_ns;

	while (leading >= 10)
		leading /= 10;
	return bucket_ns ? bucket_ns * (leading == 1 ? 5 : 2) : (s64)NSEC_PER_USEC;
}

static void widen_buckets(struct tracks *tracks)
{
	tracks->bucket_ns = wider_bucket(tracks->bucket_ns);
	tracks->nr_entries = 0;
	for (guint i = 0; i < tracks->all->len; i++) {
		struct track *track = tracks->all->pdata[i];
		const struct entries narrow = track->entries;

		track->entries = (struct entries){ 0 };
		for (u32 j = 0; j < narrow.count; j++)
			store(tracks, &track->entries, narrow.at[j]);
		g_free(narrow.at);
	}
}

void tracks_add(struct tracks *tracks, struct track_key key, struct track_entry entry)
{
	const s64 capture_ns = tracks->analysis->filter.capture_ns;
	struct track *track;

	if (key.thread) {
		key.process = key.thread->process;
		key.comm = key.thread->comm;
		key.pid = key.thread->pid;
		key.tid = key.thread->tid;
	}
	track = g_hash_table_lookup(tracks->by_key, &key);
	if (!track) {
		track = g_memdup2(&(struct track){ key }, sizeof(*track));
		g_hash_table_add(tracks->by_key, track);
		g_ptr_array_add(tracks->all, track);
	}
	/* As in filter_in_windows(), the capture's last instant belongs to the one before. */
	entry.start_ns = MAX(MIN(entry.start_ns, capture_ns - 1), 0);
	entry.length_ns = MAX(entry.length_ns, 0);
	store(tracks, &track->entries, entry);
	while (tracks->nr_entries > tracks->limit && tracks->bucket_ns < capture_ns)
		widen_buckets(tracks);
}

/* Null if a filter would see no thread, or just the track's own. */
static struct json_object *new_seen_as(struct subjects *subjects, const struct track_key *key)
{
	const struct thread *thread = key->thread;
	struct json_object *object;

	if (thread ? thread->comm == key->comm && thread->pid == key->pid &&
			     thread->process == key->process :
		     !key->tid && !key->comm)
		return NULL;
	object = json_object_new_object();
	json_put(object, "pid", json_int_if(key->pid, key->pid));
	json_put(object, "tid", json_int(key->tid));
	json_put(object, "comm", page_text(subjects->page, key->comm));
	json_put(object, "process", subject_number(subjects, SUBJECT_PROCESS, key->process));
	return object;
}

static int by_start(const void *first, const void *second)
{
	const struct track_entry *a = first, *b = second;

	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/*
 * The list is a string, which the page need not parse until it uses the track, and its numbers are
 * kept short. A start is its distance from the previous one. Without buckets, an amount is its
 * difference from the length. With them, times count buckets, and the last, shorter one has a
 * negative length in nanoseconds.
 */
static struct json_object *new_entries(struct entries *entries, s64 bucket_ns)
{
	const s64 unit_ns = bucket_ns ?: 1;
	GString *json = g_string_new("\"");
	s64 previous_ns = 0;

	qsort(entries->at, entries->count, sizeof(*entries->at), by_start);
	for (guint i = 0; i < entries->count; i++) {
		const struct track_entry *entry = &entries->at[i];
		const s64 length_ns = entry->length_ns;

		g_string_append_printf(json, "%s%lld,%lld,%lld,%lld", i ? "," : "",
				       (entry->start_ns - previous_ns) / unit_ns,
				       length_ns % unit_ns ? -length_ns : length_ns / unit_ns,
				       entry->amount - (bucket_ns ? 0 : length_ns), entry->count);
		previous_ns = entry->start_ns;
	}
	return page_verbatim(g_string_append_c(json, '"'));
}

static struct json_object *new_track(struct subjects *subjects, struct track *track, s64 bucket_ns)
{
	const struct track_key *key = &track->key;
	struct json_object *object = json_object_new_object();
	struct json_object *fields = json_put(object, "fields", json_object_new_object());

	json_put(object, "kind", page_text(subjects->page, key->kind->name));
	json_put(object, "cpu", json_int_if(key->cpu != NO_CPU, (s64)key->cpu));
	json_put(object, "cause", subject_number(subjects, SUBJECT_CAUSE, key->cause));
	json_put(object, "thread", subject_number(subjects, SUBJECT_THREAD, key->thread));
	json_put(object, "seenAs", new_seen_as(subjects, key));
	json_put(object, "packed", new_entries(&track->entries, bucket_ns));
	if (key->kind->describe)
		key->kind->describe(subjects, key, fields);
	return object;
}

void tracks_write(struct tracks *tracks, struct page *page, struct json_object *result)
{
	struct page_list *all = page_list_new(page);
	struct subjects subjects;

	json_put(result, "bucketNs", json_int(tracks->bucket_ns));
	json_put(result, "factLimit", json_int((s64)tracks->limit));
	json_put(result, "crowded", json_object_new_boolean(tracks_are_plenty(tracks)));
	subjects_begin(&subjects, page, tracks->analysis);
	for (guint i = 0; i < tracks->all->len; i++)
		page_list_add(all, new_track(&subjects, tracks->all->pdata[i], tracks->bucket_ns));
	subjects_end(&subjects, result);
	json_put(result, "tracks", page_list_end(all));
	g_hash_table_remove_all(tracks->by_key);
	g_ptr_array_set_size(tracks->all, 0);
}
