# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder's tests that are too long for `make test`.

.PHONY: test-soak test-fleet

test-soak: ## the flight recorder's wake-ups when idle, and memory under process churn
	@scripts/deps.sh build guest
	@scripts/guest.sh --virtual-time --timeout 33000 --append 'mitigations=off init_on_alloc=0' \
		tests/soak/idle.sh tests/soak/churn.sh

test-fleet: ## Prometheus and node_exporter, on loopback, read the metrics of two guests
	@scripts/deps.sh build guest test
	@tests/fleet/run.sh
