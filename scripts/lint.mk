# SPDX-License-Identifier: GPL-2.0

C_FILES = $(shell find include kmod user tests scripts -name '*.[ch]' ! -name '*.mod.c')

.PHONY: format
format: ## reformat all C code, or FILES='...'
	$(Q)clang-format -i $(or $(FILES),$(C_FILES))
