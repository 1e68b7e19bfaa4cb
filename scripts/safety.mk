# SPDX-License-Identifier: GPL-2.0
#
# The evidence that the module does not hurt its host; see docs/internals/safety.md.

.PHONY: test-model test-safety

test-safety: ## abuse the module under KASAN, lockdep, kmemleak and PREEMPT_RT; CASES=, KERNELS=
	@scripts/deps.sh build guest test kernel
	@$(MAKE) $(PARALLEL) user $(BUILD)/tools/audit $(BUILD)/tools/instance-times
	@tests/safety/run.sh '$(or $(KERNELS),x86-6.12-debug x86-6.12-rt)' $(CASES)

test-model: ## check the ring's protocol with spin, and that planted bugs are caught
	@scripts/deps.sh build test-model
	@tests/model/run.sh
