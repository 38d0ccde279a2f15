import { Result } from 'antd';
import { Navigate, NavLink, useParams } from 'react-router';
import { Page, useCan } from '../../kit';
import { Alerts } from './alerts';
import { Audit } from './audit';
import { Categories } from './categories';
import { Channels } from './channels';
import { Clients } from './clients';
import { say } from './fields';
import { Periods } from './periods';
import { ReceiptCodes } from './receipt-codes';
import './settings.css';
import { Sources } from './sources';
import { Templates } from './templates';
import { Users } from './users';
import { Webhooks } from './webhooks';

const TABS = [
  { path: 'channels', label: say('Channels', '通道'), Tab: Channels },
  { path: 'categories', label: say('Categories', '类别'), Tab: Categories },
  { path: 'periods', label: say('Forbidden periods', '禁发期'), Tab: Periods },
  { path: 'templates', label: say('Templates', '模板'), Tab: Templates },
  { path: 'receipt-codes', label: say('Receipt codes', '状态码'), Tab: ReceiptCodes },
  { path: 'alerts', label: say('Alerts', '告警'), Tab: Alerts },
  { path: 'clients', label: say('Clients and keys', '接入方与密钥'), Tab: Clients },
  { path: 'webhooks', label: say('Webhooks', '回调'), Tab: Webhooks, adminOnly: true },
  { path: 'sources', label: say('Sources', '数据源'), Tab: Sources, adminOnly: true },
  { path: 'users', label: say('Users', '用户'), Tab: Users, adminOnly: true },
  { path: 'audit', label: say('Audit log', '审计日志'), Tab: Audit, adminOnly: true },
];

const TITLE = say('Settings', '设置');

export default function Settings() {
  const path = useParams()['*'];
  const isAdmin = useCan('admin');
  const offered = TABS.filter(({ adminOnly }) => isAdmin || !adminOnly);
  const tab = TABS.find((one) => one.path === path);
  if (!tab) return <Navigate to="/settings/channels" replace />;
  return (
    <Page
      title={TITLE}
      hint={!isAdmin && say('Only administrators can change these settings.', '只有管理员可以修改设置。')}
    >
      <nav className="setting-tabs" aria-label={TITLE}>
        {offered.map(({ path, label }) => (
          <NavLink key={path} to={`/settings/${path}`}>
            {label}
          </NavLink>
        ))}
      </nav>
      {offered.includes(tab) ? (
        <tab.Tab />
      ) : (
        <Result status="warning" title={say('This is for administrators', '仅管理员可访问')} />
      )}
    </Page>
  );
}
