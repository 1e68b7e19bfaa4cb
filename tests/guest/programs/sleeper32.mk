# SPDX-License-Identifier: GPL-2.0

.PHONY: programs
programs: $(if $(filter x86_64,$(ARCH)),$(OUT)/sleeper32)

$(OUT)/sleeper32: tests/guest/programs/sleeper32.S
	$(CC) -m32 -nostdlib -static -o $@ $<
