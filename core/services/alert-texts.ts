// Keeps the duty numbers up to date on each matter. They are told its state rather than each of its turns, so an alert
// that flaps costs at most two texts in each quiet period, and the last text is always the truth.
import { alertRulesOf } from '../domain/alert-rules';
import { durationMs } from '../domain/duration';
import { Refusal } from '../domain/refusal';
import type { Rules } from '../domain/rules';
import { log } from '../runtime/log';
import { markAlertTextAccepted, putAlertText, readAlertTexts, type AlertText } from '../store/alert-texts';
import { matterKey, readLatestAlerts, readOpenAlerts, type Alert } from '../store/alerts';
import { tryLock } from '../store/locks';
import type { Intake } from './accept';
import type { Core } from './core';

/** The sender of these texts. No client's name can begin with an underscore. */
export const ALERT_CLIENT = '_alerts';

function nextText(alert: Alert, last: AlertText | undefined, { settings, zone }: Rules): AlertText | undefined {
  const { id, kind, subject, detail, openedAt, clearedAt } = alert;
  const { numbers, kinds, quietFor, clearAfter } = alertRulesOf(settings).duty;
  const now = Date.now();
  const when = (at: number): string => zone.format(at).slice(5, 16).replace('T', ' ');
  const common = { kind, subject, alert: id, accepted: false };
  if (last && !last.accepted) return undefined;

  if (last?.event === 'opened') {
    if (clearedAt === null || now - clearedAt < durationMs(clearAfter)) return undefined;
    const text = `Postrider: ${kind} on ${subject} cleared at ${when(clearedAt)}.`;
    const stillOnDuty = last.numbers.filter((number) => numbers.includes(number));
    return { ...common, event: 'cleared', alarmedAt: last.alarmedAt, text, numbers: stillOnDuty };
  }
  const wanted = clearedAt === null && numbers.length > 0 && (kinds?.includes(kind) ?? true);
  if (!wanted || (last && now - last.alarmedAt < durationMs(quietFor))) return undefined;
  const text = `Postrider ALERT: ${kind} on ${subject} since ${when(openedAt)}. ${[...detail].slice(0, 160).join('')}`;
  return { ...common, event: 'opened', alarmedAt: now, text, numbers };
}

/** Stores the texts that have fallen due, and returns all that intake has yet to accept. */
function planTexts(core: Core): Promise<AlertText[]> {
  return core.db.transaction(async (tx) => {
    if (!(await tryLock(tx, 'alerts'))) return [];
    const [texts, open] = await Promise.all([readAlertTexts(tx), readOpenAlerts(tx)]);
    const told = new Map(texts.map((text) => [matterKey(text), text]));
    const matters = new Map([...texts, ...open].map((matter) => [matterKey(matter), matter]));
    const latest = await readLatestAlerts(tx, [...matters.values()]);
    const fresh = latest.flatMap((alert) => nextText(alert, told.get(matterKey(alert)), core.rules) ?? []);
    for (const text of fresh) putAlertText(tx, text);
    return [...texts.filter(({ accepted }) => !accepted), ...fresh];
  });
}

/** The references make a text that is handed in twice, after a crash or by two workers, one message. */
export async function textAlerts(core: Core, intake: Intake): Promise<void> {
  for (const planned of await planTexts(core)) {
    const { kind, subject, alert, event, text, numbers } = planned;
    const { category } = alertRulesOf(core.rules.settings).duty;
    const inputs = numbers.map((to, place) => ({
      to,
      category,
      text,
      reference: `alert-${alert}-${event}-${place}`,
    }));
    for (const answer of inputs.length > 0 ? await intake.accept(ALERT_CLIENT, inputs) : []) {
      if (answer instanceof Refusal) log.error({ kind, subject }, `an alert could not be texted: ${answer.message}`);
    }
    await markAlertTextAccepted(core.db, planned);
  }
}
