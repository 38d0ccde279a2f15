#!/bin/sh
# Installs this bundle, or upgrades to it. It needs no network, keeps the settings and the data, and starts nothing.
set -eu
here=$(dirname "$(readlink -f "$0")")
fail() { echo "$1" >&2; exit 1; }

[ "$(id -u)" = 0 ] || fail 'Run this as root.'
"$here/programs/node" -e 'require(process.argv[1])' "$here/app/node_modules/@temporalio/core-bridge" ||
  fail 'This bundle does not run on this machine. Make one on a machine with the same system and processor.'

umask 022
id postrider >/dev/null 2>&1 || useradd --system --user-group --home-dir /var/lib/postrider --shell /bin/false postrider
mkdir -p /opt/postrider /etc/postrider /etc/systemd/system /usr/local/bin
[ -d /var/lib/postrider ] || install -d -o postrider -g postrider -m 700 /var/lib/postrider
[ -e /etc/postrider/postrider.env ] || install -g postrider -m 640 "$here/postrider.env" /etc/postrider/

# Each install has a directory of its own, so that a running version keeps its files.
target=$(mktemp -d "/opt/postrider/$("$here/postrider" --version)-XXXX")
cp -R "$here/." "$target"
chmod -R a+rX "$target"
ln -sfn "$target" /opt/postrider/current
ln -sf /opt/postrider/current/postrider /usr/local/bin/postrider
install -m 644 "$here"/*.service /etc/systemd/system/
if [ -d /run/systemd/system ]; then systemctl daemon-reload; fi

cat <<TEXT
Installed in $target.

The bundle has no PostgreSQL: install version 15 or later from your system's media, or set DATABASE_URL.
Look over /etc/postrider/postrider.env, and then:

  systemctl enable postrider && systemctl restart postrider
  sudo -u postrider postrider doctor
TEXT
