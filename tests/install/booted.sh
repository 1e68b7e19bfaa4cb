# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs under systemd, in a guest booted from a root where pwrtrace is installed in $PREFIX.

# within_a_minute COMMAND...
within_a_minute() {
	local deadline=$((SECONDS + 60))

	until "$@"; do
		[ "$SECONDS" -lt "$deadline" ] || fail "never true: $*; $(journalctl -u pwrtrace)"
		sleep 1
	done
}

has_snapshot() {
	compgen -G '/var/lib/pwrtrace/*.pwr' >/dev/null
}

is_watching() {
	pwrread doctor >findings && grep -q 'watch' findings
}

expect_eq "$(command -v pwrread)" "$PREFIX/bin/pwrread" 'the reader'
run pwrread doctor
expect_stdout 'not loaded, though installed'

modprobe pwrtrace
pwrread | tee summary
expect_match summary 'wake-ups/s'
pwrread report --format html -o page.html
expect_match page.html '<script'

# An unknown model is answered with those that the reader finds.
printf '%s\n' '1000,,cycles,1000,100.00,,' '500,,instructions,1000,100.00,,' >counts
run pwrread import counts --cpu-model nonesuch -o counts.pwr
expect_status 2
cat stderr
expect_stderr skylake

rmmod pwrtrace
expect_eq "$(systemctl is-enabled pwrtrace)" disabled 'the service'
systemctl start pwrtrace
within_a_minute is_watching
systemctl kill --kill-whom=main --signal=USR1 pwrtrace
within_a_minute has_snapshot
systemctl stop pwrtrace
journalctl -u pwrtrace -o cat
expect_eq "$(systemctl show -P Result pwrtrace)" success 'the end of the service'
pwrread report /var/lib/pwrtrace/*.pwr >summary
expect_match summary 'wake-ups/s'
