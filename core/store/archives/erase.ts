// Removing one number from the database's tables. Every statement can be run again.
import { BLANK, mentionPattern } from '../../domain/mentions';
import { digitsOf } from '../../domain/phone';
import type { ListSummary } from '../../domain/recipients';
import type { Queryable, Transaction } from '../database';
import { referenceKey, releaseKeys } from '../message-keys';
import { readWholeMessages } from '../messages';
import { PARTITIONED_TABLES } from '../partitions';
import { removeNotes } from '../relay-notes';
import { blockPages, sweep } from './pages';

/** Of messages that have ended and are locked. The statistics keep what they have counted. */
export async function deleteMessages(tx: Transaction, ids: string[]): Promise<void> {
  const keys = (await readWholeMessages(tx, ids)).flatMap(({ message: { id, client }, content: { reference } }) =>
    reference ? { key: referenceKey(reference), client, id, keepUntil: null } : [],
  );
  releaseKeys(tx, keys);
  removeNotes(tx, ids);
  for (const table of PARTITIONED_TABLES) tx.send(`DELETE FROM ${table} WHERE id = ANY($1::uuid[])`, [ids]);
}

/** A block and an opt-out stay, as the bare number: without them the customer would be texted against their wish. */
const BY_NUMBER = [
  // A month's restore that was cut short has put back texts without their messages.
  'DELETE FROM message_contents AS t WHERE recipient = $1 AND (SELECT id FROM messages WHERE id = t.id) IS NULL',
  `WITH gone AS (DELETE FROM inbound_messages WHERE sender = $1 RETURNING id)
  DELETE FROM inbound_notes WHERE id IN (SELECT id FROM gone)`,
  'DELETE FROM inbound_parts WHERE sender = $1',
  'DELETE FROM subscriptions WHERE number = $1',
  'DELETE FROM consents WHERE number = $1',
  'DELETE FROM opt_outs WHERE number = $1 AND NOT stopped',
  'DELETE FROM number_failures WHERE number = $1',
  'DELETE FROM carrier_changes WHERE number = $1',
  'DELETE FROM numbers WHERE number = $1 AND NOT blocked',
  `UPDATE numbers SET carrier = NULL, note = NULL, barred_at = NULL, lifted_at = NULL, failed_at = NULL, answer = NULL,
    answered_at = NULL WHERE number = $1`,
];

/** Free text that can quote a number. */
const QUOTING = [
  ['alerts', 'detail', 'text'],
  ['alert_texts', 'text', 'text'],
  ['webhook_deliveries', 'error', 'text'],
  ['webhook_states', 'last_error', 'text'],
  ['runs', 'reason', 'text'],
  ['run_steps', 'message', 'text'],
  ['run_units', 'message', 'text'],
  ['run_units', 'row', 'jsonb'],
] as const;

const blanked = (column: string, type: string): string =>
  `${column} = regexp_replace(${column}::text, $1, '${BLANK}', 'g')::${type}`;

async function eraseFromCampaigns(db: Queryable, number: string, pattern: string): Promise<void> {
  // A row that is still to be released was uploaded after the withdrawal, and so after the erasure began.
  await sweep(
    db,
    'campaign_rows',
    `UPDATE campaign_rows AS t SET recipient = NULL, account = NULL, text = NULL, reference = NULL, cells = '[]', reason = 'erased'
    WHERE (recipient = $1 OR recipient IS NULL AND cells ~ $2) AND (state <> 'accepted' OR (
      SELECT lists.state = 'dropped' OR status IN ('completed', 'canceled') OR list = t.list AND cursor >= t.row
      FROM campaign_lists AS lists LEFT JOIN campaigns ON campaigns.id = campaign WHERE lists.id = t.list
    ))`,
    [number, pattern],
  );
  const mention = new RegExp(pattern, 'g');
  const lists = await db.query<{ id: number; summary: ListSummary }>(
    'SELECT id, summary FROM campaign_lists WHERE summary::text ~ $1',
    [pattern],
  );
  for (const { id, summary } of lists) {
    const rest = JSON.stringify({ ...summary, samples: summary.samples.filter(({ to }) => to !== number) });
    await db.query('UPDATE campaign_lists SET summary = $2 WHERE id = $1', [id, rest.replace(mention, BLANK)]);
  }
  await db.query(
    `UPDATE campaign_pages SET recipients = (
      SELECT coalesce(json_agg(one), '[]') FROM json_array_elements(recipients) AS one WHERE one::text !~ $1
    ) WHERE recipients::text ~ $1`,
    [pattern],
  );
  // A rerun must not take a key that has been erased for a new one.
  for (const page of await blockPages(db, 'feed_rows')) {
    await db.query(
      `WITH gone AS (DELETE FROM feed_rows AS t WHERE (key ~ $1 OR cells ~ $1) AND ${page} RETURNING feed)
      UPDATE feeds SET purged = true WHERE id IN (SELECT feed FROM gone)`,
      [pattern],
    );
  }
}

/** Positions have no gaps, so an event stays, with nothing in it. Rows only move from the first table to the second. */
async function eraseFromEvents(db: Queryable, number: string, pattern: string): Promise<void> {
  for (const table of ['new_events', 'event_log']) {
    await db.query(
      `UPDATE ${table} SET records = json_build_array(json_build_object(
        'id', records::json->0->'id', 'from', '', 'to', records::json->0->'to', 'text', ''
      )) WHERE type = 'message.received' AND strpos(records, $1) > 0`,
      [`"from":${JSON.stringify(number)}`],
    );
    await db.query(
      `UPDATE ${table} SET ${blanked('records', 'text')} WHERE type <> 'message.status' AND records ~ $1`,
      [pattern],
    );
  }
}

/** All but its messages, which `deleteMessages` has taken by now. */
export async function eraseTraces(db: Queryable, number: string): Promise<void> {
  const pattern = mentionPattern(number);
  for (const statement of BY_NUMBER) await db.query(statement, [number]);
  await db.query('DELETE FROM unmatched_receipts WHERE handset = ANY($1::text[]) OR heard::text ~ $2', [
    digitsOf(number),
    pattern,
  ]);
  await sweep(db, 'accepted_parts', 'DELETE FROM accepted_parts AS t WHERE recipient = $1', [number]);
  await sweep(db, 'topics', 'DELETE FROM topics AS t WHERE strpos(key, $1) > 0', [`/${number}/`]);
  await eraseFromCampaigns(db, number, pattern);
  await eraseFromEvents(db, number, pattern);
  for (const [table, column, type] of QUOTING) {
    await db.query(`UPDATE ${table} SET ${blanked(column, type)} WHERE ${column}::text ~ $1`, [pattern]);
  }
  // What is said of a number, such as its note, goes with it.
  await db.query('UPDATE audit_log SET before = NULL, after = NULL WHERE subject = $1', [number]);
  await sweep(
    db,
    'audit_log',
    `UPDATE audit_log AS t SET ${blanked('subject', 'text')}, ${blanked('before', 'jsonb')}, ${blanked('after', 'jsonb')}
    WHERE concat_ws('/', subject, before, after) ~ $1`,
    [pattern],
  );
}
