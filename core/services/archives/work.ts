// Does what has been asked for, one thing at a time, erasures first.
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '../../domain/duration';
import { monthNamed } from '../../domain/retention';
import { log, maskNumbers } from '../../runtime/log';
import { endRequest, postponeErasure, readArchives, readOpenErasures } from '../../store/archives/records';
import { Session } from '../../store/archives/session';
import { DatabaseUnavailable } from '../../store/database';
import type { Core } from '../core';
import { archiveMonth } from './archive';
import { erase } from './erase';
import { restoreMonth } from './restore';

const ERASURE_RETRY_MS = 10 * MINUTE_MS;

/** Null if the work was done. After a lost database or a shutdown it throws, and the request stands. */
async function problemIn(session: Session, work: Promise<void>): Promise<string | null> {
  try {
    await work;
    return null;
  } catch (err) {
    if (err instanceof DatabaseUnavailable) throw err;
    await session.confirm();
    log.warn({ err }, 'work on the archives failed');
    return maskNumbers((err as Error).message);
  }
}

/** False if nothing is left. */
async function doNext(core: Core, session: Session): Promise<boolean> {
  const erasure = (await readOpenErasures(session)).find(({ isDue }) => isDue);
  if (erasure) {
    const problem = await problemIn(session, erase(core, session, erasure));
    if (problem) await postponeErasure(session, erasure.id, problem, Date.now() + ERASURE_RETRY_MS);
    return true;
  }
  const record = (await readArchives(session)).find(({ wanted }) => wanted);
  if (!record) return false;
  const month = monthNamed(record.month);
  const work =
    record.wanted === 'archive'
      ? archiveMonth(core, session, month)
      : restoreMonth(core, session, month, record.folder ?? '');
  await endRequest(session, month.name, await problemIn(session, work));
  return true;
}

/** Waits for any other worker that is at it. `beat` is called often, and stops the work by throwing. */
export async function workOnArchives(core: Core, beat: () => void): Promise<void> {
  let session: Session | undefined;
  while (!(session = await Session.take(core.settings.databaseUrl, core.name, beat))) {
    beat();
    await sleep(1000);
  }
  try {
    while (await doNext(core, session));
  } finally {
    await session.close();
  }
}
