# SPDX-License-Identifier: GPL-2.0

OPTIONAL += nanopb
nanopb_HEADER := pb_encode.h
nanopb_LIBS := -lprotobuf-nanopb
nanopb_SOURCES += user/report/export/pprof.c
nanopb_GIVES := exporting to pprof
nanopb_DEBIAN := libnanopb-dev
nanopb_HOST_ONLY := yes
