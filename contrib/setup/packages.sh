#!/bin/sh
# Installs the Debian packages that the build needs, and those named as arguments. Needs root or sudo if any is missing.
# GCC and CMake are yours to install: docs/install.md has the versions, which are later than Debian 12's.
set -eu

missing=
for package in libc6-dev make liblua5.4-dev lua-lpeg-dev libyaml-dev libjansson-dev libaprutil1-dev \
  libzstd-dev zlib1g-dev libxxhash-dev libcmocka-dev "$@"; do
  dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing$missing"
as_root apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing
