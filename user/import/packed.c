// SPDX-License-Identifier: GPL-2.0
/*
 * libarchive is loaded on first use, because it brings in libxml2 and ICU, whose 30 MB would slow
 * down and enlarge every capture.
 */
#include "import/packed.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <locale.h>

#define INPUT_BYTES (64U << 10)
/* A call that meets a cut drops what it had read, so each asks for little. */
#define STEP_BYTES 512U

struct packed {
	struct archive *archive;
	read_fn read;
	void *context;
	bool saw_end; /* of the input */
	bool is_cut;
	char *fault;
	u64 nr_entries;
	char *name;
	char input[INPUT_BYTES];
};

#ifdef STATIC_READER
#define LIB(name) name

static bool load(void)
{
	return true;
}
#else
#define LIB(name)                                       \
	({                                              \
		static typeof(name) *found;             \
		found = found ?: dlsym(library, #name); \
	})

static void *library;

/* The filter for zstd is the newest function that is used. */
static bool load(void)
{
	library = library ?: dlopen(LIBARCHIVE_SONAME, RTLD_LAZY);
	return library && LIB(archive_read_support_filter_zstd);
}
#endif

/* gzip is left to zlib: libarchive skips its checksum, and loses the last 64 KiB before a cut. */
static struct archive *new_reader(enum packing packing)
{
	struct archive *archive = LIB(archive_read_new)();

	if (packing == PACKED_ARCHIVE) {
		LIB(archive_read_support_format_tar)(archive);
		LIB(archive_read_support_format_zip_streamable)(archive);
		return archive;
	}
	LIB(archive_read_support_filter_bzip2)(archive);
	LIB(archive_read_support_filter_lz4)(archive);
	LIB(archive_read_support_filter_xz)(archive);
	LIB(archive_read_support_filter_zstd)(archive);
	LIB(archive_read_support_format_raw)(archive);
	return archive;
}

/* Loading libarchive would add a tenth to the time that a short trace of these kinds takes. */
static bool is_binary_trace(const void *head, size_t size)
{
	return size >= 8 && (!memcmp(head, "\x17\x08\x44traci", 8) || !memcmp(head, "PERFILE2", 8));
}

bool packed_recognises(enum packing packing, const void *head, size_t size)
{
	struct archive *archive;
	bool is_open, is_packed;

	/* Zeros would pass for an empty tar. */
	if (!size || !*(const char *)head || is_binary_trace(head, size) || !load())
		return false;
	archive = new_reader(packing);
	is_open = LIB(archive_read_open_memory)(archive, head, size) == ARCHIVE_OK;
	/* Any bytes open as a raw file, unless a filter took them and needs more than the head. */
	is_packed = packing == PACKED_ARCHIVE ? is_open :
						!is_open || LIB(archive_filter_count)(archive) > 1;
	LIB(archive_read_free)(archive);
	return is_packed;
}

static la_ssize_t read_input(struct archive *archive, void *context, const void **bytes)
{
	struct packed *packed = context;
	const size_t size = packed->read(packed->context, packed->input, INPUT_BYTES);

	packed->saw_end |= !size;
	*bytes = packed->input;
	return (la_ssize_t)size;
}

static void take_failure(struct packed *packed)
{
	packed->is_cut = packed->saw_end;
	packed->fault =
		g_strchomp(g_strdup(LIB(archive_error_string)(packed->archive) ?: "damaged"));
}

struct packed *packed_open(enum packing packing, read_fn read, void *context)
{
	struct packed *packed = g_new0(struct packed, 1);

	packed->archive = new_reader(packing);
	packed->read = read;
	packed->context = context;
	if (LIB(archive_read_open)(packed->archive, packed, NULL, read_input, NULL) != ARCHIVE_OK)
		take_failure(packed);
	return packed;
}

void packed_close(struct packed *packed)
{
	LIB(archive_read_free)(packed->archive);
	g_free(packed->fault);
	g_free(packed->name);
	g_free(packed);
}

/* libarchive drops a name that the locale cannot spell, and ours is C. */
static int read_header(struct packed *packed, struct archive_entry **entry)
{
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	locale_t usual = uselocale(utf8);
	const int status = LIB(archive_read_next_header)(packed->archive, entry);
	const char *name = status == ARCHIVE_OK || status == ARCHIVE_WARN ?
				   LIB(archive_entry_pathname)(*entry) :
				   NULL;

	packed->nr_entries++;
	g_free(packed->name);
	packed->name = name && *name ? g_strdup(name) :
				       g_strdup_printf("entry-%llu", packed->nr_entries);
	uselocale(usual);
	if (utf8)
		freelocale(utf8);
	return status;
}

const char *packed_next(struct packed *packed)
{
	while (!packed->fault) {
		struct archive_entry *entry;
		const int status = read_header(packed, &entry);

		if (status == ARCHIVE_EOF)
			break;
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			take_failure(packed);
		else if (LIB(archive_entry_filetype)(entry) == AE_IFREG)
			return packed->name;
	}
	return NULL;
}

size_t packed_read(struct packed *packed, char *out, size_t room)
{
	typeof(archive_read_data) *read_data = LIB(archive_read_data);
	size_t made = 0;

	while (made < room && !packed->fault) {
		const la_ssize_t size = read_data(packed->archive, out + made,
						  MIN(room - made, STEP_BYTES));

		if (size < 0)
			take_failure(packed);
		if (size <= 0)
			break;
		made += size;
	}
	return made;
}

u32 packed_nr_layers(const struct packed *packed)
{
	return MAX(LIB(archive_filter_count)(packed->archive) - 1, 1);
}

bool packed_is_cut(const struct packed *packed)
{
	return packed->is_cut;
}

bool packed_ok(const struct packed *packed, const char *name, GError **error)
{
	return !packed->fault || packed->is_cut ||
	       fail(error,
		    "cannot unpack %s (%s); copy it again as a binary file, or unpack it first",
		    name, packed->fault);
}
