import { isId } from '../domain/message-id';
import { Refusal } from '../domain/refusal';
import { readWholeMessages, type WholeMessage } from '../store/messages';
import { notify } from '../store/notifications';
import { hurryNote } from '../store/relay-notes';
import type { Core } from './core';

export { messageWorkflowId } from '../../workflows/contract';

/** With `owner`, another's message is as one that does not exist. */
export async function findMessage(core: Core, id: string, owner?: string): Promise<WholeMessage> {
  const [whole] = await readWholeMessages(core.db, isId(id) ? [id] : []);
  if (whole && (owner ?? whole.message.client) === whole.message.client) return whole;
  throw new Refusal('not_found', 'There is no message with this id');
}

/** Whoever asks for a message may want its workflow next, so asking puts that first in the relay's order. */
export async function readMessage(core: Core, id: string): Promise<WholeMessage> {
  const whole = await findMessage(core, id);
  if (!whole.message.progress.workflowStarted) {
    await core.db.transaction(async (tx) => {
      if (await hurryNote(tx, id)) notify(tx, 'relay');
    });
  }
  return whole;
}
