# SPDX-License-Identifier: GPL-2.0

.PHONY: test-exports

test-exports: user $(BUILD)/tools/invent-app ## read the exports back with outside readers; uses npm
	@scripts/deps.sh exports
	@PATH=$(abspath $(BUILD)):$(abspath $(BUILD))/tools:$$PATH tests/export/run.sh $(BUILD)/exports
