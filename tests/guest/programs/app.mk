# SPDX-License-Identifier: GPL-2.0
#
# An application that writes markers.

$(OUT)/app: tests/guest/programs/app.c
	$(CC) -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE -pthread -o $@ $<
