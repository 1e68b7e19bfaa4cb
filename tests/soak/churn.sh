# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# 100,000 processes, each with a name of its own, sleep once. The memory of the reader and the
# module stays flat, and a new culprit is still named.

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
load pwrtrace

reader_kib() {
	awk '$1 == "RssAnon:" { print $2 }' "/proc/$reader/status"
}

module_kib() {
	awk '/\[pwrtrace\]/ { bytes += $2 } END { print bytes / 1024 }' /proc/vmallocinfo
}

slab_kib() {
	awk '$1 == "SUnreclaim:" { print $2 }' /proc/meminfo
}

start_watch soak --before 2 --metrics /out/soak.prom
for round in 1 2 3 4 5 6 7 8 9 10; do
	on_cpu1 culprit forks 100 10000 "r$round" >/dev/null
	echo "$round $(reader_kib) $(module_kib) $(slab_kib) $(find "/proc/$reader/fd" | wc -l)"
done | tee /out/memory >/dev/console
on_cpu1 culprit timerfd 1000 2000 newcomer
stop_reader

echo "round, then KiB of the reader, the module and all slabs, and open files"
cat /out/memory /out/soak.log
read -r _ early_reader early_module early_slab early_files <<END
$(sed -n 4p /out/memory)
END
read -r _ late_reader late_module late_slab late_files <<END
$(sed -n 10p /out/memory)
END
expect_between "$late_reader" 1 $((early_reader + 1024)) "the reader's memory"
expect_between "$late_module" 1 "$early_module" "the module's memory"
expect_between "$late_slab" 1 $((early_slab + 2048)) "the kernel's slabs"
expect_eq "$late_files" "$early_files" "open files"
expect_match /out/soak.log 'timerfd_settime in newcomer.*Armed by timerfd_arm.*Saved'
