import type { BulkAction } from '../domain/bulk-actions';
import { isFinal } from '../domain/message';
import { narrow, type MessageFilter } from '../domain/message-filter';
import { newId } from '../domain/message-id';
import { auditAlone } from '../store/audit';
import { readWholeMessages } from '../store/messages';
import { findIds, keepMatching } from '../store/search';
import { findUnreleased, withdrawUnreleased } from './campaigns/unreleased';
import type { Core } from './core';
import { updateCarriers } from './follow-carriers';

/** A page's locks are held for some tens of milliseconds, which is as long as a receipt or a claim waits for them. */
const CHANGE_PAGE = 500;
const COUNT_PAGE = 20_000;
const AUDITED_IDS = 100;

/** How many messages the action would change. */
export async function countMatches(core: Core, action: BulkAction, filter: MessageFilter): Promise<number> {
  let count = 0;
  if (action.withdraws)
    for await (const rows of findUnreleased(core, narrow(filter, action.scope))) count += rows.length;
  for await (const ids of findIds(core.slowDb, narrow(filter, action.scope), COUNT_PAGE)) count += ids.length;
  return count;
}

/** How many messages the action leaves out because a follow-up has texted their customers. Undefined if it heeds none. */
export async function countFollowedUp(
  core: Core,
  action: BulkAction,
  filter: MessageFilter,
): Promise<number | undefined> {
  if (action.scope.followedUp !== false) return undefined;
  return countMatches(core, { ...action, scope: { ...action.scope, followedUp: true } }, filter);
}

/** The messages and campaign rows that wait to leave for any of these numbers, which can be very many. */
export async function countWaitingFor(core: Core, numbers: ReadonlySet<string>): Promise<number> {
  const waiting: MessageFilter = { status: ['scheduled', 'queued'] };
  let count = 0;
  if (numbers.size === 0) return count;
  for await (const rows of findUnreleased(core, waiting)) count += rows.filter(({ to }) => numbers.has(to)).length;
  for (const rest = [...numbers]; rest.length > 0;) {
    const filter = { ...waiting, to: rest.splice(-CHANGE_PAGE) };
    for await (const ids of findIds(core.slowDb, filter, COUNT_PAGE)) count += ids.length;
  }
  return count;
}

/** Does the action to every match, a transaction a page, and yields the ids that each changed. It audits nothing. */
export async function* changeMatches(core: Core, action: BulkAction, filter: MessageFilter): AsyncGenerator<string[]> {
  const narrowed = narrow(filter, action.scope);
  for await (const ids of findIds(core.slowDb, narrowed, CHANGE_PAGE)) {
    yield await core.changeMessages(async (changes) => {
      const locked = await changes.lock(ids);
      // A receipt or a claim may have come between the search and the lock.
      const matching = await keepMatching(changes.tx, narrowed, ids);
      const messages = locked.filter(({ id }) => matching.has(id));
      for (const message of messages) action.apply(message, changes.rules.categoryOf(message), changes.now);
      // The prefix table may have changed while a message lay failed.
      const alive = await readWholeMessages(
        changes.tx,
        messages.flatMap((message) => (isFinal(message) ? [] : message.id)),
      );
      await updateCarriers(
        changes,
        alive.map(({ message, content }) => ({ id: message.id, to: content.to })),
      );
      return messages.map(({ id }) => id);
    });
  }
}

/**
 * Does the action in someone's name, and returns how many messages it changed. The request is audited before the first
 * change and the result after the last, so a run that was cut short shows as one.
 */
export async function actOnMatches(
  core: Core,
  actor: string,
  action: BulkAction,
  filter: MessageFilter,
  request: object,
): Promise<number> {
  const subject = newId();
  const record = (name: string, after: object): Promise<void> =>
    auditAlone(core.db, { actor, action: name, subject, after });

  await record(`bulk.${action.name}`, request);
  const result = { count: 0, ids: [] as string[] };
  if (action.withdraws) result.count = await withdrawUnreleased(core, narrow(filter, action.scope));
  for await (const ids of changeMatches(core, action, filter)) {
    result.count += ids.length;
    result.ids.push(...ids.slice(0, AUDITED_IDS - result.ids.length));
  }
  await record(`bulk.${action.name}.done`, result);
  return result.count;
}
