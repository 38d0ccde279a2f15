import { Result } from 'antd';
import { Page, PathTabs, useCan } from '../../kit';
import { Alerts } from './alerts';
import { Audit } from './audit';
import { Categories } from './categories';
import { Channels } from './channels';
import { Clients } from './clients';
import { say } from './fields';
import { Periods } from './periods';
import { ReceiptCodes } from './receipt-codes';
import { Retention } from './retention';
import './settings.css';
import { Sources } from './sources';
import { Templates } from './templates';
import { Users } from './users';
import { Webhooks } from './webhooks';

const TABS = [
  { key: 'channels', label: say('Channels', '通道'), Tab: Channels },
  { key: 'categories', label: say('Categories', '类别'), Tab: Categories },
  { key: 'periods', label: say('Forbidden periods', '禁发期'), Tab: Periods },
  { key: 'templates', label: say('Templates', '模板'), Tab: Templates },
  { key: 'receipt-codes', label: say('Receipt codes', '状态码'), Tab: ReceiptCodes },
  { key: 'alerts', label: say('Alerts', '告警'), Tab: Alerts },
  { key: 'retention', label: say('Retention', '保留与归档'), Tab: Retention },
  { key: 'clients', label: say('Clients and keys', '接入方与密钥'), Tab: Clients },
  { key: 'webhooks', label: say('Webhooks', '回调'), Tab: Webhooks, adminOnly: true },
  { key: 'sources', label: say('Sources', '数据源'), Tab: Sources, adminOnly: true },
  { key: 'users', label: say('Users', '用户'), Tab: Users, adminOnly: true },
  { key: 'audit', label: say('Audit log', '审计日志'), Tab: Audit, adminOnly: true },
];

const TITLE = say('Settings', '设置');

const REFUSED = <Result status="warning" title={say('This is for administrators', '仅管理员可访问')} />;

export default function Settings() {
  const isAdmin = useCan('admin');
  const tabs = TABS.map(({ Tab, adminOnly, ...tab }) => {
    const hidden = adminOnly && !isAdmin;
    return { ...tab, hidden, children: hidden ? REFUSED : <Tab /> };
  });
  return (
    <Page
      title={TITLE}
      hint={!isAdmin && say('Only administrators can change these settings.', '只有管理员可以修改设置。')}
    >
      <PathTabs base="/settings" label={TITLE} tabs={tabs} />
    </Page>
  );
}
