#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The traces that the command-line tests hold, and some of them in each wrapping.
set -euo pipefail

awk -v dir="$1" '
	/^\t+END$/ { out = "" }
	out { sub(/^\t+/, ""); print >out }
	/<<-.END.$/ { out = dir "/trace" ++count }' tests/cli/import*.test.sh
cd "$1"
gzip -n <trace1 >gzipped
sed 's/$/\r/' trace1 | iconv -t UTF-16 >utf16
# shellcheck disable=SC1003 # The line does end in a backslash.
sed 's/$/\\n\\/; 1i <html>\n<script>var linuxPerfData = "\\' trace1 >old-page
sed '1i <html>\n<script class="trace-data" type="application/text">
	$a </script>' trace1 >page
printf '{"systemTraceEvents": "%s\\u00e9"}' "$(sed 's/"/\\"/g; s/$/\\n/' trace1 | tr -d '\n')" >json
printf '%s\n' 'a-1 [000] 1.0: cpu_frequency: state=1000 cpu_id=1' 'CPU:0 [LOST 3 EVENTS]' \
	'a-1 [000] 2.0: suspend_resume: syscore_suspend[0] begin' \
	'a-1 [000] 3.0: suspend_resume: syscore_resume[0] end' \
	'a-1 [000] 4.0: task_newtask: pid=2 comm=a clone_flags=0' \
	'a-1 [000] 5.0: tick_stop: success=0 dependency=SCHED' >other-events
time=0
for marker in 'B|1|activityPause' 'E|1' 'B|1|Choreographer#doFrame 7' E 'C|1|level|2.5' \
	'S|1|load|3' 'F|1|load|3' 'G|1|track|load|3' 'H|1|track|3' 'N|1|track|now' text; do
	echo "a-1 [000] $((++time)).0: tracing_mark_write: $marker"
done >markers
