# SPDX-License-Identifier: GPL-2.0

OPTIONAL += libzstd
libzstd_PKG := libzstd
libzstd_GIVES := traces and modules that are compressed with zstd
libzstd_DEBIAN := libzstd-dev
