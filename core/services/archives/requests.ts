// Asking for work. A request is a row, so it outlasts any process, and a worker takes it from there.
import { CANCEL } from '../../domain/bulk-actions';
import { DAY_MS } from '../../domain/duration';
import { newId } from '../../domain/message-id';
import { Refusal } from '../../domain/refusal';
import { isPastRetention, monthNamed, RETENTION, type ArchiveState } from '../../domain/retention';
import { addErasure, readArchives, want, type ArchiveRecord } from '../../store/archives/records';
import { audit } from '../../store/audit';
import { changeMatches } from '../bulk';
import { withdrawUnreleased } from '../campaigns/unreleased';
import type { Core } from '../core';

const FROM_STATES: Record<'archive' | 'restore', ArchiveState[]> = {
  archive: ['live', 'clearing', 'restored'],
  restore: ['clearing', 'archived', 'restoring'],
};

function ask(core: Core, month: string, request: Parameters<typeof want>[2]): Promise<boolean> {
  return core.db.transaction(async (tx) => {
    const taken = await want(tx, monthNamed(month), request, FROM_STATES[request.wanted]);
    if (taken) audit(tx, { actor: request.actor, action: `archives.${request.wanted}`, subject: month });
    return taken;
  });
}

export async function findMonth(core: Core, month: string): Promise<ArchiveRecord> {
  const record = (await readArchives(core.slowDb)).find((one) => one.month === month);
  if (!record) throw new Refusal('not_found', `Neither the database nor an archive has ${month}`);
  return record;
}

/** Asking twice is as asking once. */
async function askFor(core: Core, month: string, request: Parameters<typeof want>[2]): Promise<void> {
  await findMonth(core, month);
  if (await ask(core, month, request)) return;
  const { state, wanted } = await findMonth(core, month);
  if (wanted === request.wanted) return;
  throw new Refusal(
    'wrong_state',
    `${month} is ${wanted ? `being ${wanted}d` : state}, so it cannot be ${request.wanted}d`,
  );
}

/** Asks for every month past the retention, less those restored a short while ago. Returns their names. */
export async function requestDueMonths(core: Core, actor: string): Promise<string[]> {
  await core.cache.refresh();
  const due: string[] = [];
  for (const { month, wanted, keepUntil } of await readArchives(core.slowDb)) {
    if (!isPastRetention(month, core.rules.settings) || (keepUntil ?? 0) > Date.now()) continue;
    if (wanted === 'archive' || (await ask(core, month, { wanted: 'archive', actor }))) due.push(month);
  }
  return due;
}

export async function requestArchiving(core: Core, actor: string, month?: string): Promise<string[]> {
  await core.cache.refresh();
  const { settings } = core.rules;
  if (!settings.retention.has(RETENTION)) {
    throw new Refusal(
      'wrong_state',
      `No retention is set, so every month is kept. Set one at /v1/retention/${RETENTION}`,
    );
  }
  if (!month) return requestDueMonths(core, actor);
  if (!isPastRetention(month, settings)) throw Refusal.of('month', 'is within the retention', 'wrong_state');
  await askFor(core, month, { wanted: 'archive', actor });
  return [month];
}

export const requestRestore = (core: Core, actor: string, month: string, keepDays: number): Promise<void> =>
  askFor(core, month, { wanted: 'restore', actor, keepUntil: Date.now() + keepDays * DAY_MS });

/** Stops what has not been sent to the number at once, whether or not a worker runs. Returns the erasure's id. */
export async function requestErasure(core: Core, actor: string, number: string): Promise<string> {
  const id = newId();
  await core.db.transaction((tx) => {
    addErasure(tx, id, number, actor);
    return Promise.resolve(audit(tx, { actor, action: 'numbers.erase', subject: id }));
  });
  await stopSending(core, number);
  return id;
}

export async function stopSending(core: Core, number: string): Promise<void> {
  await withdrawUnreleased(core, { to: [number] });
  const pages = changeMatches(core, CANCEL, { to: [number] });
  while (!(await pages.next()).done);
}
