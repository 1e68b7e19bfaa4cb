# SPDX-License-Identifier: GPL-2.0
#
# The shipped formula files are built into the reader. `make formulas` derives them anew.

GENERATED += $(BUILD)/gen/shipped_formulas.h
FORMULA_FILES := $(sort $(wildcard user/model/formulas/*/*.ini))

# The folders' times change when a file is removed.
$(BUILD)/gen/shipped_formulas.h: scripts/formulas/embed.sh $(FORMULA_FILES) $(sort $(dir $(FORMULA_FILES)))
	$(call show,GEN)
	$(Q)scripts/formulas/embed.sh $(FORMULA_FILES) >$@

.PHONY: formulas
formulas: ## derive the top-down formula files from Debian's newest linux-source
	@source=$$(scripts/formulas/fetch.sh --fresh) && scripts/formulas/derive.py "$$source"
