import { COLORS, statusText, type Sums } from '../../kit';
import { Chart, PALE, type Series } from '../../kit/chart';
import { stepOf, stepsOf, type Span } from './period';
import { t } from './texts';

/** The last is for all the groups that have no colour of their own. */
const GROUP_COLORS = ['#3b73e8', '#22a5a0', '#f0a63a', '#8b6be0', '#e8709a', '#7fb4f5', '#c3cad6'];

export const groupColor = (rank: number): string => GROUP_COLORS[Math.min(rank, GROUP_COLORS.length - 1)]!;

interface Props {
  span: Span;
  rows: Sums[];
}

function byStep({ span, rows }: Props) {
  const steps = stepsOf(span);
  const rowsOf = new Map<string, Sums[]>(steps.map((step) => [step, []]));
  for (const row of rows) rowsOf.get(stepOf(row.start ?? '', span.per))?.push(row);
  const cut = span.per === 'month' ? 0 : steps.length <= 24 && span.per === 'hour' ? 11 : 5;
  return {
    labels: steps.map((step) => step.slice(cut)),
    sum: (amount: (row: Sums) => number): number[] =>
      [...rowsOf.values()].map((some) => some.reduce((total, row) => total + amount(row), 0)),
  };
}

export function VolumeChart(props: Props) {
  const { labels, sum } = byStep(props);
  const [delivered, failed] = [sum(({ byStatus }) => byStatus.delivered), sum(({ byStatus }) => byStatus.failed)];
  const others = sum(({ messages, byStatus }) => messages - byStatus.delivered - byStatus.failed);
  const rates = delivered.map((count, at) => (count + failed[at]! > 0 ? count / (count + failed[at]!) : null));
  const series: Series[] = [
    { name: statusText('delivered'), kind: 'bar', color: PALE, values: delivered },
    { name: statusText('failed'), kind: 'bar', color: COLORS.bad, values: failed },
    { name: t('other'), kind: 'bar', color: '#d5dae3', values: others },
    { name: t('deliveryRate'), kind: 'share', color: COLORS.good, values: rates },
  ];
  return <Chart label={t('volume')} labels={labels} series={series} height={240} />;
}

export interface Group {
  name: string;
  has: (row: Sums) => boolean;
}

/** `groups` come largest first. */
export function GroupChart({ groups, ...props }: Props & { groups: Group[] }) {
  const { labels, sum } = byStep(props);
  const shown = groups.length > GROUP_COLORS.length ? groups.slice(0, GROUP_COLORS.length - 1) : groups;
  const rest: Group = { name: t('other'), has: (row) => !shown.some(({ has }) => has(row)) };
  const series = (shown === groups ? groups : [...shown, rest]).map(({ name, has }, rank): Series => ({
    name,
    kind: 'bar',
    color: groupColor(rank),
    values: sum((row) => (has(row) ? row.messages : 0)),
  }));
  return <Chart label={t('breakdown')} labels={labels} series={series} />;
}
