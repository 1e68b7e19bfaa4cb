# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# `pwrread top` in a real terminal: at 80 columns, through its keys, and through a resize. Also the
# progress line of a capture. The flight recorder runs beside top.
# kernels: x86-6.1
# virtual-time
# host-root
# timeout: 240

export TERMINFO_DIRS=/usr/lib/terminfo SHELL=/bin/sh LANG=C.UTF-8 TMUX_TMPDIR="$PWD"
mkdir -p /dev/pts
mount -t devpts devpts /dev/pts && defer 'umount -l /dev/pts'

# await NAME REGEX: keeps the screen as NAME.txt. Asking is slow here, and keeps a CPU awake.
await() {
	for _ in $(seq 12); do
		tmux capture-pane -p >screen
		cp screen "/out/$1.txt"
		! grep -Eq -- "$2" screen || return 0
		sleep 1
	done
	fail "$1: no '$2' in: $(cat screen)"
}

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
load pwrtrace
start_watch watched --storm-rate 100 --before 1 --after 1
expect_error 'needs a terminal' pwrread top
tmux -f /dev/null new-session -d -x 80 -y 24 'pwrread top --interval 1 --storm-rate 100; echo "ended with $?"; sleep 60'
await started '^pwrread top: 1\.[0-9]+ s, .*wake-ups/s'

taskset 2 culprit nanosleep 1000 1000000 "$(printf 'storm\033[2J')" &
await culprits "culprit nan.* $! +clock_nano"
tmux send-keys 1
await wakeups '^user-timer +clock_nanosleep +(- +)?storm\\x1b\[2J +nanosleep_arm +[0-9]{3}( |$)'
await verdict '^STORM +culprit nanosleep .*\(pid [0-9]+\)'

tmux send-keys 2
await timers 'expiries +wakeups'
expect_no_match screen armed_at
tmux send-keys Enter
await stack '^  nanosleep_arm \[culprit\]'
tmux send-keys Enter
await closed 'expiries +wakeups'

tmux resize-window -x 170 -y 30
await wide 'armed_at .* tick_wakeups'
await redrawn 'q quit'
expect_eq "$(wc -l <screen)" 30 "lines"
tail -n 1 screen | grep -q 'q quit' || fail "the keys are not on the last line"

load testidle
hold limit 5 >/dev/null &
await blocked '^BLOCKED  No CPU may go below C1: hold limit 5 '

tmux send-keys Space Right Right Right
await sorted 'kind\*'
sed -n '5,29p' screen | cut -d' ' -f1 | grep . >kinds
sort -c kinds || fail "not sorted by kind"

tmux resize-window -x 40 -y 8
await narrow '^pwrread top: PAUSED'
tmux send-keys q
await ended '^ended with 0'
stop_reader
expect_match /out/watched.log 'STORM .*nanosleep_arm.* Saved'

# A capture shows its progress, and erases it at the end.
tmux new-window 'trap : INT; pwrread record -d 600; echo "ended with $?"; sleep 60'
await capturing '^pwrread: capturing, [0-9]+ s of 600 s: [0-9.]+ [KM]iB, no records lost$'
tmux send-keys C-c
await finished 'ended with 0'
expect_no_match screen 'records lost|finishing'

# So does finishing, which strace makes long by delaying its last write. A pipe gets neither.
slowed='strace -qq -o /dev/null -e trace=fdatasync -e inject=fdatasync:delay_exit=5s pwrread record -d 2.5'
tmux new-window "$slowed -o piped.pwr 2>&1 | cat >piped & $slowed; wait; echo ended; sleep 60"
await finishing '^pwrread: finishing, [2-9] s'
await erased '^ended'
expect_no_match screen finishing
expect_eq "$(cat piped)" '' "what a pipe got"

# A script's background job ignores SIGINT: Ctrl-C is not for it, but the script's kill is.
tmux new-window 'trap "" INT; echo $$ >pid; exec pwrread record'
await background 'capturing into'
tmux send-keys C-c
sleep 1
is_capturing "$(cat pid)" || fail "Ctrl-C ended a capture that was started to ignore it"
kill -INT "$(cat pid)"
wait_until eval "! is_capturing $(cat pid)"

# A stopped terminal holds top up, and a signal still ends it.
tmux new-window 'echo $$ >pid; exec pwrread top --interval 1'
await unstopped '^pwrread top: '
tmux send-keys C-s
sleep 3
kill -TERM "$(cat pid)"
wait_until eval "! is_capturing $(cat pid)"

# Where SIGHUP is ignored, the signal does not end it, but the loss of its terminal does.
tmux new-window 'trap "" HUP; echo $$ >pid; exec pwrread top --interval 1'
await again '^pwrread top: '
kill -HUP "$(cat pid)"
sleep 1
is_capturing "$(cat pid)" || fail "an ignored SIGHUP ended top"
tmux kill-window
wait_until eval "! is_capturing $(cat pid)"
