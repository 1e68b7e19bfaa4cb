# SPDX-License-Identifier: GPL-2.0
#
# Programs for the profiler. They have no frame pointers, except where a function asks for one.

HERE := tests/guest/programs
COMPILE = $(CC) -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE -fomit-frame-pointer \
	-fno-optimize-sibling-calls -o $@ $<

.PHONY: programs
programs: $(addprefix $(OUT)/,split split-rebuilt libsplit.so routes)

$(OUT)/split: $(HERE)/split.c $(HERE)/split.h
	$(COMPILE)

$(OUT)/split-rebuilt: $(HERE)/split.c $(HERE)/split.h
	$(COMPILE) -Dsixty=other

$(OUT)/libsplit.so: $(HERE)/split_library.c $(HERE)/split.h
	$(COMPILE) -shared -fpic

$(OUT)/routes: $(HERE)/routes.c
	$(COMPILE) -pthread
