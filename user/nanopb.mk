# SPDX-License-Identifier: GPL-2.0

OPTIONAL += nanopb
nanopb_HEADER := pb_decode.h nanopb/pb_decode.h
nanopb_LIBS := -lprotobuf-nanopb
nanopb_SOURCES := $(filter-out %/recognise.c,$(wildcard user/import/perfetto/*.c)) \
	user/report/export/pprof.c
nanopb_GIVES := importing Perfetto traces, and exporting to pprof
nanopb_DEBIAN := libnanopb-dev
nanopb_HOST_ONLY := yes
