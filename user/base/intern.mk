# SPDX-License-Identifier: GPL-2.0

LIBS += -Wl,--wrap=g_intern_string,--wrap=g_intern_static_string
