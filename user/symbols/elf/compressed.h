/* SPDX-License-Identifier: GPL-2.0 */
/* Modules and kernels as distributions install them: compressed with xz, zstd or gzip. */
#ifndef PWR_SYMBOLS_ELF_COMPRESSED_H
#define PWR_SYMBOLS_ELF_COMPRESSED_H

#include "base/base.h"

bool is_compressed_kernel_file(const char *path);
/* Takes fd, and gives its contents as a file in memory, or -1. */
int open_decompressed(int fd);

#endif
