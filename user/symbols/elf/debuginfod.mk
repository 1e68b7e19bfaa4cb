# SPDX-License-Identifier: GPL-2.0

OPTIONAL += libdebuginfod
libdebuginfod_HEADER := elfutils/debuginfod.h
libdebuginfod_LIBS := -ldl
libdebuginfod_SOURCES := user/symbols/elf/debuginfod_client.c
libdebuginfod_GIVES := downloading debug files
libdebuginfod_DEBIAN := libdebuginfod-dev
libdebuginfod_HOST_ONLY := yes
