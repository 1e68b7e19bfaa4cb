# SPDX-License-Identifier: GPL-2.0
#
# Targets that boot guests.

CI_KERNELS := x86-6.1 x86-6.12 arm64-6.1
# The tests of timers, sleep states and sampling.
CORE_CASES := $(wildcard tests/guest/cases/timers/* tests/guest/cases/wakeups/*) \
	hotspots sample-stacks periodic-tick

.PHONY: test-scale guest-test test-all-kernels demo bench

guest-test: user ## guest tests; CASES='name ...', KERNELS='x86-6.1 ...'
	@tests/guest/run.sh '$(or $(KERNELS),$(CI_KERNELS))' $(CASES)

test-all-kernels: deps ## guest tests on older and newer kernels too, and one built with clang
	@scripts/deps.sh kernel clang-kernel
	@$(MAKE) $(PARALLEL) guest-test KERNELS='$(CI_KERNELS) x86-6.1-oldest x86-7.3'
	@$(MAKE) $(PARALLEL) guest-test KERNELS='x86-5.10 x86-6.12-clang' CASES='$(CORE_CASES)'

test-scale: user ## find pollers among 22,000 threads and 522,000 timers, in a guest of 4 GiB
	@tests/guest/run.sh --suite tests/scale '$(or $(KERNELS),x86-6.1)' server

demo: ## boot a guest with a polling service and driver, and print the summary
	@scripts/deps.sh build guest test-python
	@scripts/guest.sh --virtual-time --host-root --timeout 600 tests/guest/demo.sh

bench: ## benchmarks; BENCH=name, TRACERS='name ...', WORKLOADS='name ...'
	@scripts/deps.sh build guest bench
	@$(MAKE) $(PARALLEL) user tools
	@set -e; for bench in $(or $(BENCH:%=tests/bench/%.bench.sh),tests/bench/*.bench.sh); do \
		echo "== $$bench"; $$bench; \
	done
