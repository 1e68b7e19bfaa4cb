#!/bin/busybox sh
# shellcheck shell=dash
# SPDX-License-Identifier: GPL-2.0
#
# Process 1 of a guest that boots from a Debian root. systemd takes over, and runs /run/check/run,
# which answers scripts/guest.sh as tests/guest/init does.
set -e
export PATH=/bin

/bin/busybox --install -s /bin
modprobe -a virtio_pci 9pnet_virtio 9p
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,ro,cache=loose root /root
mount -t 9p -o trans=virtio,version=9p2000.L share /root/mnt
# The root stays as it was installed.
for dir in run tmp var; do
	mount -t tmpfs -o mode=755 tmpfs /root/$dir
done

mkdir /root/run/check
cp /assert.sh /scripts/booted /root/run/check
cat >/root/run/check/run <<'END'
#!/bin/sh
cd /run/check
mkdir -p /mnt/booted/out
bash -euo pipefail -c '. ./assert.sh; . ./booted' >/mnt/booted/log 2>&1
echo $? >/mnt/booted/status
echo finished >/mnt/.verdict
systemctl poweroff -ff
END
chmod +x /root/run/check/run
exec switch_root /root /lib/systemd/systemd
