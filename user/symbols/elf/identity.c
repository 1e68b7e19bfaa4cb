// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/identity.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/sysfs.h"

#define MAX_BUILD_ID_BYTES 64
#define MAX_HASHED_BYTES (16 << 20)

int open_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return -1;
	/* The section headers come last. */
	return open_bytes(header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
}

s64 boot_time_of(struct timespec stamp)
{
	struct timespec boot;
	s64 age_us;

	clock_gettime(CLOCK_BOOTTIME, &boot);
	age_us = g_get_real_time() - CLAMP(stamp.tv_sec, 0, UINT32_MAX) * G_USEC_PER_SEC -
		 stamp.tv_nsec / 1000;
	return boot.tv_sec * (s64)NSEC_PER_SEC + boot.tv_nsec - age_us * 1000;
}

Elf *elf_of(int fd)
{
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    !g_strcmp0(elf_strptr(elf, names, header->sh_name), name))
			return section;
	}
	return NULL;
}

char *identity_from_build_id(const void *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";
	char *text = g_malloc0(2 * size + 1);
	const u8 *at = bytes;

	for (size_t i = 0; i < size; i++) {
		text[2 * i] = digits[at[i] >> 4];
		text[2 * i + 1] = digits[at[i] & 0xf];
	}
	return text;
}

static char *build_id_of(Elf *elf)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return size > 1 && size <= MAX_BUILD_ID_BYTES ? identity_from_build_id(bytes, size) : NULL;
}

static char *fingerprint_of(Elf *elf, int fd)
{
	struct stat status;
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);

	if (!bytes || fstat(fd, &status))
		return NULL;
	if (size > MAX_HASHED_BYTES)
		return g_strdup_printf("stat:%lld:%lld.%09ld", (s64)size,
				       (s64)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
	return g_strdup_printf("hash:%016llx", (u64)XXH3_64bits(bytes, size));
}

char *identity_of(int fd)
{
	g_autoptr(Elf) elf = elf_of(fd);

	if (!elf)
		return NULL;
	return build_id_of(elf) ?: fingerprint_of(elf, fd);
}

char *identity_of_part(int fd, u64 offset, size_t size)
{
	/* Private and writable, since libelf may convert the bytes in place. */
	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, (off_t)offset);
	char *identity = NULL;
	Elf *elf;

	if (bytes == MAP_FAILED)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_memory(bytes, size);
	if (elf_kind(elf) == ELF_K_ELF)
		identity = build_id_of(elf) ?: fingerprint_of(elf, fd);
	elf_end(elf);
	munmap(bytes, size);
	return identity;
}

char *identity_of_notes(const char *path)
{
	g_autoptr(GString) file = sysfs_bytes(path);
	const char *notes = file ? file->str : NULL;
	const s64 size = file ? (s64)file->len : 0;
	Elf32_Nhdr note;

	for (s64 at = 0; at + (s64)sizeof(note) <= size;) {
		s64 name = at + sizeof(note), contents;

		memcpy(&note, notes + at, sizeof(note));
		contents = name + ((note.n_namesz + 3LL) & ~3LL);
		at = contents + ((note.n_descsz + 3LL) & ~3LL);
		if (at <= size && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    !memcmp(notes + name, ELF_NOTE_GNU, 4))
			return identity_from_build_id(notes + contents, note.n_descsz);
	}
	return NULL;
}

bool identity_is_build_id(const char *identity)
{
	size_t digits = strspn(identity, "0123456789abcdef");

	return digits > 2 && !identity[digits];
}

bool identity_matches(const char *identity, int fd)
{
	g_autoptr(Elf) elf = elf_of(fd);
	g_autofree char *found = NULL;

	if (!elf)
		return false;
	found = identity_is_build_id(identity) ? build_id_of(elf) : fingerprint_of(elf, fd);
	return !g_strcmp0(found, identity);
}

int keep_if_matching(const char *identity, int fd)
{
	if (fd < 0 || identity_matches(identity, fd))
		return fd;
	close(fd);
	return -1;
}
