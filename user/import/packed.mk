# SPDX-License-Identifier: GPL-2.0

OPTIONAL += libarchive
libarchive_HEADER := archive.h
# The dynamic reader loads it on first use. The static one needs none of its XML or ACL code.
libarchive_LIBS := $(if $(STATIC),-larchive -lnettle -llzma -lzstd -llz4 -lbz2 -lz,-ldl)
libarchive_SOURCES := user/import/packed.c user/import/members.c
libarchive_GIVES := importing from zip, tar, xz, zstd, bzip2 and lz4 files
libarchive_DEBIAN := libarchive-dev
