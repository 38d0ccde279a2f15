// Kannel, the usual open gateway, as the yardstick. It keeps its queue and awaited receipts on disk, without fsync.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { poll, spawnApart, STAGE } from '../cli/processes/child';
import { LOOPBACK, reserveFreePort } from '../cli/processes/ports';
import { Supervisor } from '../cli/processes/supervisor';
import { billOf, type SendBill } from './bills';
import { SENDER, WIDE_WINDOW, type Carrier } from './carrier';
import { openHttp } from './http';
import type { Run } from './run';

const LOGIN = 'bench';
/** Receipts for delivery and for failure. */
const RECEIPT_MASK = 3;
const UCS2 = 2;
const PANICS_ONLY = '4';

/** Debian puts it in /usr/sbin, which is not on an ordinary user's PATH. */
const PROGRAM_DIR = [...(process.env.PATH ?? '').split(path.delimiter), '/usr/sbin'].find((dir) =>
  existsSync(path.join(dir, 'bearerbox')),
);
const programOf = (name: string): string => path.join(PROGRAM_DIR ?? '', name);

/** Why this run has no Kannel beside it, if it has none. */
export function whyNoKannel(run: Run): string | undefined {
  if (!run.wantsKannel) return 'Kannel was left out';
  return PROGRAM_DIR === undefined ? 'Kannel is not installed (on Debian: apt-get install kannel)' : undefined;
}

function configOf(dir: string, ports: Record<'admin' | 'boxes' | 'http' | 'carrier', number>): string {
  const groups = {
    core: {
      'admin-interface': LOOPBACK,
      'admin-port': ports.admin,
      'admin-password': LOGIN,
      'smsbox-interface': LOOPBACK,
      'smsbox-port': ports.boxes,
      'store-type': 'file',
      'store-location': path.join(dir, 'queue'),
      'dlr-storage': 'spool',
      'dlr-spool': path.join(dir, 'receipts'),
    },
    smsc: {
      smsc: 'smpp',
      'smsc-id': LOGIN,
      host: LOOPBACK,
      port: ports.carrier,
      'smsc-username': LOGIN,
      'smsc-password': LOGIN,
      'system-type': '""',
      'transceiver-mode': true,
      'max-pending-submits': WIDE_WINDOW,
    },
    smsbox: { 'bearerbox-host': LOOPBACK, 'sendsms-interface': LOOPBACK, 'sendsms-port': ports.http },
    'sendsms-user': { username: LOGIN, password: LOGIN },
  };
  const lines = Object.entries(groups).flatMap(([group, fields]) => [
    ...Object.entries({ group, ...fields }).map(([name, value]) => `${name} = ${value}`),
    '',
  ]);
  return lines.join('\n');
}

export async function startKannel(run: Run, carrier: Carrier): Promise<SendBill> {
  const dir = run.tempDir();
  const [admin, boxes, http] = await Promise.all([reserveFreePort(), reserveFreePort(), reserveFreePort()]);
  const config = path.join(dir, 'kannel.conf');
  mkdirSync(path.join(dir, 'receipts'));
  writeFileSync(config, configOf(dir, { admin, boxes, http, carrier: carrier.port }));

  const supervisor = await Supervisor.open(dir);
  run.defer(() => supervisor.kill().then(() => supervisor.close()));
  const start = (name: string, isReady: () => boolean | Promise<boolean>): Promise<unknown> =>
    supervisor.start({
      name,
      stage: STAGE.server,
      launch: () => spawnApart(programOf(name), ['-v', PANICS_ONLY, config], { stdio: 'ignore' }),
      ready: (_, ended) => poll(isReady, AbortSignal.any([ended, run.signal])),
    });
  await start('bearerbox', () => carrier.counters.links > 0);
  await start('smsbox', () => fetch(`http://${LOOPBACK}:${http}/`).then(Boolean, () => false));

  const { stdout } = spawnSync(programOf('bearerbox'), ['--version'], { encoding: 'utf8' });
  run.versions.Kannel = `${/version `(.+)'/.exec(stdout)?.[1]} (disk stores, no fsync)`;

  const send = openHttp(run, http);
  const common = `username=${LOGIN}&password=${LOGIN}&from=${SENDER}&charset=UTF-8&coding=${UCS2}&dlr-mask=${RECEIPT_MASK}`;
  return (serial) => {
    const { to, text } = billOf(serial);
    const query = `${common}&to=86${to}&text=${encodeURIComponent(text)}`;
    return send(`GET /cgi-bin/sendsms?${query} HTTP/1.1\r\nhost: ${LOOPBACK}\r\n\r\n`);
  };
}
