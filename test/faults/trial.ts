// What the fault tests share: a carrier that misbehaves, 2,000 notices, and the verdict from the carrier's own log.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Faults, Simulator } from '../../core/carriers/simulator/simulator';
import type { Progress } from '../../core/domain/message';
import type { Scenario } from '../support/scenario';
import { until } from '../support/until';

export const SEED = Number(process.env.FAULT_SEED ?? 1);
export const MESSAGES = 2000;
export const TIMEOUT_MS = 4000;

/** Every fault but receipts that are lost, or later than the timeout. */
export const FAULTS: Faults = {
  errors: 0.02,
  errorThenDelivery: 0.02,
  lostResponses: 0.02,
  throttles: 0.003,
  failedDeliveries: 0.03,
  deadNumbers: ['77'],
  earlyReceipts: 0.1,
  lateReceipts: 0.05,
  lateReceiptMs: TIMEOUT_MS / 4,
  repeatedReceipts: 0.1,
  latencyMs: 5,
  droppedLinks: 0.001,
  silentLinks: 0.001,
  idSpelling: 'hex_to_dec',
};

export const LINK = { window: 32, responseTimeout: '700ms', keepAlive: '500ms' };

/** As in the defaults, the resend period equals the timeout. One notice in ten has three parts. */
export async function prepareNotices(scenario: Scenario, channel: string) {
  await scenario.platform.call('PUT', '/v1/receipt-codes/simulator', { codes: { '001': 'vacant' } });
  const period = `${TIMEOUT_MS}ms`;
  const category = await scenario.addCategory({
    channels: [channel],
    receiptTimeout: period,
    resend: { every: period },
  });
  return Array.from({ length: MESSAGES }, (_, index) => ({
    to: scenario.number(),
    category,
    text: `Bill ${index}${index % 10 === 0 ? '电费'.repeat(75) : ''}`,
    reference: `bill-${index}`,
  }));
}

type Notice = Awaited<ReturnType<typeof prepareNotices>>[number];

/** As a billing system would: the same batch again, until it is accepted. */
export const hand = ({ platform }: Scenario, messages: Notice[]) =>
  until('a batch to be accepted', () => platform.call('POST', '/v1/messages/batch', { messages }), 60_000);

/** Waits for every message to end and every receipt to be taken, and checks each against what the carriers did. */
export async function expectTheTruth(scenario: Scenario, carriers: Simulator[], notices: Notice[]) {
  const ended = async () => {
    await sleep(500);
    const { byStatus } = await scenario.platform.call('GET', '/v1/stats');
    if (byStatus.delivered + byStatus.failed >= notices.length) return byStatus;
    const some = await scenario.sql(`SELECT * FROM messages WHERE status NOT IN ('delivered', 'failed') LIMIT 5`);
    throw new Error(JSON.stringify({ seed: SEED, now: Date.now(), byStatus, some }));
  };
  const byStatus = await until('every message to end', ended, 240_000);
  const rows = await scenario.sql(
    'SELECT recipient, status, reason, progress FROM messages JOIN message_contents USING (id)',
  );
  expect(rows).toHaveLength(notices.length);
  expect(byStatus).toMatchObject(await scenario.counts());

  const texts = new Map(notices.map(({ to, text }) => [to, text]));
  const wrong = rows.flatMap(({ recipient, status, reason, progress }) => {
    const { attempts } = progress as Progress;
    const shown = carriers.flatMap((carrier) => carrier.handset(recipient));
    const fates = carriers.flatMap((carrier) => carrier.submitsTo(recipient)).map(({ fate }) => fate);
    const claimed = attempts.flatMap(({ parts }) => parts).filter(({ state }) => state !== 'waiting');
    const faults = {
      'shown twice': shown.length > 1,
      'another text': shown.some((text) => text !== texts.get(recipient)),
      'untrue status': status !== (shown.length > 0 ? 'delivered' : 'failed'),
      'untrue reason': (reason === 'vacant') !== fates.some(({ delivery }) => delivery === 'vacant'),
      'given up early': status === 'failed' && reason !== 'vacant' && attempts.length < 4,
      'too many attempts': attempts.length > 4,
      'a part written twice': fates.filter(({ response }) => response !== 'throttled').length > claimed.length,
    };
    const found = Object.entries(faults).flatMap(([name, isSo]) => (isSo ? name : []));
    return found.length > 0 ? JSON.stringify({ seed: SEED, found, recipient, status, reason, attempts, fates }) : [];
  });
  expect(wrong).toEqual([]);

  const resent = rows.filter(({ progress }) => progress.attempts.length > 1).length;
  if (process.env.FAULT_SEED) console.log({ seed: SEED, ...byStatus, resent, ...carriers[0].counters });
  expect(resent).toBeGreaterThan(0);
}
