// Installs the bundle for real, in namespaces of its own: the only network is loopback, and no change to /etc, /opt,
// /usr/local or /var outlives the check.
import fs from 'node:fs';
import path from 'node:path';
import { SEND, sh, starting, testWith, workDir } from './helpers';

const dir = workDir();
const asRoot = process.getuid?.() === 0 ? testWith('unshare', 'ip', 'setpriv', 'systemd-analyze') : test.skip;

const CLOSED = `
  ip link set lo up
  echo "links: $(ip -brief link | awk '$2 != "DOWN" { print $1 }' | xargs)"
  for place in etc opt usr/local var; do
    mkdir -p layers/$place/{upper,work}
    mount -t overlay overlay -o lowerdir=/$place,upperdir=$PWD/layers/$place/upper,workdir=$PWD/layers/$place/work /$place
  done
  sha256sum --check *.sha256
  tar -xzf *.tgz
  postrider-*/install.sh
  echo POSTRIDER_TIME_ZONE=UTC >> /etc/postrider/postrider.env
  postrider-*/install.sh
  rm -r postrider-*/
  systemd-analyze verify /etc/systemd/system/postrider.service postrider@api.service

  POSTRIDER="setpriv --reuid postrider --regid postrider --clear-groups env -i PATH=/usr/bin:/bin /usr/local/bin/postrider"
  install -d -o postrider home; cd home
  (${starting('--demo')}; ${SEND} --data-dir .postrider/demo)
  rm up.log
  (${starting('')}; echo "runs on $(readlink /proc/$up/exe)"; $POSTRIDER doctor; $POSTRIDER backup backup)
  tail -1 /etc/postrider/postrider.env`;

asRoot('the bundle installs, upgrades and delivers a message with no network', async () => {
  await sh('npm --prefix "$ROOT" run --silent bundle', dir);
  fs.writeFileSync(path.join(dir, 'closed.sh'), CLOSED);
  const printed = await sh('unshare --net --mount bash -eu closed.sh 2>&1', dir);
  console.log(printed);
  expect(printed).toContain('links: lo\n');
  expect(printed).not.toMatch(/postrider(@\w*)?\.service:/);
  expect(printed).toMatch(
    /delivered[^]*runs on \/opt\/postrider\/[^]*programs\/temporal[^]*0 failures[^]*Backed up[^]*ZONE=UTC/,
  );
});
