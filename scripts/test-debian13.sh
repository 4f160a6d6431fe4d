#!/usr/bin/env bash
# Runs the tests that the arguments name or, with none, all of them in Debian 13. It needs root or sudo.
# The first run makes a root folder with debootstrap, and later runs use it again. To start afresh, remove that folder.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$(pwd -P)
root=$(realpath -m "${DEBIAN13_ROOT:-/var/cache/convertd/debian13}")
mirror=${DEBIAN_MIRROR:-http://deb.debian.org/debian}
system_path=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

say() { printf 'debian13: %s\n' "$*" >&2; }

# Mounts that are made in the new namespace end with it, however this script ends.
restart_in_private_namespace() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  exec "${as_root[@]}" env DEBIAN13_ROOT="$root" DEBIAN_MIRROR="$mirror" MINIO_BIN="$(command -v "${MINIO_BIN:-minio}")" \
    CI="${CI:-false}" PATH="$system_path" \
    unshare --mount --propagation private bash scripts/test-debian13.sh --in-namespace "$@"
}

make_root() {
  [[ -e $root/.ready ]] && return
  if [[ $(ls -A "$root") && ! -e $root/debootstrap ]]; then
    say "$root is not empty, and is not a finished root. Remove it, or name another folder in DEBIAN13_ROOT."
    exit 1
  fi
  say "Making a Debian 13 root in $root."
  eatmydata debootstrap --variant=minbase --include=eatmydata,ca-certificates trixie "$root" "$mirror" >/dev/null
  # Packages must not start their services.
  printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
  chmod +x "$root/usr/sbin/policy-rc.d"
  touch "$root/.ready"
}

# The kernel refuses user namespaces inside a chroot, and bubblewrap needs one. So this uses pivot_root.
enter_root() {
  local folder
  cp --remove-destination /etc/hosts /etc/resolv.conf "$root/etc/"
  mount --bind "$root" "$root"
  for folder in /proc /sys /dev "$checkout"; do
    mkdir -p "$root$folder"
    mount --rbind "$folder" "$root$folder"
  done
  if [[ $MINIO_BIN ]]; then
    touch "$root/opt/minio"
    mount --bind "$MINIO_BIN" "$root/opt/minio"
    MINIO_BIN=/opt/minio
  fi
  mkdir -p "$root/.old"
  pivot_root "$root" "$root/.old"
  hash -r
  cd "$checkout"
  umount --lazy /.old
}

install_packages() {
  # Set-up needs Node to see that the npm packages are in place.
  if [[ ! -x /usr/bin/node ]]; then
    apt-get -qq update
    DEBIAN_FRONTEND=noninteractive eatmydata apt-get -qq install --yes --no-install-recommends nodejs >/dev/null
  fi
  eatmydata bash scripts/setup.sh test
}

[[ ${1:-} == --in-namespace ]] || restart_in_private_namespace "$@"
shift
mkdir -p "$root"
# Only one run at a time may change the root.
exec 9<"$root"
flock 9
make_root
enter_root
install_packages
exec 9<&-
say "Testing in Debian $(</etc/debian_version)."
exec bash scripts/test.sh "$@"
