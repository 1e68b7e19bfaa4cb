# SPDX-License-Identifier: GPL-2.0

OPTIONAL += nanopb
nanopb_HEADER := pb_decode.h
nanopb_LIBS := -lprotobuf-nanopb
nanopb_SOURCES := $(filter-out %/recognise.c,$(wildcard user/import/perfetto/*.c))
nanopb_GIVES := importing Perfetto traces
nanopb_DEBIAN := libnanopb-dev
nanopb_HOST_ONLY := yes
