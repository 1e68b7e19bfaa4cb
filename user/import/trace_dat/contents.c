// SPDX-License-Identifier: GPL-2.0
#include "import/trace_dat/contents.h"

#include "base/sysfs.h"
#include "tracepoints/format.h"

#define MIN_PAGE_BYTES 64
#define MAX_PAGE_BYTES (16U << 20)
#define MAX_EXTENTS 65536
#define MAX_INSTANCES 1024
#define MAX_SECTIONS 4096
#define MAX_OPTION_BYTES (16U << 20)
#define SECTION_IS_COMPRESSED 0x1
/* Version 6 has a word of this size, with its NUL, before its options and before its extents. */
#define LABEL_BYTES 10

/* A section of version 7 has the number of the option that points to it. */
enum option_id {
	OPTION_END = 0,
	OPTION_DATE = 1,
	OPTION_STATISTICS = 2,
	OPTION_BUFFER = 3,
	OPTION_CLOCK = 4,
	OPTION_OFFSET = 7,
	OPTION_NR_CPUS = 8,
	OPTION_HOST_SAMPLES = 12,
	OPTION_CYCLES = 14,
	SECTION_DESCRIPTIONS = 15,
	OPTION_FIRST_PART = 16,
	OPTION_TEXT_BUFFER = 22,
};

struct parser {
	struct dat_contents *contents;
	struct dat_file *file;
	u32 version;
	bool lists_clocks; /* in version 6, after the first table of extents */
	u32 parts_read; /* a bit for each */
	u64 instance_tables[MAX_INSTANCES]; /* their offsets, in version 6 */
};

struct section {
	u16 id;
	bool is_compressed;
	u64 start; /* of its body */
	u64 size;
};

static bool is_cut_in_header(struct dat_file *file)
{
	return dat_fail(
		file,
		"is a trace.dat file that is damaged or cut short before its first event; " DAT_COPY_AGAIN);
}

bool dat_add_extent(struct dat_contents *contents, struct dat_file *file, struct dat_extent extent)
{
	if (!extent.size)
		return true;
	if (extent.cpu >= MAX_CPUS || extent.offset > G_MAXINT64 || extent.size > G_MAXINT64 ||
	    extent.page_bytes < MIN_PAGE_BYTES || extent.page_bytes > MAX_PAGE_BYTES)
		return dat_damaged(file, "its list of CPUs");
	if (contents->extents->len == MAX_EXTENTS)
		return dat_fail(
			file,
			"has more than the limit of %d buffers, one for each CPU of each instance; record fewer instances",
			MAX_EXTENTS);
	g_array_append_val(contents->extents, extent);
	return true;
}

/* The header of the file has the size of a long in user space, and that of a page has the kernel's. */
static void read_ring_headers(struct dat_contents *contents, struct bytes *in)
{
	g_autofree char *page = NULL;
	const char *commit, *size;
	struct bytes text;

	take_text(in);
	text = take_bytes(in, take_u64(in));
	page = g_strndup((const char *)text.at, MIN(text.left, G_MAXUINT16));
	commit = strstr(page, " commit;");
	size = commit ? strstr(commit, "size:") : NULL;
	if (size)
		contents->long_bytes = g_str_has_prefix(size, "size:4;") ? sizeof(u32) :
									   sizeof(u64);
	take_text(in);
	take_bytes(in, take_u64(in));
}

/* Of some 2,000 formats a trace uses a few dozen, so here they are only listed. */
static void read_formats(struct dat_contents *contents, struct bytes *in)
{
	for (u32 count = take_u32(in); count && !in->bad; count--) {
		const struct bytes text = take_bytes(in, take_u64(in));
		const u16 type = event_format_type((const char *)text.at, text.left);

		if (type)
			g_hash_table_insert(contents->formats, GUINT_TO_POINTER(type),
					    g_memdup2(&text, sizeof(text)));
	}
}

static void read_systems(struct dat_contents *contents, struct bytes *in)
{
	for (u32 count = take_u32(in); count && !in->bad; count--) {
		take_text(in);
		read_formats(contents, in);
	}
}

static void read_kallsyms(struct dat_contents *contents, struct bytes *in)
{
	contents->kallsyms = take_bytes(in, take_u32(in));
}

static void read_strings(struct dat_contents *contents, struct bytes *in)
{
	contents->strings = take_bytes(in, take_u32(in));
}

static void read_comms(struct dat_contents *contents, struct bytes *in)
{
	contents->comms = take_bytes(in, take_u64(in));
}

/* Version 6 has them in this order, and version 7 numbers them so from OPTION_FIRST_PART. */
static void (*const part_readers[])(struct dat_contents *contents, struct bytes *in) = {
	read_ring_headers, read_formats, read_systems, read_kallsyms, read_strings, read_comms,
};

/* It is read and not taken from the map, where it would keep the events around it resident. */
static bool find_section(struct dat_file *file, u64 offset, struct section *section)
{
	u8 header[2 * sizeof(u64)];
	struct bytes in = { header, dat_read(file, offset, header, sizeof(header)),
			    file->all.is_big_endian };

	section->id = take_number(&in, sizeof(u16));
	section->is_compressed = take_number(&in, sizeof(u16)) & SECTION_IS_COMPRESSED;
	take_u32(&in); /* its description */
	section->size = take_u64(&in);
	section->start = offset + sizeof(header);
	return !in.bad;
}

/* Bad if the file ends before the section does, and after a failure. */
static struct bytes section_body(struct dat_file *file, u64 offset, u16 id)
{
	struct bytes body = { file->all.at, .bad = true };
	struct section section;

	if (!find_section(file, offset, &section))
		return body;
	if (section.id != id) {
		dat_damaged(file, "its list of sections");
		return body;
	}
	body = dat_from(file, section.start);
	body = take_bytes(&body, section.size);
	return section.is_compressed && !body.bad ? dat_inflate_section(file, body) : body;
}

static bool read_part(struct parser *parser, u16 id, u64 offset)
{
	const u32 part = id - OPTION_FIRST_PART;
	struct bytes body;

	if (parser->parts_read & 1U << part)
		return true;
	parser->parts_read |= 1U << part;
	body = section_body(parser->file, offset, id);
	part_readers[part](parser->contents, &body);
	return !body.bad || is_cut_in_header(parser->file);
}

static bool read_extents_7(struct parser *parser, u64 offset, u32 instance, struct bytes *in)
{
	struct dat_extent extent = { .instance = instance };
	struct section section;

	dat_clock_read_name(&parser->contents->clock, take_text(in));
	extent.page_bytes = take_u32(in);
	extent.is_compressed = find_section(parser->file, offset, &section) &&
			       section.is_compressed;
	for (u32 count = take_u32(in); count && !in->bad; count--) {
		extent.cpu = take_u32(in);
		extent.offset = take_u64(in);
		extent.size = take_u64(in);
		if (!dat_add_extent(parser->contents, parser->file, extent))
			return false;
	}
	return !in->bad;
}

static bool read_buffer(struct parser *parser, struct bytes in)
{
	struct dat_contents *contents = parser->contents;
	const u64 offset = take_u64(&in);
	const bool is_top = !*take_text(&in);

	contents->nr_indexed++;
	if (!is_top && contents->nr_instances == MAX_INSTANCES)
		return dat_fail(parser->file,
				"has more than the limit of %d buffer instances; record fewer",
				MAX_INSTANCES);
	if (!is_top)
		parser->instance_tables[contents->nr_instances++] = offset;
	if (parser->version == 6)
		return !in.bad;
	return read_extents_7(parser, offset, is_top ? 0 : contents->nr_instances, &in);
}

static u64 number_in_text(struct bytes option)
{
	g_autofree char *text = bytes_to_text(option);

	return g_ascii_strtoll(text, NULL, 0);
}

static bool add_statistics(GString *statistics, struct bytes option)
{
	g_string_append_len(statistics, (const char *)option.at,
			    (gssize)strnlen((const char *)option.at, option.left));
	g_string_append_c(statistics, '\n');
	return statistics->len <= MAX_OPTION_BYTES;
}

static bool read_option(struct parser *parser, u16 id, struct bytes option)
{
	struct dat_contents *contents = parser->contents;

	switch (id) {
	case OPTION_DATE:
		contents->clock.offset_ns += number_in_text(option) * NSEC_PER_USEC;
		return true;
	case OPTION_OFFSET:
		contents->clock.offset_ns += number_in_text(option);
		return true;
	case OPTION_HOST_SAMPLES:
		return option.left <= MAX_OPTION_BYTES &&
		       dat_clock_read_host_samples(&contents->clock, option);
	case OPTION_CYCLES:
		return dat_clock_read_cycles(&contents->clock, option);
	case OPTION_CLOCK:
		parser->lists_clocks = true;
		return true;
	case OPTION_STATISTICS:
		return add_statistics(contents->statistics, option);
	case OPTION_NR_CPUS:
		contents->nr_cpus = take_u32(&option);
		return true;
	case OPTION_BUFFER:
		return read_buffer(parser, option);
	case OPTION_TEXT_BUFFER:
		contents->nr_indexed++;
		return true;
	default:
		return parser->version == 6 || id < OPTION_FIRST_PART ||
		       id >= OPTION_FIRST_PART + G_N_ELEMENTS(part_readers) ||
		       read_part(parser, id, take_u64(&option));
	}
}

/* Stops after the number of the option that ends them, or where in goes bad. */
static bool read_options(struct parser *parser, struct bytes *in)
{
	for (u16 id; (id = take_number(in, sizeof(id))) != OPTION_END;) {
		const struct bytes option = take_bytes(in, take_u32(in));

		if (!option.bad && !read_option(parser, id, option))
			return dat_damaged(parser->file, "its options");
	}
	return true;
}

static bool take_label(struct bytes *in, const char label[LABEL_BYTES])
{
	struct bytes rest = *in;
	const struct bytes found = take_bytes(&rest, LABEL_BYTES);

	if (!found.bad && memcmp(found.at, label, LABEL_BYTES) != 0)
		return false;
	*in = rest;
	return !found.bad;
}

/* Where the table is cut, nothing tells which of the remaining CPUs had events. */
static bool read_extents_6(struct parser *parser, u32 instance, u32 nr_cpus, struct bytes in)
{
	const u32 page_bytes = parser->contents->page_bytes;

	if (take_label(&in, "latency  "))
		return true;
	if ((!take_label(&in, "flyrecord") && !in.bad) || nr_cpus > MAX_CPUS)
		return dat_damaged(parser->file, "its list of CPUs");
	for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
		struct dat_extent extent = DAT_MISSING_EXTENT(cpu, instance, page_bytes);
		struct bytes entry = take_array(&in, 2, sizeof(u64));

		if (!entry.bad) {
			extent.offset = take_u64(&entry);
			extent.size = take_u64(&entry);
		}
		if (!dat_add_extent(parser->contents, parser->file, extent))
			return false;
	}
	if (!instance && parser->lists_clocks)
		dat_clock_read_list(&parser->contents->clock, take_bytes(&in, take_u64(&in)));
	return true;
}

/* Of an instance's own options, only its number of CPUs matters. */
static bool read_instance_6(struct parser *parser, u32 instance)
{
	/* The offset is filled in last, so it is 0 if trace-cmd was stopped before that. */
	struct bytes in = dat_from(parser->file,
				   parser->instance_tables[instance - 1] ?: G_MAXINT64);
	u32 nr_cpus = parser->contents->nr_cpus;

	if (take_label(&in, "options  ")) {
		for (u16 id; (id = take_number(&in, sizeof(id))) != OPTION_END;) {
			struct bytes option = take_bytes(&in, take_u32(&in));

			if (!dat_give(parser->file, sizeof(id) + sizeof(u32)))
				return false;
			if (id == OPTION_NR_CPUS && !option.bad)
				nr_cpus = take_u32(&option);
		}
	}
	return read_extents_6(parser, instance, nr_cpus, in);
}

static bool read_version_6(struct parser *parser, struct bytes in)
{
	struct dat_contents *contents = parser->contents;
	bool ok;

	for (size_t i = 0; i < G_N_ELEMENTS(part_readers); i++)
		part_readers[i](contents, &in);
	contents->nr_cpus = take_u32(&in);
	if (take_label(&in, "options  ") && !read_options(parser, &in))
		return false;
	if (in.bad)
		return is_cut_in_header(parser->file);
	ok = read_extents_6(parser, 0, contents->nr_cpus, in);
	for (u32 instance = 1; ok && instance <= contents->nr_instances; instance++)
		ok = read_instance_6(parser, instance);
	return ok;
}

static bool is_followed_by_cut(struct dat_file *file, u64 offset)
{
	struct section section;

	return find_section(file, offset, &section) &&
	       find_section(file, section.start + section.size, &section) &&
	       section.id == SECTION_DESCRIPTIONS && section.size > file->all.left - section.start;
}

/* Each section of options ends with the offset of the next, and the last ones list the extents. */
static bool follow_options(struct parser *parser, u64 offset)
{
	for (u32 count = 0; offset; count++) {
		struct bytes in = section_body(parser->file, offset, OPTION_END);

		if (in.bad)
			break;
		if (count == MAX_SECTIONS || !dat_give(parser->file, in.left) ||
		    !read_options(parser, &in))
			return dat_damaged(parser->file, "its options");
		parser->contents->lacks_end = is_followed_by_cut(parser->file, offset);
		take_u32(&in);
		offset = take_u64(&in);
		if (in.bad)
			return dat_damaged(parser->file, "its options");
	}
	parser->contents->lacks_index = offset || !parser->contents->nr_indexed;
	return !parser->file->error;
}

/* The sections follow one another, so they can be found without the options too. */
static void find_buffer_sections(struct parser *parser, u64 offset)
{
	struct dat_file *file = parser->file;
	struct section section;

	for (u32 count = 0; count < MAX_SECTIONS && find_section(file, offset, &section); count++) {
		/* The size is filled in last, so it is 0 if trace-cmd was stopped before that. */
		const bool is_last = !section.size || section.size > G_MAXINT64 - section.start;

		offset = is_last ? G_MAXINT64 : section.start + section.size;
		if (section.id == OPTION_BUFFER)
			g_array_append_vals(parser->contents->buffer_sections,
					    &(struct dat_buffer_section){ section.start, offset,
									  section.is_compressed },
					    1);
	}
}

static bool read_version_7(struct parser *parser, struct bytes in)
{
	const char *compression = take_text(&in);
	u64 first_options;

	take_text(&in); /* the version of its library */
	first_options = take_u64(&in);
	if (in.bad)
		return is_cut_in_header(parser->file);
	if (!dat_set_compression(parser->file, compression) ||
	    !follow_options(parser, first_options))
		return false;
	if (!parser->contents->lacks_index)
		return true;
	find_buffer_sections(parser, in.at - parser->file->all.at);
	return parser->contents->buffer_sections->len || is_cut_in_header(parser->file);
}

static int by_instance_and_cpu(const void *first, const void *second)
{
	const struct dat_extent *a = first, *b = second;

	return a->instance != b->instance ? (int)(a->instance - b->instance) :
					    (int)(a->cpu - b->cpu);
}

bool dat_contents_read(struct dat_contents *contents, struct dat_file *file)
{
	struct bytes in = dat_from(file, strlen(DAT_MAGIC));
	struct parser parser = { contents, file, g_ascii_strtoull(take_text(&in), NULL, 10) };
	const struct bytes nothing = { file->all.at };

	*contents = (struct dat_contents){
		.formats = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.kallsyms = nothing,
		.strings = nothing,
		.comms = nothing,
		.statistics = g_string_new(NULL),
		.extents = g_array_new(FALSE, FALSE, sizeof(struct dat_extent)),
		.buffer_sections = g_array_new(FALSE, FALSE, sizeof(struct dat_buffer_section)),
	};
	in.is_big_endian = take_number(&in, 1);
	file->all.is_big_endian = in.is_big_endian;
	contents->long_bytes = take_number(&in, 1) == sizeof(u32) ? sizeof(u32) : sizeof(u64);
	contents->page_bytes = take_u32(&in);
	if (in.bad)
		return is_cut_in_header(file);
	if (parser.version != 6 && parser.version != 7)
		return dat_fail(
			file,
			"is a trace.dat file of version %u, and pwrread reads 6 and 7; import what 'trace-cmd report -t' prints of it",
			parser.version);
	if (!(parser.version == 6 ? read_version_6 : read_version_7)(&parser, in))
		return false;
	if (contents->clock.counter && !contents->clock.multiplier)
		return dat_fail(
			file,
			"was recorded with the clock %s, which is a count and not a time; record with 'trace-cmd record -C local', or mono or boot",
			contents->clock.counter);
	g_array_sort(contents->extents, by_instance_and_cpu);
	return true;
}

void dat_contents_clear(struct dat_contents *contents)
{
	if (!contents->formats)
		return;
	g_hash_table_unref(contents->formats);
	g_string_free(contents->statistics, TRUE);
	dat_clock_clear(&contents->clock);
	g_array_unref(contents->extents);
	g_array_unref(contents->buffer_sections);
}
