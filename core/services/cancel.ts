import { cancel, type Message } from '../domain/message';
import { audit } from '../store/audit';
import type { MessageChanges } from '../store/message-changes';

/** Cancels a locked message in someone's name. The API and the workflow's signal both end here. */
export function cancelAs(changes: MessageChanges, message: Message, actor: string): void {
  const before = message.status;
  if (!cancel(message)) return;
  audit(changes.tx, { actor, action: 'messages.cancel', subject: message.id, before, after: message.status });
}
