// Finding messages by a filter, newest first.
//
// A number, an account or a reference leads straight to a few rows. The other fields have no index in the order of
// ids, since every send would pay for it: the roll-ups tell which hours hold a match, and only those are read.
import { CAUSES } from '../domain/cause';
import { DAY_MS, HOUR_MS } from '../domain/duration';
import { STATUSES } from '../domain/message';
import { statusesOf, type MessageFilter } from '../domain/message-filter';
import { firstIdAt, timeOfId } from '../domain/message-id';
import { Conditions } from './conditions';
import type { Database, Transaction } from './database';
import { referenceKey } from './message-keys';
import { fromMs, toMs } from './sql';

/** Ids from `low` up to, but without, `high`. */
interface Range {
  low: string;
  high: string;
}

const END_OF_IDS = 'ffffffff-ffff-ffff-ffff-ffffffffffff';
const FILTERED_COLUMNS = 'client, category, campaign, carrier, channel, status, reason, progress';

const messageOf = (id: string): string =>
  `LATERAL (SELECT ${FILTERED_COLUMNS} FROM messages WHERE id = ${id} OFFSET 0) AS message`;

/** The filter's demands on `found.id` and its message's columns, less those on what never changes. */
function stateConditions(filter: MessageFilter): Conditions {
  const where = new Conditions().dimensions(filter).given(filter.reason, (list) => `reason = ANY(${list}::text[])`);
  const statuses = statusesOf(filter);
  // A single status is read in order from its index.
  if (statuses.length === 1) where.given(statuses[0], (status) => `status = ${status}`);
  else if (statuses.length < STATUSES.length) where.given(statuses, (list) => `status = ANY(${list}::text[])`);
  if (filter.neverArchived) {
    where.add(`NOT EXISTS (SELECT FROM archives WHERE state <> 'live' AND first_id <= found.id AND found.id < end_id)`);
  }
  where.given(filter.followedUp, (wanted) => `(progress LIKE '%"followedBy":%') = ${wanted}`);
  if (filter.newestOnTopic) {
    where.add(`coalesce((
      SELECT (SELECT message_id FROM topics WHERE key = concat_ws('/', client, recipient, topic))
      FROM message_contents WHERE id = found.id AND topic IS NOT NULL
    ), found.id) = found.id`);
  }
  return where;
}

const hasKey = ({ id, to, account, reference }: MessageFilter): boolean => Boolean(id ?? to ?? account ?? reference);

async function readIds(db: Database, filter: MessageFilter, { low, high }: Range, limit: number): Promise<string[]> {
  const where = stateConditions(filter)
    .given(low, (id) => `found.id >= ${id}`)
    .given(high, (id) => `found.id < ${id}`)
    .given(filter.id, (ids) => `found.id = ANY(${ids}::uuid[])`)
    .given(filter.to, (numbers) => `recipient = ANY(${numbers}::text[])`)
    .given(filter.account, (account) => `account = ${account}`)
    .given(
      filter.reference && referenceKey(filter.reference),
      (key) => `found.id = ANY(ARRAY(SELECT message_id FROM message_keys WHERE key = ${key}))`,
    );
  const source = hasKey(filter) ? `message_contents AS found, ${messageOf('found.id')}` : 'messages AS found';
  const sql = `SELECT found.id FROM ${source} WHERE ${where.sql} ORDER BY found.id DESC LIMIT ${where.value(limit)}`;
  const rows = await db.transaction((tx) => {
    // Today's campaign is not in the planner's statistics yet, so it would sort all of it again for every page.
    if (!hasKey(filter)) tx.send('SET LOCAL enable_sort = off');
    return tx.query<{ id: string }>(sql, where.values);
  });
  return rows.map(({ id }) => id);
}

/** The roll-ups that may count a match. They know a failure by its cause, and no other reason. */
function tallyConditions(filter: MessageFilter): Conditions {
  const causes = filter.reason?.flatMap((reason) =>
    reason === 'undeliverable' ? [...CAUSES, 'unclassified'] : reason,
  );
  return new Conditions()
    .dimensions(filter)
    .given(statusesOf(filter), (list) => `status = ANY(${list}::text[])`)
    .given(causes, (list) => `status <> 'failed' OR cause = ANY(${list}::text[])`)
    .add('messages > 0').add(`to_char(created_hour AT TIME ZONE 'UTC', 'YYYY-MM') NOT IN (
      SELECT month FROM archives WHERE state IN ('clearing', 'archived')
    )`);
}

/** The hours of a range that can hold a match, newest first. Most searches end in the first, short look back. */
async function* likelyHours(db: Database, filter: MessageFilter, { low, high }: Range): AsyncGenerator<Range> {
  const floor = timeOfId(low) - HOUR_MS;
  for (let top = timeOfId(high), spanMs = DAY_MS; top > floor; spanMs *= 8) {
    const bottom = Math.max(floor, Math.min(top, Date.now()) - spanMs);
    const where = tallyConditions(filter)
      .given(bottom, (at) => `created_hour > ${fromMs(at)}`)
      .given(top, (at) => `created_hour <= ${fromMs(at)}`);
    const rows = await db.query<{ at: number }>(
      `SELECT ${toMs('created_hour')} AS at FROM tallies WHERE ${where.sql} GROUP BY created_hour ORDER BY at DESC`,
      where.values,
    );
    for (const { at } of rows) {
      const [start, end] = [firstIdAt(at), firstIdAt(at + HOUR_MS)];
      yield { low: start > low ? start : low, high: end < high ? end : high };
    }
    top = bottom;
  }
}

/**
 * The ids of all matches below `before`, newest first, in pages of at most `pageSize`. No connection or snapshot is
 * held between pages, so the reader may take its time.
 */
export async function* findIds(
  db: Database,
  filter: MessageFilter,
  pageSize: number,
  before = END_OF_IDS,
): AsyncGenerator<string[]> {
  if (statusesOf(filter).length === 0) return;
  const end = filter.until === undefined ? END_OF_IDS : firstIdAt(filter.until);
  const whole = { low: firstIdAt(filter.from ?? 0), high: before < end ? before : end };
  for await (const range of hasKey(filter) ? [whole] : likelyHours(db, filter, whole)) {
    for (let high: string | undefined = range.high; high;) {
      const ids = await readIds(db, filter, { ...range, high }, pageSize);
      if (ids.length > 0) yield ids;
      high = ids[pageSize - 1];
    }
  }
}

/** Those of some earlier matches that fit the filter still. */
export async function keepMatching(tx: Transaction, filter: MessageFilter, ids: string[]): Promise<Set<string>> {
  const where = stateConditions(filter);
  const rows = await tx.query<{ id: string }>(
    `SELECT found.id FROM unnest(${where.value(ids)}::uuid[]) AS found (id), ${messageOf('found.id')} WHERE ${where.sql}`,
    where.values,
  );
  return new Set(rows.map(({ id }) => id));
}
