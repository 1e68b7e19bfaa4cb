# SPDX-License-Identifier: GPL-2.0

OPTIONAL += ncurses
ncurses_PKG := ncursesw
ncurses_SOURCES := user/cli/top.c user/top/loop.c user/top/screen.c
ncurses_GIVES := pwrread top
ncurses_DEBIAN := libncurses-dev
# It needs the target's terminal database.
ncurses_HOST_ONLY := yes
