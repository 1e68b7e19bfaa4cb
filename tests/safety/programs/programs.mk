# SPDX-License-Identifier: GPL-2.0

$(OUT)/sessions: tests/safety/programs/sessions.c $(wildcard include/pwrtrace/*.h)
	$(CC) -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE -Iinclude -o $@ $<
