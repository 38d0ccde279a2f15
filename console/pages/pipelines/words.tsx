// The states and kinds of runs, steps and units.
import { defineTexts, StatusTag, type Item, type Reply, type Tone } from '../../kit';

export type Pipeline = Item<'/v1/pipelines'>;
export type Run = Reply<'/v1/runs/{id}'>;
export type Step = Run['steps'][number];
export type Unit = Step['units'][number];
export type State = Run['status'] | Step['status'] | Unit['status'];
export type Kind = NonNullable<Step['kind']>;

export const TONES: Record<State, Tone> = {
  failed: 'bad',
  unknown: 'warn',
  running: 'busy',
  committing: 'busy',
  waiting: 'waiting',
  pending: 'idle',
  succeeded: 'good',
  skipped: 'idle',
  canceled: 'idle',
};

export const stateText = defineTexts<State>({
  pending: ['Not started', '未开始'],
  waiting: ['Waiting', '等待中'],
  running: ['Running', '运行中'],
  committing: ['Committing', '提交中'],
  succeeded: ['Succeeded', '成功'],
  failed: ['Failed', '失败'],
  unknown: ['Unknown', '结果未知'],
  skipped: ['Skipped', '已跳过'],
  canceled: ['Canceled', '已取消'],
});

export function StateTag({ state }: { state: State }) {
  return <StatusTag tone={TONES[state]}>{stateText(state)}</StatusTag>;
}

export const KINDS: Kind[] = ['call', 'sql', 'http', 'wait', 'campaign'];

export const kindText = defineTexts<Kind>({
  call: ['Procedure', '存储过程'],
  sql: ['SQL', 'SQL'],
  http: ['HTTP call', 'HTTP 调用'],
  wait: ['Wait for data', '等待数据'],
  campaign: ['Campaign', '群发'],
});

export const withKind = (step: Pipeline['steps'][number]) => ({ ...step, kind: KINDS.find((kind) => step[kind]) });

export const triggerText = defineTexts<Run['trigger']>({
  manual: ['By hand', '手动'],
  schedule: ['Schedule', '定时'],
  event: ['Event', '事件'],
  upstream: ['Upstream', '上游'],
  backfill: ['Backfill', '补跑'],
  'one-off': ['One-off', '临时'],
});

export const dateRuleText = defineTexts<NonNullable<Pipeline['schedule']>['dataDate']>({
  today: ['Today', '当天'],
  yesterday: ['Yesterday', '前一天'],
  'this-month': ['This month', '本月'],
  'last-month': ['Last month', '上月'],
});

export const heldText = defineTexts<string>({
  changed: ['Its number or text has changed', '号码或内容有变'],
  canceled: ['Canceled before it could arrive', '送达前已被取消'],
  forgotten: ['The earlier run is too old to compare with', '此前的运行过于久远，无法比对'],
});

export const unitCount = ({ byStatus }: Step): number => Object.values(byStatus).reduce((sum, count) => sum + count, 0);

/** The messages of a campaign step that only an approval keeps from going. */
export const awaitingApproval = ({ status, report }: Step): number | undefined =>
  status === 'waiting' && report ? report.fresh - report.rejected : undefined;

export const shown = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
