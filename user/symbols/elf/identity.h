/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An identity is text that tells one build of a file from every other: its build ID in hex or,
 * without one, "hash:" and a hash of its contents, or for a large file "stat:", size and mtime.
 */
#ifndef PWR_SYMBOLS_ELF_IDENTITY_H
#define PWR_SYMBOLS_ELF_IDENTITY_H

#include <gelf.h>
#include <time.h>

#include "symbols/files/open.h"

#define VDSO_PATH "[vdso]"
/* In place of the identity of a file whose mount did not answer. */
#define IDENTITY_UNANSWERED "unanswered"

/* A copy of this process's vDSO, or -1. */
int open_vdso(void);
/* A file's time stamp on CLOCK_BOOTTIME: negative if it is from before this boot. */
s64 boot_time_of(struct timespec stamp);

/* NULL unless fd is an ELF file. */
Elf *elf_of(int fd);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)
/* The section of that name, if it has contents in this file. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);

char *identity_from_build_id(const void *bytes, size_t size);
/* NULL unless fd is an ELF file. */
char *identity_of(int fd);
/* The same for what copy_part() would give. The offset is that of a page. */
char *identity_of_part(int fd, u64 offset, size_t size);
/* From a file of bare ELF notes, as sysfs has for the kernel and its modules; or NULL. */
char *identity_of_notes(const char *path);
bool identity_is_build_id(const char *identity);
bool identity_matches(const char *identity, int fd);
/* Returns fd if it matches; else closes it and returns -1. fd may be -1. */
int keep_if_matching(const char *identity, int fd);

#endif
