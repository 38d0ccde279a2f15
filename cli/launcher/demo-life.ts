// What makes the demo look alive: a week's history, campaigns, conversations, and a trickle of notices.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS, MINUTE_MS } from '../../core/domain/duration';
import { timeOfId } from '../../core/domain/message-id';
import { CARRIERS } from '../../core/domain/names';
import type { Settings } from '../../core/runtime/settings';
import { Intake } from '../../core/services/accept';
import { Core } from '../../core/services/core';
import { findIds } from '../../core/store/search';
import { SAMPLE_EVERY_MS, SAMPLES_KEPT_MS, storeSamples, takeSample, type Sample } from '../../core/store/traffic';
import type { ApiClient } from '../client';
import type { DemoCarriers } from './demo';
import { storeHistory } from './demo-history';
import { CLIENTS, customer, noticesAt, pick, troubleOf, yuan } from './demo-notices';

const HISTORY = { days: 7, perHour: 300 };
/** Each message is a workflow, so the trickle is kept thin. */
const PER_MINUTE = 12;

/** By customer. None comes from a number that a visitor is asked to try, whose answer would then be dropped as a repeat. */
const TEXTS_IN = [
  [14, 'DF'],
  [15, '抄表'],
  [16, 'JT'],
  [17, 'WT 发票'],
  [19, '我家楼道的灯不亮了，请问找谁修？'],
  [14, 'DK'],
  [8, 'TD'],
] as const;

/** The accounts that the keywords know. */
const ACCOUNTS = { 14: '3700001234', 15: '3700005678', 16: '3700009012' };

/** Gives the live chart a past at the trickle's rate, in place of the leap that storing the history made in the totals. */
async function backdateSamples({ db }: Core): Promise<void> {
  const samples = [await takeSample(db)];
  while (samples.length < SAMPLES_KEPT_MS / SAMPLE_EVERY_MS) {
    const { at, accepted, parts, delivered, failed } = samples.at(-1) as Sample;
    const count = randomInt((2 * PER_MINUTE * SAMPLE_EVERY_MS) / MINUTE_MS + 1);
    const lost = Number(count > 0 && Math.random() < 0.03);
    samples.push({
      at: at - SAMPLE_EVERY_MS,
      accepted: accepted - count,
      parts: parts - count,
      delivered: delivered - count + lost,
      failed: failed - lost,
    });
  }
  await db.transaction((tx) => storeSamples(tx, samples, Date.now() + MINUTE_MS));
}

/** Leaves the live chart one sample, which is yet to come. Until then no other is taken, and no rate is shown. */
async function suspendSamples({ db }: Core, sample: Sample): Promise<void> {
  const at = Date.now() + MINUTE_MS / 2;
  await db.transaction((tx) => storeSamples(tx, [{ ...sample, at }], at + MINUTE_MS));
}

async function fillHistory(core: Core, signal: AbortSignal): Promise<void> {
  const until = Date.now();
  // After a restart, only the time since the last run.
  const [last] = ((await findIds(core.slowDb, { client: 'outages' }, 1).next()).value ?? []) as string[];
  const from = Math.max(core.zone.startOf('day', until - (HISTORY.days - 1) * DAY_MS), last ? timeOfId(last) + 1 : 0);
  // Or the history would count as traffic while it is stored.
  const sample = await takeSample(core.db);
  await suspendSamples(core, sample);
  for await (const stored of storeHistory(core, { from, until, perHour: HISTORY.perHour })) {
    if (stored === 0) continue;
    signal.throwIfAborted();
    await suspendSamples(core, sample);
  }
  await backdateSamples(core);
}

/** Returns its address. */
async function addCampaign(api: ApiClient, campaign: object, rows: object[]): Promise<string> {
  const { id } = await api.call<{ id: string }>('POST', '/v1/campaigns', campaign);
  const recipients = rows.map((row) => ({ ...row, params: { 金额: yuan() } }));
  await api.call('PUT', `/v1/campaigns/${id}/recipients/pages/1`, { recipients });
  await api.call('POST', `/v1/campaigns/${id}/recipients`, { pages: 1 });
  return `/v1/campaigns/${id}`;
}

const customers = (count: number, first: number): object[] =>
  Array.from({ length: count }, (_, row) => customer(first + row));

/** Slow, so that there is a campaign to watch, pause and cancel. */
async function startBills(api: ApiClient): Promise<void> {
  const text = '尊敬的客户，您上月电费为${金额}元，回复DF可查询明细。';
  const bills = { name: '历下区电费账单', category: 'demo-bill', text, ratePerSecond: 0.1 };
  await api.call('POST', `${await addCampaign(api, bills, customers(120, randomInt(30_000, 900_000)))}/start`);
}

/** Something for each page, on the first start. */
async function addSamples(api: ApiClient, core: Core, carriers: DemoCarriers): Promise<void> {
  const restored = { name: '滨江小区复电通知', category: 'power-restored', text: '滨江小区已恢复供电，感谢您的理解。' };
  await api.call('POST', `${await addCampaign(api, restored, customers(8, 20))}/start`);
  const arrears = {
    name: '历城区欠费提醒',
    category: 'arrears',
    text: '您尚有电费${金额}元未缴，请于本月25日前缴清。',
  };
  await addCampaign(api, arrears, [...customers(320, 20_000), { to: '0531-88886666' }, { to: '1390000123' }]);

  for (const [serial, account] of Object.entries(ACCOUNTS)) {
    const number = customer(Number(serial)).to;
    await api.call('POST', '/v1/subscriptions', { number, account, category: 'bill', evidence: 'Sample data' });
  }
  for (const said of TEXTS_IN) textIn(core, carriers, said);
  await api.call('PUT', `/v1/numbers/${customer(7).to}`, { blocked: true, note: 'Sample data' });

  // A failed run to resume. It is of the month before last, which leaves last month's for the visitor.
  const { zone } = core;
  const dataDate = zone.format(zone.startOf('month', zone.startOf('month', Date.now()) - 1) - 1).slice(0, 10);
  await api.call('POST', '/v1/pipelines/month-end/runs', { dataDate, params: { failOnce: '济阳' } });
}

function textIn({ rules }: Core, carriers: DemoCarriers, [serial, text]: (typeof TEXTS_IN)[number]): void {
  const { to } = customer(serial);
  carriers
    .simulatorOf(rules.carrierOf(to) ?? undefined)
    .sendInbound({ from: to.replace('+86', ''), to: '95598', text });
}

async function trickle(core: Core, carriers: DemoCarriers, signal: AbortSignal): Promise<never> {
  const intake = new Intake(core);
  for (;;) {
    await sleep(randomInt((2 * MINUTE_MS) / PER_MINUTE), undefined, { signal });
    const notice = noticesAt(core.rules, Date.now())?.();
    if (!notice) continue;
    const { client, ...message } = notice;
    // The database may be restarting. The next notice will do as well.
    await intake.accept(client, [message]).catch(() => undefined);
    if (Math.random() < 0.01) textIn(core, carriers, pick(TEXTS_IN.slice(0, 4)));
  }
}

/** Runs until `signal` aborts. */
export async function liven(
  api: ApiClient,
  settings: Settings,
  carriers: DemoCarriers,
  signal: AbortSignal,
): Promise<void> {
  for (const carrier of CARRIERS) {
    carriers.simulatorOf(carrier).setScript(({ to }) => {
      const trouble = troubleOf(to);
      return trouble && { delivery: trouble === 'vacant' ? 'vacant' : 'failed' };
    });
  }
  await api.call('POST', '/v1/settings/apply', { clients: CLIENTS });
  const core = await Core.open(settings, 'demo');
  try {
    const { items } = await api.call<{ items: { status: string }[] }>('GET', '/v1/campaigns');
    if (items.length === 0) await addSamples(api, core, carriers);
    if (!items.some(({ status }) => status === 'running')) await startBills(api);
    await fillHistory(core, signal);
    await trickle(core, carriers, signal);
  } finally {
    await core.close();
  }
}
