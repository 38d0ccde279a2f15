import { Card, type TableColumnsType } from 'antd';
import { Link } from 'react-router';
import {
  api,
  carrierText,
  ChannelState,
  ChannelSwitch,
  common,
  formatCount,
  formatTime,
  PagedTable,
  priorityText,
  type Channel,
} from '../../kit';
import { LIVE } from './live';
import { t } from './texts';

const COLUMNS: TableColumnsType<Channel> = [
  {
    title: common('channel'),
    render: (_, { name, protocol, carriers, standby }) => (
      <>
        <Link to={`/messages?channel=${name}`}>{name}</Link>
        <small className="muted" style={{ display: 'block', maxWidth: 160 }}>
          {protocol.toUpperCase()} · {carriers?.map((one) => carrierText(one)).join(', ') || t('anyCarrier')}
          {standby && ` · ${t('standby')}`}
        </small>
      </>
    ),
  },
  {
    title: common('status'),
    render: (_, { state, lastError }) => (
      <>
        <ChannelState state={state} />
        {lastError && (state === 'down' || state === 'faulted') && (
          <small
            className="muted clip"
            style={{ maxWidth: 200 }}
            title={`${formatTime(lastError.at)} ${lastError.message}`}
          >
            {lastError.message}
          </small>
        )}
      </>
    ),
  },
  { title: t('links'), dataIndex: 'links', align: 'right' },
  {
    title: t('rate'),
    align: 'right',
    render: (_, { rate, rateLimit, ratePerSecond }) => (
      <>
        {formatCount(rate)} <span className="muted">/ {formatCount(rateLimit ?? ratePerSecond)}</span>
      </>
    ),
  },
  {
    title: t('queue'),
    children: (['high', 'medium', 'low'] as const).map((priority) => ({
      title: priorityText(priority),
      align: 'right',
      render: (_, { queue }) =>
        queue[priority] ? <b>{formatCount(queue[priority])}</b> : <span className="muted">0</span>,
    })),
  },
  { key: 'switch', align: 'right', render: (_, channel) => <ChannelSwitch size="small" channel={channel} /> },
];

export function Channels() {
  const query = api.useQuery('get', '/v1/channels', {}, LIVE);
  return (
    <Card className="flush" title={t('channels')} extra={<Link to="/settings/channels">{t('manage')}</Link>}>
      <PagedTable query={query} columns={COLUMNS} rowKey="name" empty={t('noChannels')} />
    </Card>
  );
}
