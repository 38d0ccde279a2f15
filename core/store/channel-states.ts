import type { ChannelSettings } from '../domain/channel';
import type { Listener } from '../domain/silence';
import type { Queryable, Transaction } from './database';
import { fromMs, toMs } from './sql';

/** What a gateway says about a channel that it holds. */
export interface ChannelReport {
  /** `faulted` is bound but paused by the carrier's refusals; `probing` is that, and wants one attempt to try. */
  state: 'down' | 'up' | 'faulted' | 'probing';
  receivingSince: number | null;
  heardAt: number | null;
  details: {
    links?: number;
    /** The limit in force, which a throttle lowers. */
    rateLimit?: number;
    /** Parts a second, lately. */
    rate?: number;
    lastError?: { at: number; message: string };
    /** The last gateway that could not read the channel's password. It is not the holder. */
    wrongSecret?: { at: number; gateway: string };
  };
}

export interface ChannelState extends ChannelReport, Listener {
  name: string;
  account: number;
  epoch: number;
  gateway: string | null;
  blocked: boolean;
}

/** A gateway reports twice a second, so one that has not for three seconds is dead or frozen. */
export function readChannelStates(db: Queryable): Promise<ChannelState[]> {
  return db.query<ChannelState>(
    `SELECT name, account, epoch, gateway, blocked,
      CASE WHEN seen_at > now() - interval '3 seconds' THEN state ELSE 'down' END AS state,
      CASE WHEN seen_at > now() - interval '3 seconds' THEN details ELSE details - 'links' - 'rate' END AS details,
      ${toMs('receiving_since')} AS "receivingSince", ${toMs('heard_at')} AS "heardAt", ${toMs('backlog_at')} AS "backlogAt"
    FROM channel_states ORDER BY name`,
    [],
  );
}

/** Gives the channel the carrier account that its login names. */
export function assignAccount(tx: Transaction, name: string, { protocol, host, account }: ChannelSettings): void {
  tx.send(
    `WITH found AS (
      INSERT INTO carrier_accounts (protocol, host, account) VALUES ($2, lower($3), $4)
      ON CONFLICT (protocol, host, account) DO UPDATE SET account = $4 RETURNING id
    )
    INSERT INTO channel_states (name, account) SELECT $1, id FROM found
    ON CONFLICT (name) DO UPDATE SET account = excluded.account, receiving_since = NULL`,
    [name, protocol, host, account],
  );
}

export function deleteChannelState(tx: Transaction, name: string): void {
  tx.send('DELETE FROM channel_states WHERE name = $1', [name]);
}

/** Takes the channel for a gateway, under a new epoch. Undefined if the channel no longer exists. */
export async function takeChannel(db: Queryable, name: string, gateway: string): Promise<number | undefined> {
  // A gateway that froze in the middle of a statement escapes the idle timeout, and would keep its locks for good.
  await db.query(
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE application_name = (SELECT gateway FROM channel_states WHERE name = $1) AND application_name <> $2
      AND datname = current_database() AND usename = current_user AND xact_start < now() - interval '2 seconds'`,
    [name, gateway],
  );
  const [row] = await db.query<{ epoch: number }>(
    `UPDATE channel_states SET epoch = nextval('channel_epochs'), gateway = $2, state = 'down', receiving_since = NULL
    WHERE name = $1 RETURNING epoch`,
    [name, gateway],
  );
  return row?.epoch;
}

/** What every claim checks: that the channel is still this gateway's, and that no rule has changed. */
export async function readFence(db: Queryable, name: string): Promise<{ epoch: number; version: number } | undefined> {
  const [fence] = await db.query<{ epoch: number; version: number }>(
    'SELECT epoch, (SELECT version FROM settings_version) FROM channel_states WHERE name = $1',
    [name],
  );
  return fence;
}

/** False if the channel has passed to another epoch, or is gone. */
export async function reportChannel(
  db: Queryable,
  name: string,
  epoch: number,
  report: ChannelReport,
): Promise<boolean> {
  const rows = await db.query(
    `UPDATE channel_states SET state = $3, receiving_since = ${fromMs('$4')}, heard_at = ${fromMs('$5')},
      details = details || $6, seen_at = now()
    WHERE name = $1 AND epoch = $2 RETURNING 1`,
    [name, epoch, report.state, report.receivingSince, report.heardAt, JSON.stringify(report.details)],
  );
  return rows.length > 0;
}

export async function reportWrongSecret(db: Queryable, name: string, gateway: string): Promise<void> {
  await db.query('UPDATE channel_states SET details = details || $2 WHERE name = $1', [
    name,
    JSON.stringify({ wrongSecret: { at: Date.now(), gateway } }),
  ]);
}

/** Skips a row that is locked, since the dispatcher never waits. Its next round tries again. */
export function markBlocked(tx: Transaction, name: string, blocked: boolean): void {
  tx.send(
    `UPDATE channel_states SET blocked = $2
    WHERE name = (SELECT name FROM channel_states WHERE name = $1 FOR NO KEY UPDATE SKIP LOCKED)`,
    [name, blocked],
  );
}

/** Notes an overdue receipt. If its submit was before the links came up, the carrier is still catching up. */
export function markBacklog(tx: Transaction, account: number, submittedAt: number, now: number): void {
  tx.send(
    `UPDATE channel_states SET backlog_at = ${fromMs('$3')}
    WHERE account = $1 AND (receiving_since IS NULL OR receiving_since > ${fromMs('$2')})`,
    [account, submittedAt, now],
  );
}
