# SPDX-License-Identifier: GPL-2.0
#
# Short-lived processes. nap has a fixed address, so that the emulator translates it only once.

COMPILE = $(CC) -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -o $@ $<

.PHONY: programs
programs: $(OUT)/churn $(OUT)/nap

$(OUT)/churn: tests/guest/programs/churn.c
	$(COMPILE)

$(OUT)/nap: tests/guest/programs/nap.c
	$(COMPILE) -static -no-pie -nostartfiles -e nap
