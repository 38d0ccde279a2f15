import { HOLD_MS, type InboundMessage, type InboundState } from '../core/domain/inbound/message';
import type { Core } from '../core/services/core';
import type { Answerer } from '../core/services/inbound/answerer';
import { readInbound } from '../core/store/inbound';

export interface InboundActivities {
  /** Takes the message over if nobody holds it or its deadline has passed. Null once it has been erased. */
  reviewInbound(this: void, id: string): Promise<InboundState | null>;
}

function stateOf(message: InboundMessage | undefined): InboundState | null {
  if (!message) return null;
  const { id, outcome, reply, deadline, heldUntil } = message;
  return { id, outcome, reply, deadline, heldUntil };
}

export function createInboundActivities(core: Core, answerer: Answerer): InboundActivities {
  return {
    async reviewInbound(id) {
      const message = await readInbound(core.db, id);
      const now = Date.now();
      if (!message || message.outcome || now < Math.min(message.heldUntil, message.deadline)) return stateOf(message);
      const answering = answerer.answer(message);
      // A look-up can take until the deadline, and urgent messages need this activity's slot meanwhile.
      if (now < message.deadline) return stateOf({ ...message, heldUntil: now + HOLD_MS });
      await answering;
      return stateOf(await readInbound(core.db, id));
    },
  };
}
