#!/bin/sh
# Usage: enter.sh ROOT UID:GID KUBECONFIG [NAME=VALUE]... PROGRAM [ARGUMENT]...
#
# Runs a program of an unpacked image as a container runtime would: as process 1, under a read-only root with
# empty volumes. All mounts are in a mount namespace of its own. Anyone but root also needs a user namespace.
set -eu
if [ -z "${ENTERED:-}" ]; then
	if [ "$(id -u)" = 0 ]; then
		ENTERED=root exec unshare --mount --pid --fork --kill-child "$0" "$@"
	fi
	ENTERED=mapped exec unshare --map-root-user --mount --pid --fork --kill-child "$0" "$@"
fi

root=$1 user=$2 kubeconfig=$3
shift 3
mkdir -p "$root/proc" "$root/dev" "$root/run"
mount --bind "$root" "$root"
mount -t proc proc "$root/proc"
for volume in dev run tmp var/lib/moor; do
	mount -t tmpfs tmpfs "$root/$volume"
done
for device in null urandom; do
	touch "$root/dev/$device"
	mount --bind "/dev/$device" "$root/dev/$device"
done
install -m 444 "$kubeconfig" "$root/run/kubeconfig"
chmod 555 "$root/dev" "$root/run"
mount -o remount,bind,ro "$root"

variables=
while [ "${1#*=}" != "$1" ]; do
	variables="$variables $1"
	shift
done
PATH=$PATH:/usr/sbin
if [ "$ENTERED" = root ]; then
	set -- "$(command -v chroot)" --userspec="$user" --groups= "$root" "$@"
else
	set -- "$(command -v unshare)" --map-user="${user%:*}" --map-group="${user#*:}" --root="$root" "$@"
fi
exec setpriv --no-new-privs env -i $variables "$@"
