#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: test-fresh.sh root|user TARGET...
# Copies the checkout into a new, minimal Debian 12 root that has only make (and sudo, for the
# user), makes each target there, and checks that /boot is untouched.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

[[ $# -ge 2 && $1 =~ ^(root|user)$ ]] || die "$(usage)"
account=$1
shift
make_scratch

git -C "$ROOT" ls-files -z --cached --others --exclude-standard |
	tar -C "$ROOT" --null -T - --ignore-failed-read -cf "$scratch/source.tar"
sources bookworm >"$scratch/sources.list"

cat >"$scratch/inside.sh" <<END
set -eu
echo "127.0.0.1 localhost $HOSTNAME" >/etc/hosts
if [ $account = user ]; then
	useradd -m user
	echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
fi
chown -R $account: /srv/pwrtrace
for target in $*; do
	su - $account -c "cd /srv/pwrtrace && make \$target"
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
	--customize-hook='mkdir "$1/srv/pwrtrace"' \
	--customize-hook="tar-in $scratch/source.tar /srv/pwrtrace" \
	--customize-hook="upload $scratch/inside.sh /srv/inside.sh" \
	--customize-hook="[ ! -d $certificates ] || cp -a $certificates \"\$1\"/usr/local/share/" \
	--customize-hook='rm -r "$1"/var/lib/apt/lists/*' \
	--customize-hook='env -i PATH=/usr/sbin:/usr/bin chroot "$1" sh /srv/inside.sh' \
	bookworm /dev/null "$scratch/sources.list"
echo "Passed in a fresh Debian 12, as $account: $*"
