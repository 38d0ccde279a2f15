import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';

export interface Tab {
  key: string;
  label: string;
  children: ReactNode;
  /** Has its address, and no link. */
  hidden?: boolean;
}

/** Tabs that are addresses under `base`. The first is `base` itself too. */
export function PathTabs({ base, label, tabs }: { base: string; label: string; tabs: Tab[] }) {
  const path = useParams()['*'];
  const open = tabs.find(({ key }) => key === path) ?? tabs[0];
  return (
    <>
      <nav className="tabs" aria-label={label}>
        {tabs
          .filter(({ hidden }) => !hidden)
          .map((tab) => (
            <Link key={tab.key} to={`${base}/${tab.key}`} aria-current={tab === open ? 'page' : undefined}>
              {tab.label}
            </Link>
          ))}
      </nav>
      {open?.children}
    </>
  );
}
