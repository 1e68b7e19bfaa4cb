#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh [lintian|deb|make...]
# Checks the packages of `make deb`, and `make install` from a clone of HEAD. Each is installed in
# an overlay on a new Debian 12 root, booted from there with its source gone, and removed.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/assert.sh
. "$ROOT/tests/assert.sh"

[ "$EUID" -eq 0 ] ||
	exec sudo env BUILD="$BUILD" PWRTRACE_CACHE="${PWRTRACE_CACHE:-/var/cache/pwrtrace}" "$0" "$@"
# The namespace keeps the mount from outliving an interrupted run.
[ -n "${UNSHARED:-}" ] || UNSHARED=1 exec unshare --mount "$0" "$@"

# inside SHELL-TEXT: without /sys, nothing there can find a reason to load a module on the host.
inside() {
	env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
		unshare --pid --fork --root "$root" --mount-proc sh -euc "$1" </dev/null
}

new_root() {
	local base

	base=$("$ROOT/tests/install/root.sh")
	mkdir "$root" "$root.upper" "$root.work"
	mount -t overlay -o "lowerdir=$base,upperdir=$root.upper,workdir=$root.work" overlay "$root"
	release=$(basename "$root"/lib/modules/*)
	inside 'apt-get -qq update'
}

# Without the records of apt and dpkg, the signing key that DKMS makes for all its modules, and the
# folders that programs share.
list_files() {
	(cd "$root" && find . -regextype posix-extended \
		-regex '\./(srv|var/(cache|log|lib/(apt|dpkg|dkms/mok\..*)))' -prune -o \
		\( ! -type d -o -path '*pwr*' \) -print | sort)
}

expect_nothing_left() {
	list_files | diff "$scratch/before" - || fail "removal left these behind, or took them"
	expect_no_match "$root/lib/modules/$release/modules.dep" pwrtrace
}

# boot PREFIX
boot() {
	local first=$scratch/initramfs userland

	userland=$("$ROOT/scripts/sysroot.sh" x86_64 initramfs)
	rm -rf "$first"
	mkdir -p "$first"/{bin,dev,root}
	cp "$userland/bin/busybox" "$first/bin"
	cp "$ROOT/tests/install/init.sh" "$first/init"
	cp "$ROOT/tests/assert.sh" "$first"
	(cd "$root" && modprobe -d . -S "$release" -aD virtio_pci 9pnet_virtio 9p |
		sed -n 's|^insmod .*/\(lib/modules/[^ ]*\).*|\1|p' |
		sort -u | xargs cp --parents -t "$first" "lib/modules/$release/modules.dep")
	"$ROOT/scripts/guest.sh" --root "$first" --timeout 900 \
		--append "systemd.run=/run/check/run systemd.setenv=PREFIX=$1" \
		--qemu "-kernel $root/boot/vmlinuz-$release" \
		--qemu "-virtfs local,security_model=none,multidevs=remap,mount_tag=root,path=$root,readonly=on" \
		"$ROOT/tests/install/booted.sh"
}

check_lintian() {
	lintian --allow-root --fail-on error "$BUILD"/deb/*.deb
}

check_deb() {
	new_root
	list_files >"$scratch/before"
	cp "$BUILD"/deb/*.deb "$root/srv"
	inside 'apt-get -qq install --no-install-recommends /srv/*.deb && rm /srv/*.deb'
	inside 'dkms status' | grep "^pwrtrace/.*$release.*: installed"
	boot /usr
	# As if the service had been enabled, and had saved a result.
	inside 'systemctl enable pwrtrace && mkdir /var/lib/pwrtrace && touch /var/lib/pwrtrace/a.pwr'
	inside 'apt-get -qq purge --autoremove pwrtrace pwrtrace-dkms'
	expect_nothing_left
}

check_make() {
	local clone='git clone -q file:///srv/pwrtrace.git /srv/checkout && cd /srv/checkout'

	new_root
	git -c safe.directory='*' clone -q --bare "file://$ROOT" "$root/srv/pwrtrace.git"
	inside "$clone && scripts/deps.sh build && rm -r /srv/checkout"
	list_files >"$scratch/before"
	inside "$clone && make -s install KDIR=/lib/modules/$release/build CFLAGS=-O0"
	rm -r "$root/srv/checkout"
	boot /usr/local
	inside "$clone && make -s uninstall"
	expect_nothing_left
}

[ $# -gt 0 ] || set -- lintian deb make
make_scratch
trap 'umount -q "$scratch"/*.root || true; rm -rf "$scratch"' EXIT
for step; do
	[[ $step =~ ^(lintian|deb|make)$ ]] || die "$(usage)"
	root=$scratch/$step.root
	"check_$step"
	echo "ok - $step"
done
