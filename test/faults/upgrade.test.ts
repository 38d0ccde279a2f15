// Today's code against what an earlier version left behind. `npm run fixtures` records both fixtures anew.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { Database } from '../../core/store/database';
import { migrate } from '../../core/store/migrate';
import { WORKFLOW_BUNDLE } from '../../dist/workers/bundle';
import { freshDatabase, query } from '../support/servers';
import { startLoneApi } from './lone-api';
import { DUMP, HISTORIES, migrationDigests, TABLES, VERSION, workflowTypes } from './fixtures/files';
import { say } from './run';

test('the recorded histories of every workflow type replay', async () => {
  const histories = workflowTypes().flatMap((type) =>
    JSON.parse(readFileSync(path.join(HISTORIES, `${type}.json`), 'utf8')),
  );
  const typeOf = ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name;
  expect([...new Set(histories.map(typeOf))]).toEqual(workflowTypes());

  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const outcomes: string[] = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(
    { workflowBundle: { codePath: WORKFLOW_BUNDLE } },
    histories,
  )) {
    outcomes.push(error ? `${workflowId}: ${error.message}` : 'replayed');
  }
  expect(outcomes).toEqual(histories.map(() => 'replayed'));
});

const dump = readFileSync(DUMP, 'utf8');
const recorded = JSON.parse(dump.slice('-- '.length, dump.indexOf('\n')));
const digests = migrationDigests();
const edited = Object.keys(recorded.migrations).filter((file) => digests[file] !== recorded.migrations[file]);
/** A version's own migrations may be reshaped until it is released. From the next version on, that fails the test. */
const isBeingReshaped = edited.length > 0 && recorded.version === VERSION;
if (isBeingReshaped)
  say(`The database fixture is older than ${edited.join(', ')}, so its test is skipped: npm run fixtures`);

const SCHEMA = `SELECT relname || '.' || attname || ' ' || format_type(atttypid, atttypmod) || ' ' || attnotnull AS line
  FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
  WHERE relnamespace = 'public'::regnamespace AND NOT relispartition AND attnum > 0 AND NOT attisdropped ORDER BY 1`;

(isBeingReshaped ? test.skip : test)('the recorded database is migrated, and read whole', async () => {
  expect(edited).toEqual([]);
  const [url, newUrl] = await Promise.all([freshDatabase(), freshDatabase()]);
  await query(url, dump);
  // It stands for an upgrade in place. Taken for a restored copy, it would have its campaigns paused.
  await query(url, 'UPDATE restore_state SET home = NULL');
  const rowsOf = async (name: string) => (await query(url, `SELECT count(*)::int FROM ${name}`))[0].count;
  const before = new Map<string, number>();
  for (const { name } of await query(url, TABLES)) before.set(name, await rowsOf(name));
  const things = {
    messages: await query(
      url,
      'SELECT id, status, recipient AS "to", text FROM messages JOIN message_contents USING (id)',
    ),
    campaigns: await query(url, 'SELECT id, name, status FROM campaigns'),
    runs: await query(url, 'SELECT id, status FROM runs'),
    inbound: await query(url, 'SELECT id, text, outcome FROM inbound_messages'),
  };
  const settings = await query(url, 'SELECT kind, name FROM settings');

  for (const one of [url, newUrl]) {
    const db = new Database(one, 'test', 'slow');
    await migrate(db).finally(() => db.close());
  }
  expect(await query(url, SCHEMA)).toEqual(await query(newUrl, SCHEMA));
  for (const [name, rows] of before) expect([name, (await rowsOf(name)) >= rows]).toEqual([name, true]);

  // Their receivers are long gone, and the ports may be someone else's.
  await query(url, `UPDATE webhook_states SET held_until = now() + interval '1 day'`);
  const api = await startLoneApi(url);
  try {
    for (const [kind, rows] of Object.entries(things)) {
      expect(rows.length).toBeGreaterThan(0);
      for (const row of rows) expect(await api.call('GET', `/v1/${kind}/${row.id}`)).toMatchObject(row);
    }
    for (const { kind, name } of settings) await api.call('GET', `/v1/${kind}/${name}`);
    const { byStatus } = await api.call('GET', '/v1/stats');
    for (const [status, count] of Object.entries(byStatus)) {
      expect([status, count]).toEqual([status, things.messages.filter((one) => one.status === status).length]);
    }
    // Every list, report and export that needs no argument.
    const { paths } = await api.call('GET', '/openapi.json');
    const lists = Object.keys(paths).filter((route) => paths[route].get && !route.includes('{'));
    const replies = await Promise.all(lists.map((route) => api.request('GET', route)));
    expect(lists.filter((_, at) => replies[at].status >= 500)).toEqual([]);
  } finally {
    await api.stop();
  }
});
