import type { EChartsOption } from 'echarts';
import type { EChartsType } from 'echarts/core';
import { useEffect, useRef, useState } from 'react';
import { formatCount, formatShare } from './format';
import { theme } from './theme';

export interface Series {
  name: string;
  color: string;
  /** Bars are stacked. A share is a line from 0 to 1, on an axis of its own. */
  kind: 'bar' | 'line' | 'area' | 'share';
  values: (number | null)[];
}

interface ChartProps {
  /** For someone who cannot see it. */
  label: string;
  labels: string[];
  series: Series[];
  height?: number;
}

/** For the bulk of a volume, behind a line. */
export const PALE = '#b9cdf8';

/** Loaded beside the page's data. The rest of the page does not wait for it. */
const library = import('./echarts');

const AXIS_TEXT = { color: '#6b7688', fontSize: 11 };

function optionOf({ labels, series }: ChartProps): EChartsOption {
  const shares = series.flatMap(({ kind, values }) => (kind === 'share' ? values : [])).filter((one) => one !== null);
  // Four steps of whole percents, from low enough that the line stays in the upper half.
  const span = Math.min(1, Math.max(1, Math.ceil((1 - Math.min(1, ...shares)) * 10)) * 0.2);
  return {
    animation: false,
    textStyle: { fontFamily: theme.token?.fontFamily },
    grid: { top: 10, right: 4, bottom: 0, left: 0, outerBoundsMode: 'same' },
    tooltip: { trigger: 'axis', confine: true, textStyle: { fontSize: 12 } },
    xAxis: {
      type: 'category',
      data: labels,
      boundaryGap: series.some(({ kind }) => kind === 'bar'),
      axisTick: { show: false },
      axisLine: { lineStyle: { color: '#d5dae3' } },
      axisLabel: { ...AXIS_TEXT, hideOverlap: true, padding: [0, 10], alignMinLabel: 'center' },
    },
    yAxis: [
      {
        type: 'value',
        splitNumber: 4,
        minInterval: 1,
        axisLabel: AXIS_TEXT,
        splitLine: { lineStyle: { color: '#eef0f4' } },
      },
      {
        type: 'value',
        show: shares.length > 0,
        min: 1 - span,
        max: 1,
        interval: span / 4,
        splitLine: { show: false },
        axisLabel: { ...AXIS_TEXT, formatter: (share: number) => `${Math.round(share * 100)}%` },
      },
    ],
    series: series.map(({ name, color, kind, values }) => {
      const format = kind === 'share' ? formatShare : formatCount;
      const valueFormatter = (value: unknown): string => (typeof value === 'number' ? format(value) : '–');
      const shared = { name, color, data: values, tooltip: { valueFormatter }, emphasis: { disabled: true } };
      if (kind === 'bar') return { ...shared, type: 'bar', stack: 'all', barMaxWidth: 48 };
      return {
        ...shared,
        type: 'line',
        yAxisIndex: kind === 'share' ? 1 : 0,
        symbol: 'circle',
        symbolSize: 4,
        showSymbol: kind === 'share' && values.length <= 48,
        smooth: 0.3,
        smoothMonotone: 'x',
        lineStyle: { width: 1.75 },
        areaStyle: kind === 'area' ? { opacity: 0.1 } : undefined,
      };
    }),
  };
}

export function Chart(props: ChartProps) {
  const { label, series, height = 220 } = props;
  const element = useRef<HTMLDivElement>(null);
  const [chart, setChart] = useState<EChartsType>();

  useEffect(() => {
    const target = element.current!;
    let made: EChartsType | undefined;
    const resizing = new ResizeObserver(() => made?.resize());
    void library.then(({ init }) => {
      if (!target.isConnected) return;
      setChart((made = init(target, undefined, { renderer: 'svg' })));
      resizing.observe(target);
    });
    return () => {
      resizing.disconnect();
      made?.dispose();
    };
  }, []);
  useEffect(() => chart?.setOption(optionOf(props), { replaceMerge: 'series' }), [chart, props]);

  return (
    <>
      <div ref={element} role="img" aria-label={label} aria-busy={!chart} style={{ height }} />
      <div className="legend">
        {series.map(({ name, color, kind }) => (
          <span key={name}>
            <i style={{ background: color, height: kind === 'bar' ? 10 : 3 }} /> {name}
          </span>
        ))}
      </div>
    </>
  );
}
