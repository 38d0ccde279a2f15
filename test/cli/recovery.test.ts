import { spawn } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { identify } from '../../cli/processes/identity';
import { launch } from '../support/platform';
import { until } from '../support/until';
import { family, killAll, NOTICE, scratch, survivors } from './helpers';

// Most of these start a whole platform twice.
jest.setTimeout(150_000);

const make = scratch();
const drafts = (dataDir: string) => readdirSync(dataDir).filter((name) => name.includes('.new-'));

test('after kill -9 of everything, the same command comes back with messages and workflows', async () => {
  const dataDir = make.dir();
  chmodSync(dataDir, 0o755);
  const before = await make.platform({ embedded: true, dataDir });
  const { id } = await before.call('POST', '/v1/messages', NOTICE);
  const { runId } = await until('the workflow', () => before.temporal().workflow.getHandle(`message-${id}`).describe());

  killAll(family(before.up.pid));
  const after = await make.platform({ embedded: true, dataDir });
  expect(await after.call('GET', `/v1/messages/${id}`)).toMatchObject({ text: NOTICE.text });
  expect(await after.temporal().workflow.getHandle(`message-${id}`).describe()).toMatchObject({ runId });
});

test('pids that now belong to another process neither block the start nor get signalled', async () => {
  const dataDir = make.dir();
  const before = await make.platform({ embedded: true, dataDir });
  killAll(family(before.up.pid));
  await before.up.exited;

  // As after a reboot: each file names a live process, which started long after the file was written.
  const bystander = spawn('sleep', ['120']);
  try {
    const pidFile = path.join(dataDir, 'postgres/postmaster.pid');
    const [, dir, startedAt, ...rest] = readFileSync(pidFile, 'utf8').split('\n');
    writeFileSync(pidFile, [bystander.pid, dir, Number(startedAt) - 3600, ...rest].join('\n'));
    writeFileSync(path.join(dataDir, 'children.json'), JSON.stringify([{ pid: bystander.pid, start: '1', stage: 0 }]));
    writeFileSync(path.join(dataDir, 'lock', `${bystander.pid}-1`), '');

    const after = await make.platform({ embedded: true, dataDir });
    expect((await after.request('GET', '/readyz')).status).toBe(200);
    expect(identify(bystander.pid!)).toBeDefined();
  } finally {
    bystander.kill();
  }
});

test.each(['postgres', 'temporal'])('a first start killed while it creates %s is done over', async (server) => {
  const dataDir = make.dir();
  const first = launch(['up', '--data-dir', dataDir, '--port', '0']);
  await until('a half-made database', () =>
    drafts(dataDir).some((name) => name.startsWith(server) && readdirSync(path.join(dataDir, name)).length > 0),
  );
  killAll(family(first.pid));

  const platform = await make.platform({ embedded: true, dataDir });
  const { id } = await platform.call('POST', '/v1/messages', NOTICE);
  await until('the workflow', () => platform.temporal().workflow.getHandle(`message-${id}`).describe());
  expect(drafts(dataDir)).toEqual([]);
});

test('Ctrl-C during a first start leaves no process behind', async () => {
  const dataDir = make.dir();
  const first = launch(['up', '--data-dir', dataDir, '--port', '0']);
  await until('both databases to be under way', () => drafts(dataDir).length > 0);
  const processes = family(first.pid);
  process.kill(-first.pid, 'SIGINT');
  expect(await first.exited).toBe(0);
  await until('every process to end', () => survivors(processes).length === 0);
});

test('when only the launcher is killed, its children stop by themselves', async () => {
  const platform = await make.platform({ embedded: true });
  const processes = family(platform.up.pid);
  await platform.up.stop('SIGKILL');
  await until('the orphans to stop', () => survivors(processes).length === 0, 40_000);
  await expect(platform.request('GET', '/readyz')).rejects.toThrow('fetch failed');
});

test('servers that outlive the launcher and its watchdog are stopped by the next start', async () => {
  const dataDir = make.dir();
  const before = await make.platform({ embedded: true, dataDir });
  const servers = [...family(before.pid('postgres')!), ...family(before.pid('temporal')!)];
  killAll(family(before.up.pid).filter(({ pid }) => !servers.some((server) => server.pid === pid)));

  const after = await make.platform({ embedded: true, dataDir });
  expect(survivors(servers)).toEqual([]);
  expect((await after.request('POST', '/v1/messages', NOTICE)).status).toBe(202);
});
