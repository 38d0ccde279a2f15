// Gives messages whose workflow is gone back to the relay. They count in its backlog again, and keep their attempts.
import { nextWait } from '../domain/plan';
import type { MessageChanges } from '../store/message-changes';
import { notify } from '../store/notifications';
import { putNotes, RANK, type Note } from '../store/relay-notes';
import { lockRestartCursor, writeRestartCursor } from '../store/temporal-store';
import { readUnfinished } from '../store/unfinished';
import type { Core } from './core';

const PAGE = 500;

async function restart(changes: MessageChanges, ids: string[]): Promise<void> {
  const notes: Note[] = [];
  for (const message of await changes.lock(ids)) {
    const category = changes.rules.categoryOf(message);
    const wait = nextWait(message, category, changes.now);
    if (!wait || !message.progress.workflowStarted) continue;
    message.progress.workflowStarted = undefined;
    notes.push({
      id: message.id,
      rank: category.priority === 'high' ? RANK.urgent : RANK.unsettled,
      checkAt: wait.until,
    });
  }
  putNotes(changes.tx, notes);
  if (notes.length > 0) notify(changes.tx, 'relay');
}

export async function restartWorkflows(core: Core, ids: string[]): Promise<void> {
  if (ids.length > 0) await core.changeMessages((changes) => restart(changes, ids));
}

/** One page of the pass over every unfinished message that follows the loss of Temporal's store. True if more remain. */
export function restartLostPage(core: Core): Promise<boolean> {
  return core.changeMessages(async (changes) => {
    const afterId = await lockRestartCursor(changes.tx);
    if (!afterId) return false;
    const ids = (await readUnfinished(changes.tx, afterId, PAGE)).map(({ id }) => id);
    await restart(changes, ids);
    writeRestartCursor(changes.tx, ids[PAGE - 1] ?? null);
    return ids.length === PAGE;
  });
}
