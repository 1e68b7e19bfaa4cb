#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Has Debian's Prometheus and node_exporter, on loopback, scrape the metrics of two guests, and asks
# for the worst host and the common culprit. They are unpacked, since installing starts services.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"
# shellcheck source=tests/assert.sh
. "$ROOT/tests/assert.sh"

RULES=$ROOT/scripts/prometheus/pwrtrace-rules.yml
HOSTS=(x86-6.1 x86-6.12)

unpack_prometheus() {
	use_archive bookworm amd64
	unpack "$1" prometheus prometheus-node-exporter
}

# within_a_minute COMMAND...
within_a_minute() {
	for _ in $(seq 120); do
		! "$@" || return 0
		sleep 0.5
	done
	fail "still not true after a minute: $*"
}

# serve LOG COMMAND...: starts it on a port that the kernel chooses, and sets $address.
serve() {
	"${@:2}" --web.listen-address=127.0.0.1:0 2>"$1" &
	servers+=($!)
	within_a_minute grep -q 'msg="Listening on" address=' "$1"
	address=$(sed -n 's/.*msg="Listening on" address=//p' "$1")
}

# answers QUERY JQ-FILTER EXPECTED
answers() {
	answer=$(no_proxy=127.0.0.1 promtool query instant -o json "http://$address" "$1" | jq -r "$2") &&
		[ "$answer" = "$3" ]
}

ask() {
	within_a_minute answers "$@"
	echo "$1: $answer"
}

make_scratch
servers=()
trap 'kill "${servers[@]}" 2>/dev/null; wait; rm -rf "$scratch"' EXIT
cached "$CACHE/prometheus" unpack_prometheus
PATH=$CACHE/prometheus/usr/bin:$PATH
cd "$scratch"

promtool check rules "$RULES"
promtool test rules "$ROOT/tests/fleet/rules.test.yml"
cat >prometheus.yml <<END
global: { scrape_interval: 1s, evaluation_interval: 1s }
rule_files: ["$RULES"]
scrape_configs:
  - job_name: node
    static_configs:
END
for host in "${HOSTS[@]}"; do
	"$ROOT/scripts/guest.sh" --kernel "$host" --virtual-time --out "$scratch/$host" \
		"$ROOT/tests/fleet/hosts.sh"
	promtool check metrics <"$host/pwrtrace.prom"
	serve "$host.log" prometheus-node-exporter --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory="$host"
	echo "      - { targets: ['$address'], labels: { instance: $host } }" >>prometheus.yml
done
serve prometheus.log prometheus --config.file=prometheus.yml --storage.tsdb.path=data

ask 'count(node_textfile_scrape_error == 0)' '.[0].value[1]' 2
ask 'topk(1, culprit:pwrtrace_storm_hosts:count1d)' \
	'.[0] | "\(.metric.object) \(.metric.armed_by) \(.value[1])"' 'periodic_fire periodic_arm 2'
ask 'topk(1, sum by (instance) (pwrtrace_timer_expiries_per_second))' '.[0].metric.instance' x86-6.12
ask 'ALERTS{alertname="TimerStorm", armed_by="timerfd_arm"}' '.[0].metric.owner' 'a"b\c\x0a\xff'
