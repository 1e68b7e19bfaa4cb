# SPDX-License-Identifier: GPL-2.0

OPTIONAL += libpfm4
libpfm4_HEADER := perfmon/pfmlib_perf_event.h
libpfm4_LIBS := -lpfm
libpfm4_GIVES := the names that vendors give to PMU events
libpfm4_DEBIAN := libpfm4-dev
