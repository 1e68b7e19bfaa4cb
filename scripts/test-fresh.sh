#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: test-fresh.sh SUITE root|user COMMAND...
# Copies the checkout into a new, minimal root of a Debian suite that has only make (and sudo, for
# the user), runs each command there, and checks that /boot is untouched.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

[[ $# -ge 3 && $2 =~ ^(root|user)$ ]] || die "$(usage)"
suite=$1
account=$2
shift 2
make_scratch

git -C "$ROOT" ls-files -z --cached --others --exclude-standard |
	tar -C "$ROOT" --null -T - --ignore-failed-read -cf "$scratch/source.tar"
sources "$suite" >"$scratch/sources.list"
# The root uses this machine's mirror, and so follows its rule on the age of a mirror's lists.
apt-config dump Acquire::Check-Valid-Until >"$scratch/apt.conf"

cat >"$scratch/inside.sh" <<END
set -eu
echo "127.0.0.1 localhost $HOSTNAME" >/etc/hosts
if [ $account = user ]; then
	useradd -m user
	echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
fi
chown -R $account: /srv/pwrtrace
for command in ${*@Q}; do
	su - $account -c "cd /srv/pwrtrace && \$command"
done
if ls -A /boot | grep .; then
	echo 'These appeared in /boot.'
	exit 1
fi
END

# Behind a proxy with its own authority, npm needs the certificates that this machine was given.
certificates=/usr/local/share/ca-certificates
extra='make'
[ "$account" = root ] || extra+=,sudo
# With /dev/null as its target, mmdebstrap mounts /proc, /sys and /dev for the hooks, and then
# removes the root. The namespace keeps those mounts from outliving an interrupted run.
# shellcheck disable=SC2016 # mmdebstrap passes the root as $1.
as_root unshare --mount mmdebstrap --mode=root --variant=minbase --include="$extra" \
	--aptopt="$scratch/apt.conf" --dpkgopt=force-unsafe-io \
	--customize-hook='mkdir "$1/srv/pwrtrace"' \
	--customize-hook="tar-in $scratch/source.tar /srv/pwrtrace" \
	--customize-hook="upload $scratch/inside.sh /srv/inside.sh" \
	--customize-hook="[ ! -d $certificates ] || cp -a $certificates \"\$1\"/usr/local/share/" \
	--customize-hook='rm -r "$1"/var/lib/apt/lists/*' \
	--customize-hook='env -i PATH=/usr/sbin:/usr/bin:/bin chroot "$1" sh /srv/inside.sh' \
	"$suite" /dev/null "$scratch/sources.list"
echo "Passed in a fresh Debian $suite, as $account: ${*@Q}"
