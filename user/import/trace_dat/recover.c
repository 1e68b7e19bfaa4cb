// SPDX-License-Identifier: GPL-2.0
/*
 * Pages do not name their CPU. trace-cmd writes the CPUs in order, each from the start of a page,
 * and leaves out those that have no events. Before them it writes each buffer's statistics, which
 * count the events that it read. An extent is given to the next CPU that has a count only if it
 * holds exactly that many events, or if the cut comes first. After one that does not fit, nothing
 * more is trusted.
 */
#include "import/trace_dat/recover.h"

#include "base/sysfs.h"
#include "import/trace_dat/stream.h"

/* What the statistics say of one buffer. */
struct claim {
	u32 instance;
	u32 cpu;
	u64 events;
};

struct search {
	struct dat_contents *contents;
	struct dat_file *file;
	guint section; /* the index of the one that is being searched */
	u64 offset;
};

/*
 * Adds those that have events and no extent yet. The top instance comes first, and each other one
 * after a heading. False if there are no counts at all.
 */
static bool read_claims(const struct dat_contents *contents, GArray *claims)
{
	struct claim claim = { 0 };
	bool has_counts = false;

	for (const char *line = contents->statistics->str; *line; line = strchr(line, '\n') + 1) {
		if (!strncmp(line, "Buffer: ", strlen("Buffer: "))) {
			claim.instance++;
		} else if (!strncmp(line, "CPU: ", strlen("CPU: "))) {
			claim.cpu = g_ascii_strtoull(line + strlen("CPU: "), NULL, 10);
		} else if (!strncmp(line, "read events: ", strlen("read events: "))) {
			claim.events = g_ascii_strtoull(line + strlen("read events: "), NULL, 10);
			has_counts = true;
			if (claim.events && claim.instance >= contents->nr_indexed)
				g_array_append_val(claims, claim);
		}
	}
	return has_counts;
}

/* Moves to where the next extent would start. NULL if no section is left. */
static const struct dat_buffer_section *next_start(struct search *search)
{
	const GArray *sections = search->contents->buffer_sections;
	const u32 page_bytes = search->contents->page_bytes;

	for (; search->section < sections->len; search->section++) {
		const struct dat_buffer_section *section =
			&g_array_index(sections, struct dat_buffer_section, search->section);
		const u64 from = MAX(search->offset, section->start);
		const u64 start = (from + page_bytes - 1) / page_bytes * page_bytes;

		if (start < section->end) {
			search->offset = start;
			return section;
		}
	}
	return NULL;
}

/* Compressed pages end with their last chunk, and plain ones with the last event that is claimed. */
static bool fits(struct dat_stream *stream, u64 claimed)
{
	const bool is_compressed = stream->extent.is_compressed;
	u64 events = 0, page_stamp = 0;

	while ((is_compressed || events < claimed) && dat_stream_next_page(stream)) {
		/* Time goes back where the pages of the next CPU begin. */
		if (!is_compressed && stream->at != stream->end && stream->stamp < page_stamp)
			return false;
		page_stamp = MAX(page_stamp, stream->stamp);
		while (dat_stream_next_in_page(stream))
			events++;
	}
	return events == claimed || (stream->is_cut && events < claimed);
}

/* extent has its CPU and its instance, and is left as it is if it cannot be found. */
static bool find_extent(struct search *search, u64 claimed, struct dat_extent *extent)
{
	const struct dat_buffer_section *section = next_start(search);
	struct dat_extent found = *extent;
	struct dat_stream stream;
	bool is_found;

	if (!section)
		return false;
	found.offset = search->offset;
	found.size = section->end - search->offset;
	found.is_compressed = section->is_compressed;
	dat_stream_init(&stream, search->file, search->contents, found, found.page_bytes);
	is_found = fits(&stream, claimed);
	search->offset = stream.offset;
	if (!stream.is_cut)
		found.size = stream.offset - found.offset;
	if (is_found)
		*extent = found;
	dat_stream_clear(&stream);
	return is_found;
}

/* Without statistics, any CPU may have had more events in an instance that is not listed. */
static bool add_missing_instance(struct dat_contents *contents, struct dat_file *file)
{
	for (u32 cpu = 0; cpu < MIN(contents->nr_cpus, MAX_CPUS); cpu++)
		if (!dat_add_extent(contents, file,
				    DAT_MISSING_EXTENT(cpu, contents->nr_instances + 1,
						       contents->page_bytes)))
			return false;
	return true;
}

bool dat_recover_extents(struct dat_contents *contents, struct dat_file *file)
{
	g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(struct claim));
	struct search search = { contents, file, contents->nr_indexed };
	const guint nr_listed = contents->extents->len;
	guint found = 0;

	if (!read_claims(contents, claims) && nr_listed)
		return add_missing_instance(contents, file);
	for (guint i = 0; i < claims->len; i++) {
		const struct claim *claim = &g_array_index(claims, struct claim, i);

		if (!contents->page_bytes ||
		    !dat_add_extent(contents, file,
				    DAT_MISSING_EXTENT(claim->cpu, claim->instance,
						       contents->page_bytes)))
			return dat_damaged(file, "its header");
		contents->nr_instances = claim->instance;
		if (found == i)
			found += find_extent(&search, claim->events,
					     &g_array_index(contents->extents, struct dat_extent,
							    nr_listed + i));
	}
	if ((found || nr_listed) && !file->error)
		return true;
	return dat_fail(
		file,
		"is a trace.dat file that is cut short. It has lost the index at its end, and its statistics do not tell which CPU its events are from; " DAT_COPY_AGAIN
		", or record with '--file-version 6', which has the index first");
}
