// SPDX-License-Identifier: GPL-2.0
/* The format is PKWARE's APPNOTE.TXT, without its 64-bit extension. */
#include "symbols/files/archive.h"

#include <sys/stat.h>
#include <unistd.h>

#include "symbols/files/open.h"

#define LOCAL_MAGIC "PK\3\4"
#define ENTRY_MAGIC "PK\1\2"
#define END_MAGIC "PK\5\6"
#define MAGIC_BYTES 4
#define METHOD_STORED 0
#define MAX_COMMENT_BYTES UINT16_MAX
#define MAX_DIRECTORY_BYTES (32 << 20)

/* Numbers are little-endian, as the reader's machines are. */
struct local_header {
	char magic[MAGIC_BYTES];
	u8 unused[22];
	u16 name_bytes;
	u16 extra_bytes;
} __attribute__((packed));

struct directory_entry {
	char magic[MAGIC_BYTES];
	u8 versions_and_flags[6];
	u16 method;
	u8 time_and_checksum[8];
	u32 stored_bytes;
	u32 unpacked_bytes;
	u16 name_bytes;
	u16 extra_bytes;
	u16 comment_bytes;
	u8 attributes[8];
	u32 header_offset;
	char name[];
} __attribute__((packed));

struct directory_end {
	char magic[MAGIC_BYTES];
	u8 disks_and_counts[8];
	u32 size;
	u32 offset;
	u16 comment_bytes;
} __attribute__((packed));

struct directory {
	u8 *bytes;
	struct directory_end end;
};

static bool read_at(int fd, void *bytes, size_t size, u64 offset)
{
	return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool is_archive(int fd)
{
	char magic[MAGIC_BYTES];

	return read_at(fd, magic, sizeof(magic), 0) && !memcmp(magic, LOCAL_MAGIC, sizeof(magic));
}

/* Only a comment follows it. */
static bool find_end(int fd, u64 file_size, struct directory_end *end)
{
	const size_t size = MIN(file_size, sizeof(*end) + MAX_COMMENT_BYTES);
	g_autofree u8 *tail = g_malloc(size);

	if (!read_at(fd, tail, size, file_size - size))
		return false;
	for (size_t back = sizeof(*end); back <= size; back++) {
		memcpy(end, tail + size - back, sizeof(*end));
		if (!memcmp(end->magic, END_MAGIC, MAGIC_BYTES) &&
		    end->comment_bytes == back - sizeof(*end))
			return true;
	}
	return false;
}

/* The caller frees its bytes, even after a failure. */
static bool read_directory(int fd, struct directory *directory)
{
	struct directory_end *end = &directory->end;
	struct stat status;

	if (!is_archive(fd) || fstat(fd, &status) || !find_end(fd, status.st_size, end) ||
	    !end->size || end->size > MAX_DIRECTORY_BYTES)
		return false;
	directory->bytes = g_malloc(end->size);
	return read_at(fd, directory->bytes, end->size, end->offset);
}

static const struct directory_entry *next_entry(const struct directory *directory, size_t *at)
{
	const struct directory_entry *entry = (const void *)(directory->bytes + *at);

	if (directory->end.size - *at < sizeof(*entry) ||
	    memcmp(entry->magic, ENTRY_MAGIC, MAGIC_BYTES))
		return NULL;
	*at += sizeof(*entry) + entry->name_bytes + entry->extra_bytes + entry->comment_bytes;
	return *at <= directory->end.size ? entry : NULL;
}

/* The padding that aligns a member is in its local header alone. */
static bool describe(int fd, const struct directory *directory, const struct directory_entry *entry,
		     struct member *member)
{
	struct local_header header;
	u64 offset;

	if (entry->method != METHOD_STORED || entry->name_bytes >= sizeof(member->name) ||
	    !read_at(fd, &header, sizeof(header), entry->header_offset) ||
	    memcmp(header.magic, LOCAL_MAGIC, MAGIC_BYTES))
		return false;
	offset = entry->header_offset + sizeof(header) + header.name_bytes + header.extra_bytes;
	if (offset + entry->stored_bytes > directory->end.offset)
		return false;
	*member = (struct member){ .offset = offset, .size = entry->stored_bytes };
	memcpy(member->name, entry->name, entry->name_bytes);
	return true;
}

/* By its name or, without one, the last member that starts before offset. */
static bool find_member(int fd, const char *name, u64 offset, struct member *member)
{
	const struct directory_entry *entry, *best = NULL;
	struct directory directory = { 0 };
	const bool has_entries = read_directory(fd, &directory);
	bool found;

	for (size_t at = 0; has_entries && (entry = next_entry(&directory, &at));) {
		if (name ? entry->name_bytes == strlen(name) &&
				    !memcmp(entry->name, name, entry->name_bytes) :
			   entry->header_offset <= offset &&
				    (!best || entry->header_offset > best->header_offset))
			best = entry;
	}
	found = best && describe(fd, &directory, best, member);
	g_free(directory.bytes);
	return found;
}

bool archive_member_at(int fd, u64 offset, struct member *member)
{
	return find_member(fd, NULL, offset, member) && offset - member->offset < member->size;
}

static int extract(int fd, const struct member *member)
{
	const int copy = member ? copy_part(fd, member->offset, member->size) : -1;

	if (fd >= 0)
		close(fd);
	return copy;
}

int archive_open_at(int fd, u64 offset)
{
	struct member member;

	return extract(fd, archive_member_at(fd, offset, &member) ? &member : NULL);
}

int archive_open_named(int fd, const char *name)
{
	struct member member;

	return extract(fd, find_member(fd, name, 0, &member) ? &member : NULL);
}
