// From parts to stored messages. This runs in the commit that the carrier's acknowledgement waits for, so an opt-out
// holds from that moment, in the order in which the customer texted, whatever else is down.
import { durationMs } from '../../domain/duration';
import { DOUBTED, followsBreak, mayBeStale, optInOf, type Hearing } from '../../domain/inbound/doubt';
import {
  addPart,
  keyOf,
  senderOf,
  textOf,
  type HeardInbound,
  type PartSet,
  type WholeText,
} from '../../domain/inbound/joining';
import { accountsMeant, changesConsent, type Command } from '../../domain/inbound/keywords';
import { HOLD_MS, type InboundMessage } from '../../domain/inbound/message';
import { inboundRulesOf, takesAccount } from '../../domain/inbound/settings';
import { newId } from '../../domain/message-id';
import type { Rules } from '../../domain/rules';
import { readChannelStates } from '../../store/channel-states';
import type { Transaction } from '../../store/database';
import { addInbound } from '../../store/inbound';
import { readOverdueSets, readPartSets, writePartSets } from '../../store/inbound-parts';
import { takeLock } from '../../store/locks';
import { appendReceived } from '../../store/new-events';
import { readBoundAccounts, searchConsents, setStopped, subscribe, type Proof } from '../../store/subscriptions';
import type { Core } from '../core';

export { inboundWorkflowId } from '../../../workflows/contract';

const OVERDUE_PAGE = 500;
/** Of one number. */
const LATEST_CONSENTS = 1000;

interface HeardText {
  whole: WholeText;
  /** Of its last part. */
  hearing: Hearing;
}

async function isDoubted(tx: Transaction, { whole, hearing }: HeardText, command: Command): Promise<boolean> {
  const category = optInOf(command);
  if (category === undefined || !followsBreak(hearing)) return false;
  const latest = await searchConsents(tx, { number: whole.from }, LATEST_CONSENTS);
  return mayBeStale(category, hearing, latest.toReversed());
}

async function changeConsent(
  tx: Transaction,
  { id, from, text }: InboundMessage,
  command: Command,
  heardAt: number,
): Promise<void> {
  const proof: Proof = { via: 'keyword', actor: id, evidence: text, heardAt };
  if (!command.rule) return setStopped(tx, from, command.name === '_stop', proof);
  const { action, category = '' } = command.rule;
  if (action === 'subscribe') {
    const accounts = takesAccount(command.rule)
      ? accountsMeant(command.account, await readBoundAccounts(tx, from))
      : [''];
    if (accounts.length === 0) return;
    await subscribe(
      tx,
      accounts.map((account) => ({ number: from, account, category })),
      proof,
    );
  }
  setStopped(tx, from, action === 'unsubscribe', proof, category);
}

/** The caller holds the new messages, and is to answer them once they are committed. */
async function passOn(tx: Transaction, rules: Rules, texts: HeardText[]): Promise<InboundMessage[]> {
  const now = Date.now();
  const messages: InboundMessage[] = [];
  for (const heard of texts) {
    const { whole, hearing } = heard;
    const command = rules.keywords.read(whole);
    const doubted = command !== undefined && (await isDoubted(tx, heard, command));
    const message: InboundMessage = {
      ...whole,
      id: newId(),
      keyword: doubted ? DOUBTED : (command?.name ?? null),
      deadline: now + durationMs(command?.rule?.deadline ?? inboundRulesOf(rules.settings).deadline),
      heldUntil: now + HOLD_MS,
      outcome: null,
      reply: null,
      error: null,
      answeredAt: null,
    };
    messages.push(message);
    if (command && changesConsent(command) && !doubted) await changeConsent(tx, message, command, hearing.at);
    appendReceived(tx, { id: message.id, ...whole, keyword: message.keyword }, command?.rule?.client);
  }
  addInbound(tx, messages);
  return messages;
}

/** Stores parts, and returns the messages that they complete. The same parts again complete none. */
export async function receiveParts(tx: Transaction, rules: Rules, heard: HeardInbound[]): Promise<InboundMessage[]> {
  const parts = heard.map((given) => {
    const part = { ...given, from: senderOf(given.from) };
    return { ...part, key: keyOf(part, changesConsent(rules.keywords.read({ text: part.text, incomplete: false }))) };
  });
  // Or two gateways with half of a text each would both wait for the other half.
  takeLock(tx, 'joining');
  const [stored, channels] = await Promise.all([
    readPartSets(
      tx,
      parts.map(({ key }) => key),
    ),
    readChannelStates(tx),
  ]);
  const known = new Map(stored.map((set) => [set.key, set]));
  const changed = new Map<string, PartSet>();
  const withinMs = durationMs(inboundRulesOf(rules.settings).repeatWithin);
  const texts = parts.flatMap((part) => {
    const receivingSince = channels.find(({ name }) => name === part.channel)?.receivingSince ?? null;
    const added = addPart(changed.get(part.key) ?? known.get(part.key), part, { withinMs, receivingSince });
    if (added) changed.set(part.key, added.set);
    return (added?.texts ?? []).map((whole) => ({ whole, hearing: part }));
  });
  writePartSets(tx, [...changed.values()]);
  return passOn(tx, rules, texts);
}

/** Passes on the texts that have waited too long for a part. */
export async function passOverdue({ db, rules }: Core): Promise<InboundMessage[]> {
  const before = Date.now() - durationMs(inboundRulesOf(rules.settings).joinWithin);
  if ((await readOverdueSets(db, before, 1)).length === 0) return [];
  return db.transaction(async (tx) => {
    takeLock(tx, 'joining');
    const sets = await readOverdueSets(tx, before, OVERDUE_PAGE);
    writePartSets(
      tx,
      sets.map((set) => ({ ...set, passed: true })),
    );
    // None of them can be an opt-in, since each lacks a part.
    const hearing = { at: Date.now(), unbrokenSince: 0 };
    return passOn(
      tx,
      rules,
      sets.map((set) => ({ whole: textOf(set), hearing })),
    );
  });
}
