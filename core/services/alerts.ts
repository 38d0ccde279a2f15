import { alertRulesOf, type AlertKind } from '../domain/alert-rules';
import { durationMs, MINUTE_MS } from '../domain/duration';
import { firstKeptMonth } from '../domain/retention';
import type { Rules } from '../domain/rules';
import { log } from '../runtime/log';
import {
  matterKey,
  readChannelsWithHeldResends,
  readOpenAlerts,
  readTraffic,
  reconcileAlerts,
  trackConditions,
  type Condition,
} from '../store/alerts';
import { readProblems } from '../store/archives/records';
import { readChannelStates } from '../store/channel-states';
import type { Transaction } from '../store/database';
import { tryLock } from '../store/locks';
import { appendAlerts } from '../store/new-events';
import { readTotals } from '../store/tallies';
import { readWebhookStates } from '../store/webhooks';
import { ALERT_CLIENT } from './alert-texts';
import type { Core } from './core';
import { findInPipelines } from './pipelines/alerts';

/** The subject of the alerts that are about no one channel. */
const PLATFORM = 'platform';

/** An open alert clears only below this share of its threshold, so that a figure that hovers does not flap. */
const CLEARS_BELOW = 0.8;

/** Longer than a receiver's restart. */
const WEBHOOK_PATIENCE_MS = 15 * MINUTE_MS;

/** A gateway repeats its complaint every few seconds, for as long as it runs. */
const COMPLAINT_MS = 10_000;

/** `after` is how long it must hold before it is an alert. */
type Finding = Condition & { after?: string };

async function findInChannels(tx: Transaction, { settings }: Rules): Promise<Finding[]> {
  const { channelDown, channelBlocked } = alertRulesOf(settings);
  const [states, held] = await Promise.all([readChannelStates(tx), readChannelsWithHeldResends(tx)]);
  const found = held.map((subject): Finding => ({
    kind: 'receipts_broken',
    subject,
    detail: 'Most attempts on this channel got no receipt, so their resends are held',
  }));
  for (const { name: subject, state, blocked, details } of states) {
    const error = details.lastError?.message;
    if (state === 'faulted' || state === 'probing')
      found.push({ kind: 'channel_faulted', subject, detail: error ?? '' });
    if (details.wrongSecret && Date.now() - details.wrongSecret.at < COMPLAINT_MS) {
      const detail = `${details.wrongSecret.gateway} has another POSTRIDER_SECRET than the password was saved under`;
      found.push({ kind: 'wrong_secret', subject, detail });
    }
    const channel = settings.channels.get(subject);
    if (!channel || channel.paused) continue;
    if (state === 'down') {
      const detail = `The channel has no link${error ? `. Its last error: ${error}` : ''}`;
      found.push({ kind: 'channel_down', subject, detail, ...channelDown });
    } else if (blocked) {
      const detail = "The channel's queue is full, so it takes only high priority";
      found.push({ kind: 'channel_blocked', subject, detail, ...channelBlocked });
    }
  }
  return found;
}

async function findInTraffic(tx: Transaction, { settings, zone }: Rules, open: Set<string>): Promise<Finding[]> {
  const { resendRate, attemptsExhausted, workflowBacklog } = alertRulesOf(settings);
  const found: Finding[] = [];
  const watch = (kind: AlertKind, value: number, threshold: number, detail: string, after?: string): void => {
    const finding = { kind, subject: PLATFORM, detail, after };
    if (value >= threshold * (open.has(matterKey(finding)) ? CLEARS_BELOW : 1)) found.push(finding);
  };

  // A resend counts against the hour of its message. By the hour in which it left, the quiet after every bill run
  // would be nearly all resends.
  for (const [kind, rule, amount, what] of [
    ['resend_rate', resendRate, 'resends', 'resends'],
    ['attempts_exhausted', attemptsExhausted, 'exhausted', 'out of attempts'],
  ] as const) {
    const traffic = await readTraffic(tx, zone.startOfHour(Date.now() - durationMs(rule.window)), ALERT_CLIENT);
    if (traffic.sent < rule.minMessages) continue;
    const percent = (100 * traffic[amount]) / traffic.sent;
    const detail = `${traffic[amount]} ${what} in ${traffic.sent} messages (${percent.toFixed(1)}%) within ${rule.window}`;
    watch(kind, percent, rule.percent, detail);
  }
  const { unstarted } = await readTotals(tx);
  const detail = `${unstarted} messages wait for their workflow to start`;
  watch('workflow_backlog', unstarted, workflowBacklog.messages, detail, workflowBacklog.after);
  return found;
}

async function findInWebhooks(tx: Transaction): Promise<Finding[]> {
  return (await readWebhookStates(tx))
    .filter(({ failingSince }) => failingSince !== null && Date.now() - failingSince >= WEBHOOK_PATIENCE_MS)
    .map(({ name }) => ({ kind: 'webhook_failing', subject: name, detail: 'The receiver takes no deliveries' }));
}

function findRestore({ settings: { restore } }: Rules): Finding[] {
  if (!restore?.open) return [];
  const detail = `${restore.cause}. What was unfinished may have gone since, and is held: see \`postrider restored\``;
  return [{ kind: 'restored', subject: PLATFORM, detail }];
}

async function findInArchives(tx: Transaction, { settings }: Rules): Promise<Finding[]> {
  return (await readProblems(tx, firstKeptMonth(settings))).map((problem) => ({ kind: 'archive_failed', ...problem }));
}

/** Opens an alert for each condition that has lasted, and clears those whose condition has passed. */
export async function checkAlerts(core: Core): Promise<void> {
  const changed = await core.db.transaction(async (tx) => {
    // Looking under the lock keeps two workers from undoing each other with old news.
    if (!(await tryLock(tx, 'alerts'))) return [];
    const open = new Set((await readOpenAlerts(tx)).map(matterKey));
    const found = [
      ...(await findInChannels(tx, core.rules)),
      ...(await findInTraffic(tx, core.rules, open)),
      ...(await findInPipelines(tx, core.rules)),
      ...(await findInWebhooks(tx)),
      ...findRestore(core.rules),
      ...(await findInArchives(tx, core.rules)),
    ];
    const heldMs = await trackConditions(tx, found);
    const hasLasted = ({ after, ...matter }: Finding): boolean =>
      !after || open.has(matterKey(matter)) || (heldMs.get(matterKey(matter)) ?? 0) >= durationMs(after);
    const alerts = await reconcileAlerts(tx, found.filter(hasLasted));
    appendAlerts(tx, alerts);
    return alerts;
  });
  for (const { kind, subject, detail, clearedAt } of changed) {
    if (clearedAt) log.info({ kind, subject }, 'alert cleared');
    else log.warn({ kind, subject }, `alert: ${detail}`);
  }
}
