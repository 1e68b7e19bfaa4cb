# SPDX-License-Identifier: GPL-2.0

OPTIONAL += libzstd
libzstd_PKG := libzstd
libzstd_GIVES := Perfetto traces, and source lines in modules, that are compressed with zstd
libzstd_DEBIAN := libzstd-dev
