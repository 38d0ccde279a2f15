import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Item } from './api';
import { formatCount, formatShare } from './format';
import { Nothing } from './states';
import { STATUS_TONES, STATUSES, statusText, type Status } from './tags';
import { COLORS, type Tone } from './theme';
import { reasonText } from './words';

interface TileProps {
  label: string;
  value: ReactNode;
  note?: ReactNode;
  tone?: Tone;
  to?: string;
}

/** One figure, in a `<div className="tiles">`. */
export function Tile({ label, value = '–', note, tone, to }: TileProps) {
  const content = (
    <>
      <span className="muted">{label}</span>
      <b style={{ color: tone && COLORS[tone] }}>{typeof value === 'number' ? formatCount(value) : value}</b>
      {note !== undefined && <small className="muted">{note || '\u00a0'}</small>}
    </>
  );
  return to ? (
    <Link to={to} className="tile">
      {content}
    </Link>
  ) : (
    <div className="tile">{content}</div>
  );
}

export function StatusBar({ byStatus, height = 8 }: { byStatus: Record<Status, number>; height?: number }) {
  const present = STATUSES.filter((status) => byStatus[status] > 0);
  const label = present.map((status) => `${statusText(status)} ${formatCount(byStatus[status])}`).join(', ');
  const isWaiting = (status: Status): boolean => status === 'queued' || status === 'scheduled';
  return (
    <div className="bar" role="img" aria-label={label} title={label} style={{ height }}>
      {present.map((status) => (
        <i
          key={status}
          style={{ flexGrow: byStatus[status], background: isWaiting(status) ? 'none' : COLORS[STATUS_TONES[status]] }}
        />
      ))}
    </div>
  );
}

export type Sums = Item<'/v1/stats/breakdown'>;

/** Why messages failed, commonest first. */
export function Causes({ causes, empty }: { causes: Sums['causes']; empty: string }) {
  const rows = Object.entries(causes).sort(([, one], [, other]) => other - one);
  const total = rows.reduce((sum, [, count]) => sum + count, 0);
  if (total === 0) return <Nothing text={empty} />;
  return (
    <div className="causes">
      {rows.map(([cause, count]) => (
        <div key={cause}>
          <span>{reasonText(cause)}</span>
          <span>
            {formatCount(count)} <span className="muted">· {formatShare(count / total)}</span>
          </span>
          <div className="bar">
            <i style={{ width: `${(count / total) * 100}%`, background: COLORS.bad, opacity: 0.75 }} />
          </div>
        </div>
      ))}
    </div>
  );
}
