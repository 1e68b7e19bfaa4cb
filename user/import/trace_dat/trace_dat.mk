# SPDX-License-Identifier: GPL-2.0

OPTIONAL += libtraceevent
libtraceevent_PKG := libtraceevent >= 1.5
libtraceevent_SOURCES := $(wildcard user/import/trace_dat/*.c)
libtraceevent_GIVES := importing trace.dat files
libtraceevent_DEBIAN := libtraceevent-dev
libtraceevent_HOST_ONLY := yes
