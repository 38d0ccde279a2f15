// Plain SVG, since loading and starting a charting library takes a third of the time that a page may take to open.
import { useLayoutEffect, useMemo, useRef, useState, type PointerEvent } from 'react';
import { layOut, type Layout, type Series } from './chart-layout';
import './chart.css';
import { formatCount, formatShare } from './format';

export type { Series };

interface ChartProps {
  /** For someone who cannot see it. */
  label: string;
  labels: string[];
  series: Series[];
  height?: number;
}

/** For the bulk of a volume, behind a line. */
export const PALE = '#b9cdf8';

/** With more points than this, their dots would run together. */
const MAX_DOTS = 48;

function Axes({ layout: { left, right, bottom, counts, shares, labels } }: { layout: Layout }) {
  return (
    <>
      {counts.map(({ text, y }, at) => (
        <g key={text}>
          <path d={`M${left},${Math.round(y) + 0.5}H${right}`} stroke={at === 0 ? '#d5dae3' : '#eef0f4'} />
          <text x={left - 8} y={y} textAnchor="end">
            {text}
          </text>
        </g>
      ))}
      {shares.map(({ text, y }) => (
        <text key={text} x={right + 8} y={y}>
          {text}
        </text>
      ))}
      {labels.map(({ text, x }, at) => (
        <text key={at} x={x} y={bottom + 13.5} textAnchor="middle">
          {text}
        </text>
      ))}
    </>
  );
}

function Marks({ layout: { left, bottom, bars, lines }, pointed }: { layout: Layout; pointed?: number }) {
  return (
    <>
      {bars.map(({ color, path }, rank) => (
        <path key={rank} d={path} fill={color} />
      ))}
      {lines.map(({ color, kind, points, path }, rank) => {
        const isDotted = kind === 'share' && points.length <= MAX_DOTS;
        const hasDot = (at: number): boolean => isDotted || at === pointed || !(points[at - 1] ?? points[at + 1]);
        return (
          <g key={rank} fill={color}>
            {kind === 'area' && path && <path d={`${path}V${bottom}H${left}z`} opacity={0.1} />}
            <path d={path} fill="none" stroke={color} strokeWidth={1.75} />
            {points.map((point, at) => point && hasDot(at) && <circle key={at} cx={point[0]} cy={point[1]} r={2} />)}
          </g>
        );
      })}
    </>
  );
}

function Readings({ series, at }: { series: Series[]; at: number }) {
  const readings = series.map((one) => ({ ...one, value: one.values[at] }));
  return readings.map(({ name, color, kind, value }) => (
    <div key={name}>
      <i style={{ background: color }} /> {name}
      <b>{value == null ? '–' : (kind === 'share' ? formatShare : formatCount)(value)}</b>
    </div>
  ));
}

export function Chart({ label, labels, series, height = 220 }: ChartProps) {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState<number>();
  const [pointer, setPointer] = useState<number>();

  useLayoutEffect(() => {
    const target = element.current!;
    const measure = (): void => setWidth(target.clientWidth);
    const resizing = new ResizeObserver(measure);
    resizing.observe(target);
    measure();
    return () => resizing.disconnect();
  }, []);

  const layout = useMemo(
    () => (width ? layOut(labels, series, width, height) : undefined),
    [labels, series, width, height],
  );
  const pointed = pointer !== undefined && pointer < labels.length ? pointer : undefined;
  const point = ({ clientX, currentTarget }: PointerEvent): void =>
    setPointer(layout?.stepAt(clientX - currentTarget.getBoundingClientRect().left));

  return (
    <>
      <div
        ref={element}
        className="chart"
        role="img"
        aria-label={label}
        aria-busy={width === undefined}
        style={{ height }}
        onPointerDown={point}
        onPointerMove={point}
        onPointerLeave={() => setPointer(undefined)}
      >
        {layout && (
          <svg width={width} height={height}>
            <Axes layout={layout} />
            <Marks layout={layout} pointed={pointed} />
            {pointed !== undefined && (
              <path d={`M${layout.xOf(pointed)},${layout.top}V${layout.bottom}`} className="chart-pointer" />
            )}
          </svg>
        )}
        {layout && pointed !== undefined && (
          <div className="chart-tip" style={tipBeside(layout.xOf(pointed), width!)}>
            {labels[pointed]}
            <Readings series={series} at={pointed} />
          </div>
        )}
      </div>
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

/** On the side that has more room. */
const tipBeside = (x: number, width: number) => (x < width / 2 ? { left: x + 16 } : { right: width - x + 16 });
