# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# The reader outlasts a mount whose server hangs, and top reads no file twice.
# kernels: x86-6.1
# virtual-time
# host-root
# drivers: fuse
# timeout: 240

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
export TERMINFO_DIRS=/usr/lib/terminfo SHELL=/bin/sh LANG=C.UTF-8 TMUX_TMPDIR="$PWD"
modprobe fuse
load pwrtrace

# serve DIRECTORY: as $server, with a program that runs from it as $client and has that name.
serve() {
	mkdir "$1"
	fileserver "$1" /bin/culprit-fp >"$1.requests" &
	server=$!
	defer "umount -l '$PWD/$1' 2>/dev/null"
	wait_until test -e "$1/program"
	taskset 2 "$1/program" nanosleep 20000 1000000 "$1" &
	client=$!
	wait_until grep -q "^$1" "/proc/$client/comm"
}

# within SECONDS WHAT COMMAND...
# The limits tell a wait or two from a hang. Virtual time jumps while the host serves a file.
within() {
	limit=$1 what=$2 began=$(uptime_s)
	shift 2
	"$@"
	took=$(awk -v began="$began" '{ print $1 - began }' /proc/uptime)
	echo "$what: $took s" >&2
	expect_between "$took" 0 "$limit" "seconds for $what"
}

# armed_by RESULT OWNER REGEX
armed_by() {
	view "$1" timers >timers.json
	# shellcheck disable=SC2016 # jq expands these.
	expect_json timers.json --arg owner "$2" --arg name "$3" \
		'[.rows[] | select(.owner == $owner and .arms > 0).armed_by | test($name)] | length > 0 and all'
}

start_top() {
	TMUX_TMPDIR=$(mktemp -d "$PWD/tmux.XXXXXX")
	tmux -f /dev/null new-session -d -x 140 -y 24 'exec pwrread top --interval 1'
	top=$(tmux display-message -p '#{pane_pid}')
}

shows() {
	tmux capture-pane -p >screen
	cp screen /out/screen.txt
	grep -Eq -- "$1" screen
}

is_gone() {
	! is_capturing "$1"
}

kill_and_wait() {
	kill -TERM "$1"
	wait_until is_gone "$1"
}

taskset 2 culprit nanosleep 20000 1000000 local &
neighbour=$!

# While the server answers, its file has names, and top asks it nothing after the first refreshes.
serve stopped
start_top
sleep 3
wait_until shows 'stopped .*nanosleep_arm'
sleep 3
requests=$(wc -l <stopped.requests)
strace -qq -f -y -e trace=%file,lseek,memfd_create -o /out/top.calls -p "$top" &
sleep 6
kill $!
expect_eq "$(wc -l <stopped.requests)" "$requests" "requests to the server"
# Each refresh makes two files in memory. Only one that meets a new binary, such as strace, may
# call on a path.
awk '/memfd_create/ { if (++made % 2) { if (made > 1) print calls + 0; calls = 0 } }
	!/memfd_create|lseek|stat[a-z]*\([0-9]+</ { calls++ }' /out/top.calls >calls
echo "calls on paths, by refresh: $(xargs <calls)"
expect_match calls '^0$'
expect_match /out/top.calls 'lseek.*</sys/'
expect_no_match /out/top.calls '"/sys/|"[^"]*(culprit|/program|formulas)'
shows 'stopped .*nanosleep_arm'
expect_no_match screen '^irq +virtio'

# A watch writes to the mount, which also is a debug directory, a home and a working directory.
pwrread watch --dir stopped/storms --metrics stopped/m.prom --before 1 --after 1 2>/out/on-it.log &
watcher=$!
wait_until grep -q 'watching;' /out/on-it.log
mount --bind stopped /usr/lib/debug
defer 'umount -l /usr/lib/debug 2>/dev/null'
here=$PWD
cd stopped || exit
kill -STOP "$server"
HOME=$PWD within 8 "a capture from inside it" pwrread -d 1 -o "$here/inside.pwr" >"$here/summary"
cd "$here" || exit
umount -l /usr/lib/debug
armed_by inside.pwr local '^nanosleep_arm$'
kill -USR1 "$watcher"
wait_until grep -q 'Not saved: .*storms does not answer' /out/on-it.log
within 5 "ending the watch that writes there" kill_and_wait "$watcher"
wait "$watcher"
wait_until shows 'stopped .*nanosleep_arm'
within 5 "ending top" kill_and_wait "$top"

within 8 "a capture of 2 s" pwrread -d 2 -o dead.pwr >summary
expect_match summary '/stopped does not answer'
armed_by dead.pwr stopped '^0x'
armed_by dead.pwr local '^nanosleep_arm$'

start_top
sleep 2
wait_until shows 'local .*nanosleep_arm'
wait_until shows 'No names from .*/stopped, which does not answer'
kill_and_wait "$top"

pwrread record -o early.pwr &
reader=$!
sleep 0.5
within 5 "SIGTERM during the wait" stop_reader
kill -KILL "$server" "$client"

# The server hangs during a capture, in the way that no signal ends. Its mount is detached too.
serve mute
start_reader late.pwr
sleep 1
umount -l mute
kill -USR1 "$server"
within 5 "finishing after the server hung" stop_reader
armed_by late.pwr mute '^0x'
expect_match timers.json 'did not answer'

within 5 "starting watch" start_watch dead --metrics dead.prom
on_cpu1 culprit nanosleep 1000 1200 stormy
wait_until has_logged 1 'STORM .*stormy.*Saved'
expect_match /out/dead.log 'detached mount .* does not answer'
within 5 "ending watch" stop_reader
kill -KILL "$server" "$client" "$neighbour"
