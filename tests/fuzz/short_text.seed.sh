#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A digit chooses the parser, in the order of short_text.c.
set -euo pipefail

count=0
while read -r text; do
	count=$((count + 1))
	printf '%b' "$text" >"$1/$count"
done < <(
	sed -n 's/^\t\t\(.*\[[0-9]\{3\}\] \)/0\1/p' tests/cli/import*.test.sh
	cat <<-'END'
		1B|5|Choreographer#doFrame 12|a=b|category
		1G|5|track|name|7
		1C|5|name|1.5|category
		21000 20 first\n1010 20 LazyCompile:*second a.js:1\n
		3ffff1000 T _stext\nffff2000 t poll\t[foo]\nffff3000 d data\t[foo]\nffff4000 T _etext\n
		4cpu/event=0x3c,edge,period=100,name=a/u,cycles:k
		4imc/reads/,r3c/freq=9/
		5cpu_core/umask=1,event=0x3c,inv/k:P
		5skl::inst_retired:any
		5r1p2
		6wakeups_per_second >= +10.5%
		6new-storm
		72.5 ms
		764KiB
		70-3,8
		8_ZN3foo3barEv.cold
		8poll@@GLIBC_2.2.5 \xe4\xb8\xad\x1b[0m'
		9 1.000000001 S0-C1 2  1,234.50 msec task-clock [cpu] /a # 0.9 CPUs ( +- 1.0% ) (50.00%)
		9summary;CPU3;<not counted>;;cpu/event=1,edge/u;1.04%;1121246;49,98;;
		9{"cpu" : "0", "counter-value" : "46,000000", "event" : "cycles", "pcnt-running" : 49.98}
		9 1,0212 +- 0,0133 seconds time elapsed
	END
)
