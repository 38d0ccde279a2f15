// What an administrator does to a webhook, besides setting it.
import { newWebhookSecret } from '../../runtime/secrets';
import { audit } from '../../store/audit';
import { positionBefore, readLogEnds } from '../../store/event-log';
import { moveCursor, readWebhookStates, replaceSecret, type WebhookState } from '../../store/webhooks';
import { noSuchSetting } from '../change-settings';
import type { Core } from '../core';
import { requireInLog } from '../read-events';

export async function findWebhookState(core: Core, name: string): Promise<WebhookState> {
  const state = (await readWebhookStates(core.db)).find((candidate) => candidate.name === name);
  if (!state) throw noSuchSetting('webhooks', name);
  return state;
}

/** Delivers from an instant or a position on, at once. With neither, from where the webhook is. Returns its cursor. */
export async function replay(
  core: Core,
  actor: string,
  name: string,
  { from, after }: { from?: number; after?: number },
): Promise<number> {
  const { cursor: before } = await findWebhookState(core, name);
  if (after !== undefined) requireInLog('after', after, await readLogEnds(core.db));
  const cursor = from === undefined ? (after ?? before) : await positionBefore(core.slowDb, from);
  await core.db.transaction((tx) => {
    moveCursor(tx, name, cursor);
    audit(tx, { actor, action: 'webhooks.replay', subject: name, before: { cursor: before }, after: { cursor } });
    return tx.finish();
  });
  return cursor;
}

/** Returns the new secret. The old one signs too for `overlapMs`, so the receiver can change over without a gap. */
export async function rotateSecret(core: Core, actor: string, name: string, overlapMs: number): Promise<string> {
  await findWebhookState(core, name);
  const secret = newWebhookSecret();
  await core.db.transaction((tx) => {
    replaceSecret(tx, name, core.vault.seal(secret), overlapMs);
    audit(tx, { actor, action: 'webhooks.rotate', subject: name });
    return tx.finish();
  });
  return secret;
}
