# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# 100,000 short-lived processes sleep, a third of them after an exec. The memory of the reader and
# the module stays flat, and a new culprit is still named.

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
load pwrtrace

reader_kib() {
	awk '$1 == "RssAnon:" { print $2 }' "/proc/$reader/status"
}

# The most of that since the last call. It rises and falls by half, so samples would miss its peak.
reader_peak_kib() {
	awk '{ kib[$1] = $2 } END { print kib["VmHWM:"] - (kib["VmRSS:"] - kib["RssAnon:"]) }' \
		"/proc/$reader/status"
	echo 5 >"/proc/$reader/clear_refs"
}

module_kib() {
	awk '/\[pwrtrace\]/ { bytes += $2 } END { print bytes / 1024 }' /proc/vmallocinfo
}

slab_kib() {
	awk '$1 == "SUnreclaim:" { print $2 }' /proc/meminfo
}

count_forks() {
	awk '$1 == "processes" { print $2 }' /proc/stat
}

# measure STAGE
measure() {
	echo "$1 $(uptime_s) $(reader_kib) $(module_kib) $(slab_kib) $(find "/proc/$reader/fd" | wc -l)" \
		"$(reader_peak_kib)" |
		tee -a /out/memory >/dev/console
}

# figure STAGE reader|module|slabs|files|peak
figure() {
	awk -v stage="$1" -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
		$1 == stage { print $column[name] }' /out/memory
}

# most FIRST LAST reader|peak: the reader's KiB follow the history that a snapshot needs.
most() {
	for stage in $(seq "$1" 10000 "$2"); do
		figure "$stage" "$3"
	done | sort -n | tail -n 1
}

echo 'stage seconds reader module slabs files peak' >/out/memory
start_watch soak --before 2 --metrics /out/soak.prom
measure start
forks=$(count_forks)
for round in 0 1 2 3 4 5 6 7 8 9; do
	on_cpu1 churn "${round}0000" 10000
	measure $((round + 1))0000
	# What the last seconds' processes had mapped is kept for a snapshot, until three quiet looks.
	case $round in
	1 | 5 | 9) sleep 760 && measure rest-$((round + 1))0000 ;;
	esac
done
forks=$(($(count_forks) - forks))
on_cpu1 culprit timerfd 1000 2000 newcomer
stop_reader

cat /out/memory /out/soak.log
expect_between "$forks" 100000 101000 "processes"
expect_between "$(most 60000 100000 peak)" 1 $(($(most 10000 50000 peak) + 1024)) \
	"the reader's later peak"
expect_between "$(most 10000 100000 reader)" 1 24576 "the reader after a stage"
expect_between "$(figure rest-100000 reader)" 1 $(($(figure rest-20000 reader) + 512)) \
	"the reader's growth at rest since 20,000"
# The heap settles during the first 60,000. After that, a leak of 14 bytes a process shows.
expect_between "$(figure rest-100000 reader)" 1 $(($(figure rest-60000 reader) + 512)) \
	"the reader's growth at rest since 60,000"
expect_between "$(figure rest-100000 reader)" 1 6144 "the reader at rest"
expect_between "$(figure 100000 module)" 1 "$(figure start module)" "the module's KiB"
expect_between "$(figure 100000 slabs)" 1 $(($(figure 40000 slabs) + 2048)) "the slabs' KiB"
expect_eq "$(figure rest-100000 files)" "$(figure rest-20000 files)" "open files"
expect_match /out/soak.log 'timerfd_settime in newcomer.*Armed by timerfd_arm.*Saved'
