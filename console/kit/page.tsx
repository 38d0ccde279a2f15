import { LeftOutlined } from '@ant-design/icons';
import { useEffect, type ReactNode } from 'react';
import { Link } from 'react-router';
import { formatTime } from './format';

interface PageProps {
  title: string;
  /** Beside the title. */
  tag?: ReactNode;
  /** Under the title. */
  hint?: ReactNode;
  back?: { to: string; label: string };
  actions?: ReactNode;
  children: ReactNode;
}

/** A page's heading and buttons. Its children are stacked, with a gap. */
export function Page({ title, tag, hint, back, actions, children }: PageProps) {
  useEffect(() => void (document.title = `${title} · Postrider`), [title]);
  return (
    <div className="stack">
      <header className="page-head">
        <div>
          {back && (
            <Link to={back.to} className="back">
              <LeftOutlined aria-hidden /> {back.label}
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            {tag}
          </div>
          {hint && <div className="muted">{hint}</div>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </div>
  );
}

export function Time({ at }: { at: string | undefined }) {
  return at ? <time dateTime={at}>{formatTime(at)}</time> : <span className="muted">–</span>;
}
