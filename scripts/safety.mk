# SPDX-License-Identifier: GPL-2.0
#
# The evidence that the module does not hurt its host; see docs/safety.md.

.PHONY: test-model

test-model: ## check the ring's protocol with spin, and that planted bugs are caught
	@scripts/deps.sh build test-model
	@tests/model/run.sh
