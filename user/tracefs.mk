# SPDX-License-Identifier: GPL-2.0

OPTIONAL += libtracefs
libtracefs_PKG := libtracefs
libtracefs_LIBS := -ltraceevent
libtracefs_SOURCES := $(wildcard user/capture/tracefs/*.c)
libtracefs_GIVES := --no-module
libtracefs_DEBIAN := libtracefs-dev
libtracefs_HOST_ONLY := yes
