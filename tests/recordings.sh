# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Real machines' sysfs, from a folder beside the checkout, and what is known of each machine.

RECORDINGS=${PWRTRACE_RECORDINGS:-$ROOT/../shared/recordings}

# NAME|CPUs|packages|cpufreq driver|idle states, with their latency in us|top-down models
# shellcheck disable=SC2034 # For those who read this file.
MACHINES='meteorlake|14|1|intel_pstate|POLL 0, C1E 1, C6 140, C10 310|meteorlake meteorlake-atom
emeraldrapids|256|2|intel_pstate|POLL 0, C1 1, C1E 2, C6 290|emeraldrapids
clearwaterforest|576|2|intel_pstate||clearwaterforest
genoa|128|2|acpi-cpufreq|POLL 0, C1 1, C2 800|zen4
ivybridge|48|2|intel_cpufreq|POLL 0, C1 1, C1E 10, C3 59, C6 82|'

has_recordings() {
	[ -f "$RECORDINGS/machine_meteorlake.tar.xz" ]
}

# unpack_recording TARBALL FOLDER: without most of the files that pwrread never reads.
unpack_recording() {
	mkdir -p "$2"
	tar -xf "$RECORDINGS/$1.tar.xz" -C "$2" --no-same-owner --exclude={acpi_cppc,cache,'die_*'} \
		--exclude={'cpuinfo_*','scaling_m*','*_cpus',scaling_setspeed,base_frequency,desc}
}
