# SPDX-License-Identifier: GPL-2.0

.PHONY: test-exports

# Node.js from its makers has npm inside, and Debian's npm would conflict with it.
test-exports: user $(BUILD)/tools/invent-app ## read the exports back with outside readers; uses npm
	@scripts/deps.sh exports $$(command -v npm >/dev/null || echo node)
	@PATH=$(abspath $(BUILD)):$(abspath $(BUILD))/tools:$$PATH tests/export/run.sh $(BUILD)/exports
