#!/usr/bin/env bash
# Builds a Docker image from this machine's python3 and its redis package, for examples/container when no registry is reachable.
# Usage: scripts/build-python-image.sh [IMAGE]
set -euo pipefail

image=${1:-sinkcheck-python:local}
ask() { python3 -c "import os, redis, sys, sysconfig; print($1)"; }
program=$(ask 'os.path.realpath(sys.executable)')
library=$(ask 'sysconfig.get_path("stdlib")')
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"

install -D "$program" "$root$program"
mkdir -p "$root/opt/bin" "$root/opt/packages" "$root$library"
ln -s "$program" "$root/opt/bin/python3"
tar -C "$library" --exclude test --exclude site-packages --exclude 'config-*' --exclude '*.opt-?.pyc' -c . | tar -C "$root$library" -x
cp -r "$(ask 'os.path.dirname(redis.__file__)')" "$root/opt/packages"
ldd "$program" "$library"/lib-dynload/*.so | awk '$2 == "=>" && $3 ~ /^\// { print $3 } $1 ~ /^\/.*[^:]$/ { print $1 }' | sort -u |
  while read -r file; do install -D "$file" "$root$file"; done

tar -C "$root" -c . | docker import --change 'ENV PATH=/opt/bin PYTHONPATH=/opt/packages' - "$image" >/dev/null
echo "$image"
