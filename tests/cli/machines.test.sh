# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# doctor and the platform view, on real machines' sysfs.

# shellcheck source=tests/recordings.sh
. "$ROOT/tests/recordings.sh"

CPUS=sys/devices/system/cpu

need_recordings() {
	has_recordings || skip "no recordings in $RECORDINGS (set PWRTRACE_RECORDINGS)"
}

# within TREE COMMAND...: runs it with the tree mounted, in a namespace of its own.
within() {
	# shellcheck disable=SC2016 # For the inner shell.
	unshare -rm sh -euc 'mount --bind "$1/sys" /sys
		[ ! -e "$1/proc/cpuinfo" ] || mount --bind "$1/proc/cpuinfo" /proc/cpuinfo
		[ ! -e "$1/var/lib" ] || mount --bind "$1/var/lib" /var/lib
		shift
		exec "$@"' - "$@"
}

# examine TREE: leaves doctor's findings and the platform view in files, as lines with bars.
examine() {
	unshare -rm true 2>/dev/null || skip 'no user namespaces here'
	within "$1" describe-machine >machine.pwr
	view machine.pwr platform | jq -r '(.rows[] | "\(.key)|\(.value)"), .notes[]' >facts
	within "$1" pwrread doctor --format json |
		jq -r '.rows[] | "\(.check)|\(.status)|\(.finding)|\(.fix // "")"' >findings
}

# put FILE TEXT
put() {
	mkdir -p "$(dirname "$1")"
	echo "$2" >"$1"
}

test_each_machine_is_known() {
	need_recordings
	while IFS='|' read -r name cpus packages driver states models; do
		unpack_recording "machine_$name" "$name"
		examine "$name"
		expect_match findings "^cpus\|ok\|$cpus CPUs, [0-9]+ cores, $packages package"
		expect_no_match findings '^cpus\|limited'
		expect_match findings "^cpufreq\|ok\|driver ${driver}[;|]"
		if [ -n "$states" ]; then
			expect_match findings "^cpuidle\|ok\|.*: $states\|"
		else
			expect_match findings '^cpuidle\|limited\|.*no cpuidle in sysfs'
		fi
		expect_eq "$(sed -n 's/^topdown|ok|model \([^ ]*\).*/\1/p' findings | xargs)" "$models" \
			"the top-down models of $name"
		[ -n "$models" ] || expect_match findings '^topdown\|limited\|no model for GenuineIntel-6-3E-4'
		expect_eq "$(metric machine.pwr cpus)" "$cpus" "the CPUs of $name"
		expect_match facts "^packages\|$packages$"
		expect_match facts "^cpufreq_driver\|$driver$"
		expect_eq "$(sed -n 's/^idle_state[0-9]|\(.*\): exit latency \([0-9]*\).*/\1 \2,/p' facts | xargs)" \
			"${states:+$states,}" "the idle states of $name"
		expect_eq "$(sed -n 's/^cpu_topdown.*|//p' facts | xargs)" "${models:-none}"
		if [ "$name" = meteorlake ]; then
			expect_match facts '^core_type cpu_core\|0-3$'
			expect_match facts '^core_type cpu_atom\|4-13$'
			view machine.pwr idle >states.json
			expect_json states.json '[.rows[] | select(.core_type == "cpu_core").cpu] | unique == [0, 1, 2, 3]'
			expect_match findings '12 cores.*164U; cpu_core 0-3; cpu_atom 4-13\|'
		fi
	done <<<"$MACHINES"
}

test_real_sensors_give_their_meters() {
	need_recordings
	unpack_recording sensors_node_exporter tree
	examine tree
	expect_match findings '^meters\|ok\|package-0, package-0/core, BAT0\|'
}

test_a_bad_file_costs_one_figure() {
	need_recordings
	unpack_recording machine_meteorlake tree
	put tree/$CPUS/present '0-99999999999'
	put tree/$CPUS/cpu0/cpuidle/state2/latency -1
	put tree/$CPUS/cpu5/topology/core_id banana
	put tree/$CPUS/cpu3/power/pm_qos_resume_latency_us 4294967301
	put tree/$CPUS/cpu3/cpuidle/state3/disable 7
	rm tree/$CPUS/cpu0/cpuidle/state1/name tree/$CPUS/online tree/$CPUS/cpuidle/current_driver
	examine tree
	expect_match findings '^cpus\|ok\|14 CPUs, 11 cores, 1 package.*cpu_atom 4-13'
	expect_match findings '^cpuidle\|ok\|.*: POLL 0, state1 1, C6 unknown, C10 310; .* on cpu_atom'
	expect_match findings '^blockers\|(ok|unknown)'
	for file in present online cpu5/topology/core_id cpu0/cpuidle/state{1/name,2/latency} \
		cpu3/{power/pm_qos_resume_latency_us,cpuidle/state3/disable}; do
		expect_match findings "^cpus\|limited\|/$CPUS/$file cannot be read or makes no sense"
		expect_match facts "^/$CPUS/$file cannot be read or makes no sense"
	done
}

test_a_slow_clock_is_named() {
	local clocks=tree/sys/devices/system/clocksource/clocksource0

	put $clocks/current_clocksource hpet
	put $clocks/available_clocksource 'hpet acpi_pm '
	examine tree
	expect_match findings '^clocksource\|limited\|.*hpet.*TSC unstable'
	put $clocks/available_clocksource 'tsc hpet acpi_pm '
	examine tree
	expect_match findings '^clocksource\|limited\|.*\|echo tsc > '
	put $clocks/current_clocksource tsc
	examine tree
	expect_match findings '^clocksource\|ok\|tsc\|'
}

test_the_key_to_enrol_is_the_one_that_dkms_made() {
	put tree/sys/kernel/security/lockdown 'none [integrity] confidentiality'
	put tree/var/lib/shim-signed/mok/MOK.der key
	examine tree
	expect_match findings '^lockdown\|limited\|.*mokutil --import /var/lib/shim-signed/mok/MOK.der'
	expect_no_match findings /var/lib/dkms
	rm -r tree/var/lib/shim-signed
	put tree/var/lib/dkms/mok.pub key
	examine tree
	expect_match findings '^lockdown\|limited\|.*mokutil --import /var/lib/dkms/mok.pub'
	expect_no_match findings shim-signed
}
