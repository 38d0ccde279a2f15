// Where a chart's axes, bars and lines go, in pixels.
import { formatCount } from './format';

export interface Series {
  name: string;
  color: string;
  /** Bars are stacked. A share is a line from 0 to 1, on an axis of its own. */
  kind: 'bar' | 'line' | 'area' | 'share';
  values: (number | null)[];
}

type Point = [x: number, y: number];

export interface Layout {
  top: number;
  bottom: number;
  left: number;
  right: number;
  xOf: (step: number) => number;
  stepAt: (x: number) => number;
  counts: { text: string; y: number }[];
  shares: { text: string; y: number }[];
  labels: { text: string; x: number }[];
  bars: { color: string; path: string }[];
  lines: { color: string; kind: Series['kind']; points: (Point | null)[]; path: string }[];
}

const MARGIN = { top: 15, bottom: 19, shares: 42, bare: 4 };
/** About the width of a digit on an axis. */
const DIGIT = 6;
const MAX_BAR = 48;

/** Round whole numbers from 0 to at least `most`, in about four steps. */
function ticksTo(most: number): number[] {
  const rough = Math.max(1, most / 4);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 3, 5].find((round) => rough / power < round * 1.4) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, at) => at * step);
}

/** The curve is level at each point, so that it never overshoots one. A missing point leaves a gap. */
function curveThrough(points: (Point | null)[]): string {
  const pieces = points.map((point, at) => {
    const last = points[at - 1];
    if (!point) return '';
    if (!last) return `M${point.join()}`;
    const pull = (point[0] - last[0]) * 0.3;
    return `C${last[0] + pull},${last[1]} ${point[0] - pull},${point[1]} ${point.join()}`;
  });
  return pieces.join('');
}

export function layOut(labels: string[], series: Series[], width: number, height: number): Layout {
  const valuesOf = (...kinds: Series['kind'][]): number[] =>
    series.flatMap(({ kind, values }) => (kinds.includes(kind) ? values : [])).filter((one) => one !== null);
  const bars = series.filter(({ kind }) => kind === 'bar');
  const stacked = (some: Series[], at: number): number => some.reduce((sum, { values }) => sum + (values[at] ?? 0), 0);
  const counts = ticksTo(Math.max(0, ...valuesOf('line', 'area'), ...labels.map((_, at) => stacked(bars, at))));
  const most = counts.at(-1)!;
  const shares = valuesOf('share');
  // Four steps of whole percents, from low enough that the line stays in the upper half.
  const span = Math.min(1, Math.max(1, Math.ceil((1 - Math.min(1, ...shares)) * 10)) * 0.2);

  const labelWidth = Math.max(0, ...labels.map(({ length }) => length)) * DIGIT;
  const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
  const left = formatCount(most).length * DIGIT + 11;
  const right = width - (shares.length > 0 ? MARGIN.shares : bars.length > 0 ? MARGIN.bare : labelWidth / 2 + 5);
  // A bar stands in the middle of its step, while a line alone runs from edge to edge.
  const inset = bars.length > 0 ? 0.5 : 0;
  const step = Math.max(1, right - left) / Math.max(1, labels.length - 1 + 2 * inset);
  const xOf = (at: number): number => left + (at + inset) * step;
  const yOfCount = (count: number): number => bottom - (count / most) * (bottom - top);
  const yOfShare = (share: number): number => top + ((1 - share) / span) * (bottom - top);
  const barWidth = Math.min(MAX_BAR, step * 0.69);
  const labelEvery = Math.ceil((labelWidth + 6) / step);

  return {
    top,
    bottom,
    left,
    right,
    xOf,
    stepAt: (x: number): number => Math.max(0, Math.min(labels.length - 1, Math.round((x - left) / step - inset))),
    counts: counts.map((count) => ({ text: formatCount(count), y: yOfCount(count) })),
    shares: (shares.length > 0 ? [0, 1, 2, 3, 4] : [])
      .map((at) => 1 - (span * at) / 4)
      .map((share) => ({ text: `${Math.round(share * 100)}%`, y: yOfShare(share) })),
    labels: labels
      .map((text, at) => ({ text, x: xOf(at) }))
      .filter(({ x }, at) => at % labelEvery === 0 && x + labelWidth / 2 <= width),
    bars: bars.map(({ color, values }, rank) => {
      const under = bars.slice(0, rank);
      const boxes = values.map((value, at) =>
        value
          ? `M${xOf(at) - barWidth / 2},${yOfCount(stacked(under, at))}h${barWidth}v${yOfCount(value) - bottom}h${-barWidth}z`
          : '',
      );
      return { color, path: boxes.join('') };
    }),
    lines: series
      .filter(({ kind }) => kind !== 'bar')
      .map(({ color, kind, values }) => {
        const yOf = kind === 'share' ? yOfShare : yOfCount;
        const points = values.map((value, at): Point | null => (value === null ? null : [xOf(at), yOf(value)]));
        return { color, kind, points, path: curveThrough(points) };
      }),
  };
}
