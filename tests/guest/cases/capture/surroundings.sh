# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
# timeout: 240
#
# What the reader inherits: closed, broken or stalled streams, ignored signals, limits, and a clock
# that jumps. None of them costs the result without a word, or harms the command.

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
load pwrtrace

# is_whole RESULT MILLISECONDS
is_whole() {
	pwrread report "$1" >summary
	expect_no_match summary 'cut short|damaged'
	expect_near "$(metric "$1" duration_ns)" "${2}000000" 30 "the length of $1"
}

# The message about --duration has nowhere to go.
pwrread record -d 0.3 -o closed.pwr -- sleep 9 <&- >&- 2>&-
is_whole closed.pwr 300
run sh -c 'exec pwrread -d 0.1 -o closed.pwr >&-'
expect_status 2
expect_stderr 'cannot write the output'

mkfifo pipe
exec 3<>pipe
exec 4>pipe 3<&-
pwrread record --buffer 64K --max-size 100K -o broken.pwr -- \
	sh -c 'culprit nanosleep 100 10000; : >survived' >/dev/null 2>&4 || fail "status $? with a broken pipe"
exec 4>&-
[ -e survived ] || fail "the reader did not wait for its command"
pwrread report broken.pwr >/dev/null

# ignores SIGNALS [COMMAND...]: the mask of those up to 28 that grep ignores. libc has later ones.
ignores() {
	inherited=$1
	shift
	sh -c "trap '' $inherited; exec $* /bin/grep SigIgn /proc/self/status" | grep -o '.......$'
}

# The command ignores what the reader's caller ignored, and no more.
for signals in WINCH 'PIPE XFSZ TERM'; do
	expect_eq "$(ignores "$signals" pwrread record --)" "$(ignores "$signals")" "ignored signals"
done
# shellcheck disable=SC2016 # The inner shells expand these.
sh -c 'trap "" TERM; exec pwrread record -o term.pwr -- sh -c "kill \$PPID; sleep 1"'
is_whole term.pwr 1000

# Nothing reads the log of watch for a while.
exec 3<>pipe
pwrread watch --dir /out/stalled --before 1 2>pipe &
reader=$! watch_dir=/out/stalled
read -r _ <&3
head -c 65536 /dev/zero >&3
has_saved() {
	[ "$(count_results)" = "$1" ]
}
for count in 1 2; do
	kill -USR1 "$reader"
	wait_until has_saved $count
	sleep 2
done
cat <&3 >stalled.log &
kill -USR1 "$reader"
wait_until grep -qs 'Saved' stalled.log
expect_match stalled.log 'messages dropped while nothing read them: 2$'
stop_reader
exec 3<&-

run sh -c 'ulimit -f 200; exec pwrread record --buffer 64K -o limited.pwr -- sh -c "culprit nanosleep 100 10000; : >outlived"'
expect_status 2
expect_stderr 'File too large'
[ -e outlived ] || fail "the limit on file size ended the command"

for limit in 6 127; do
	expect_error 'ulimit -n' sh -c "ulimit -n $limit; exec pwrread record -d 0.1"
done
# A low soft limit is the command's alone.
expect_eq "$(sh -c 'ulimit -Sn 20; exec pwrread record -- sh -c "ulimit -n"')" 20 "the command's limit"
sh -c 'ulimit -n 128; exec pwrread record -d 0.2 -o few.pwr -- culprit nanosleep 10000 1000 few' >/dev/null
pwrread report few.pwr --view timers --comm few >rows
expect_match rows nanosleep_arm

# shellcheck disable=SC2016
pwrread record -d 1 -o jump.pwr -- sh -c 'date -s "@$(($(date +%s) + 86400))"; exec culprit nanosleep 10000 1000 late' >/dev/null
date -s "@$(($(date +%s) - 86400))" >/dev/null
is_whole jump.pwr 1000
pwrread report jump.pwr --view timers --comm late >rows
expect_match rows nanosleep_arm
