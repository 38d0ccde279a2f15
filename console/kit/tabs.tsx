import { Tabs } from 'antd';
import type { ReactNode } from 'react';
import { useNavigate, useParams } from 'react-router';

/** Tabs that are addresses under `base`. The first is `base` itself. */
export function PathTabs({
  base,
  tabs,
}: {
  base: string;
  tabs: { key: string; label: string; children: ReactNode }[];
}) {
  const navigate = useNavigate();
  const path = useParams()['*'];
  return (
    <Tabs
      destroyOnHidden
      style={{ marginTop: -12 }}
      activeKey={(tabs.find(({ key }) => key === path) ?? tabs[0])?.key}
      onChange={(key) => void navigate(key === tabs[0]?.key ? base : `${base}/${key}`)}
      items={tabs.map((tab) => ({ ...tab, children: <div className="stack">{tab.children}</div> }))}
    />
  );
}
