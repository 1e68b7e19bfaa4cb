# SPDX-License-Identifier: GPL-2.0

OPTIONAL += libtracecmd
libtracecmd_PKG := libtracecmd >= 1.3
libtracecmd_SOURCES := $(wildcard user/import/trace_dat/*.c)
libtracecmd_GIVES := importing trace.dat files
libtracecmd_DEBIAN := libtracecmd-dev
libtracecmd_HOST_ONLY := yes
