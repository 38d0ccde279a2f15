import { MINUTE_MS, SECOND_MS } from '../domain/duration';
import type { Queryable } from './database';
import { columns, fromMs, toMs } from './sql';
import { readTotals } from './tallies';

export const SAMPLE_EVERY_MS = 10 * SECOND_MS;
export const SAMPLES_KEPT_MS = 30 * MINUTE_MS;

/** The totals over all time, at an instant. */
export interface Sample {
  at: number;
  accepted: number;
  parts: number;
  delivered: number;
  failed: number;
}

export async function takeSample(db: Queryable): Promise<Sample> {
  const { messages, parts, byStatus } = await readTotals(db);
  return { at: Date.now(), accepted: messages, parts, delivered: byStatus.delivered, failed: byStatus.failed };
}

/** Adds samples, and forgets those before an instant. */
export async function storeSamples(db: Queryable, samples: Sample[], forgetBefore: number): Promise<void> {
  await db.query(`DELETE FROM traffic_samples WHERE at < ${fromMs('$1')}`, [forgetBefore]);
  await db.query(
    `INSERT INTO traffic_samples SELECT ${fromMs('at')}, accepted, parts, delivered, failed
    FROM unnest($1::float8[], $2::int8[], $3::int8[], $4::int8[], $5::int8[]) AS t (at, accepted, parts, delivered, failed)
    ON CONFLICT DO NOTHING`,
    columns(samples, 'at', 'accepted', 'parts', 'delivered', 'failed'),
  );
}

/** Oldest first. */
export function readSamples(db: Queryable, from: number): Promise<Sample[]> {
  return db.query(
    `SELECT ${toMs('at')} AS at, accepted::float8, parts::float8, delivered::float8, failed::float8
    FROM traffic_samples WHERE at >= ${fromMs('$1')} ORDER BY traffic_samples.at`,
    [from],
  );
}

/** Does nothing if another worker has just done it. */
export async function sampleTraffic(db: Queryable): Promise<void> {
  if ((await readSamples(db, Date.now() - SAMPLE_EVERY_MS * 0.9)).length > 0) return;
  const sample = await takeSample(db);
  await storeSamples(db, [sample], sample.at - SAMPLES_KEPT_MS);
}
