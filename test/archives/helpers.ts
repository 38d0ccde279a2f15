import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { DAY_MS, HOUR_MS } from '../../core/domain/duration';
import { monthAt } from '../../core/domain/retention';
import { Database } from '../../core/store/database';
import { addPartitions } from '../../core/store/partitions';
import type { Scenario } from '../support/scenario';
import { until } from '../support/until';

export const untilQuiet = (scenario: Scenario) =>
  until('every workflow to have been told', async () => {
    const [{ left }] =
      await scenario.sql(`SELECT (SELECT count(*) FROM relay_notes) + (SELECT count(*) FROM inbound_notes)
      + (SELECT count(*) FROM tally_changes) + (SELECT coalesce(sum(unstarted), 0) FROM tallies) AS left`);
    return Number(left) === 0;
  });

/** Moves all that has happened into a past month. */
export async function backdate(scenario: Scenario, monthsAgo: number) {
  await untilQuiet(scenario);
  const month = monthAt(Date.now(), -monthsAgo);
  const db = new Database(scenario.platform.databaseUrl, 'test', 'slow');
  await addPartitions(db, [month]).finally(() => db.close());
  const ms = Math.floor((Date.now() - month.start - 10 * DAY_MS) / HOUR_MS) * HOUR_MS;
  const recent = monthAt(Date.now(), -1);
  const ids = Object.entries({
    messages: 'id',
    message_contents: 'id',
    inbound_messages: 'id',
    message_keys: 'message_id',
    topics: 'message_id',
    campaign_messages: 'message_id',
  }).map(
    ([
      table,
      id,
    ]) => `UPDATE ${table} SET ${id} = (lpad(to_hex(('x' || left(replace(${id}::text, '-', ''), 12))::bit(48)::int8 - ${ms}), 12, '0')
      || right(${id}::text, 23))::uuid WHERE ${id} >= '${recent.firstId}'`,
  );
  const instants = ['campaigns.started_at', 'campaigns.ended_at', 'tally_hours.created_hour', 'audit_log.at']
    .map((name) => name.split('.'))
    .map(
      ([table, at]) =>
        `UPDATE ${table} SET ${at} = ${at} - interval '${ms} ms' WHERE ${at} > to_timestamp(${recent.start / 1000})`,
    );
  await scenario.sql(['SET postrider.amends_audit = on', ...ids, ...instants].join(';'));
  return month;
}

export const untilSettled = ({ platform }: Scenario, month: string) =>
  until(
    `the work on ${month}`,
    async () => {
      const view = await platform.call('GET', `/v1/archives/${month}`);
      return !view.pending && view;
    },
    120_000,
  );

export const proofOf = async ({ platform }: Scenario, query: string): Promise<Record<string, string>[]> =>
  parse(await platform.call('GET', `/v1/proof?${query}`), { columns: true, bom: true });

export const archiveDir = ({ platform }: Scenario) => path.join(platform.dataDir, 'archives');

export const archiveFiles = (scenario: Scenario) =>
  readdirSync(archiveDir(scenario), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.gz'))
    .map((name) => path.join(archiveDir(scenario), name));

/** The tables, and the archives' sets, that hold some text anywhere. */
export async function placesOf(scenario: Scenario, text: string) {
  const tables = await scenario.sql(`SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace
    AND relkind IN ('r', 'p') AND NOT relispartition`);
  const found = await scenario.sql(
    tables
      .map(({ relname }) => `SELECT '${relname}' AS name FROM ${relname} AS t WHERE strpos(t::text, $1) > 0`)
      .join(' UNION '),
    [text],
  );
  const files = archiveFiles(scenario).filter((file) => gunzipSync(readFileSync(file)).includes(text));
  return [
    ...new Set([
      ...found.map(({ name }) => name),
      ...files.map((file) => `archive:${path.basename(file).split('.')[0]}`),
    ]),
  ].sort();
}
