// The verdict: each of the five promises, checked against what the carriers themselves saw.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '../../core/domain/message';
import { toMessage } from '../../core/store/messages';
import { campaignOf } from '../campaigns/helpers';
import type { Platform } from '../support/platform';
import { until } from '../support/until';
import { MINUTES } from './run';
import type { Stage } from './schedule';
import type { Notice, Traffic } from './traffic';

export const WINDOW = 8;
const PATIENCE_MS = 120_000;
/** The short run does not wait for the whole backlog to start. */
const SHORT_RUN_WORKFLOWS = 40;

type Row = Message & { recipient: string };

/** Nothing accepted is lost. Returns each notice's row, once all have ended and every receipt has been taken. */
export async function expectAllEnded({ cluster: { scenario }, carriers }: Stage, traffic: Traffic) {
  const numbers = traffic.notices.map(({ to }) => to);
  const sql = 'SELECT messages.*, recipient FROM messages JOIN message_contents USING (id) WHERE recipient = ANY($1)';
  const read = async (): Promise<Row[]> =>
    (await scenario.sql(sql, [numbers])).map((row) => ({ ...toMessage(row), recipient: row.recipient }));
  const ended = async () => {
    await sleep(500);
    const rows = await read();
    const open = rows.filter(({ status }) => status !== 'delivered' && status !== 'failed');
    const missing = numbers.length - rows.length;
    if (missing + open.length > 0) {
      throw new Error(JSON.stringify({ now: Date.now(), missing, open: open.length, some: open.slice(0, 5) }));
    }
    return carriers.every(({ counters }) => counters.receiptsAcknowledged >= counters.receipts);
  };
  await until('every message to end', ended, PATIENCE_MS);

  const rows = await read();
  expect(rows.map(({ recipient }) => recipient).sort()).toEqual(numbers.toSorted());
  const byNumber = new Map(rows.map((row) => [row.recipient, row]));
  expect(traffic.notices.filter(({ id, to }) => id && id !== byNumber.get(to)!.id)).toEqual([]);
  expect((await scenario.platform.call('GET', '/v1/stats')).byStatus).toMatchObject(await scenario.counts());
  return byNumber;
}

const submitsTo = ({ carriers }: Stage, to: string) =>
  carriers.flatMap((carrier) => carrier.submitsTo(to)).sort((a, b) => a.at - b.at);

/** No accidental duplicate, and the status is true. */
export function expectTheTruth(stage: Stage, notices: Notice[], rows: Map<string, Row>) {
  const wrong = notices.flatMap(({ to, text }) => {
    const { status, reason, progress } = rows.get(to)!;
    const { attempts } = progress;
    const shown = stage.carriers.flatMap((carrier) => carrier.handset(to));
    const submits = submitsTo(stage, to).map(({ at, account, fate }) => ({ at, account, ...fate }));
    const claimed = attempts.flatMap(({ parts }) => parts).filter(({ state }) => state !== 'waiting');
    const faults = {
      'shown twice': shown.length > 1,
      'another text': shown.some((one) => one !== text),
      'untrue status': status !== (shown.length > 0 ? 'delivered' : 'failed'),
      'untrue reason': (reason === 'vacant') !== submits.some(({ delivery }) => delivery === 'vacant'),
      'given up early': status === 'failed' && reason !== 'vacant' && attempts.length < 4,
      'too many attempts': attempts.length > 4,
      'a part written twice': submits.filter(({ response }) => response !== 'throttled').length > claimed.length,
    };
    const found = Object.entries(faults).flatMap(([name, isSo]) => (isSo ? name : []));
    return found.length > 0 ? JSON.stringify({ found, to, status, reason, attempts, submits }) : [];
  });
  expect(wrong).toEqual([]);
}

/**
 * Urgent first: between an urgent message's acceptance and its claim, its channel claims no more ordinary ones than a
 * claim or two that were already under way. Returns the longest backlog that one overtook on the wire.
 */
export function expectUrgentFirst(stage: Stage, notices: Notice[], rows: Map<string, Row>) {
  const firsts = notices.flatMap((notice) => {
    const [submit] = submitsTo(stage, notice.to);
    const [attempt] = rows.get(notice.to)!.progress.attempts;
    // One that a link swallowed, or a carrier throttled, waits by another rule.
    const isFirst = submit?.account === attempt.channel && Math.abs(submit.at - attempt.parts[0].at) < 1000;
    return isFirst ? { ...notice, account: submit.account, at: submit.at } : [];
  });
  const races = firsts
    .filter(({ isUrgent }) => isUrgent)
    .map(({ to, account, acceptedAt, at }) => {
      const rivals = firsts.filter((other) => !other.isUrgent && other.account === account);
      return {
        to,
        passedBy: rivals.filter((other) => other.at > acceptedAt! && other.at < at).length,
        overtook: rivals.filter((other) => other.acceptedAt! < acceptedAt! && other.at > at).length,
        waitedMs: Math.round(at - acceptedAt!),
      };
    });
  expect(races.filter(({ passedBy }) => passedBy > 4 * WINDOW)).toEqual([]);
  return Math.max(...races.map(({ overtook }) => overtook));
}

/** For as long as it keeps falling. */
async function untilNoBacklog(platform: Platform) {
  const backlog = async () => (await sleep(500).then(() => platform.call('GET', '/v1/system'))).workflowBacklog;
  for (let left; (left = await backlog()) > 0;) {
    await until(`the backlog to fall below ${left}`, async () => (await backlog()) < left, PATIENCE_MS);
  }
}

/** Every message and campaign is a workflow, which has ended with it. A lost store takes those that had ended before. */
export async function expectWorkflows(stage: Stage, traffic: Traffic, rows: Map<string, Row>) {
  const { platform } = stage.cluster.scenario;
  const outlived = (to: string) => submitsTo(stage, to).some(({ at }) => at > stage.lostAt + 1000);
  const all = [...rows.values()].filter(({ recipient }) => outlived(recipient));
  const chosen = all.filter((_, index) => MINUTES || index % Math.ceil(all.length / SHORT_RUN_WORKFLOWS) === 0);
  const wanted = new Set(chosen.map(({ id }) => `message-${id}`));
  for (const id of traffic.campaigns) {
    const { endedAt } = await campaignOf(stage.cluster.scenario, id).until({ status: 'completed' }, PATIENCE_MS);
    if (Date.parse(endedAt) > stage.lostAt + 1000) wanted.add(`campaign-${id}`);
  }
  const count = wanted.size;
  if (MINUTES) await untilNoBacklog(platform);
  // Asking for a message puts its workflow first in the relay's order.
  else for (const { id } of chosen) await platform.call('GET', `/v1/messages/${id}`);
  const completed = async () => {
    for (const id of [...wanted]) {
      if ((await platform.temporal().workflow.getHandle(id).describe()).status.name === 'COMPLETED') wanted.delete(id);
    }
    if (wanted.size > 0) throw new Error(await sleep(500, [...wanted].slice(0, 5).join()));
    return true;
  };
  await until('every workflow to end', completed, PATIENCE_MS);
  return count;
}
