import { Descriptions, Drawer } from 'antd';
import { Link } from 'react-router';
import {
  ActionButton,
  api,
  BulkButton,
  carrierText,
  common,
  formatPhone,
  http,
  isMasked,
  Loaded,
  MessageStatus,
  queryString,
  Time,
  useCategoryName,
  WorkflowLink,
  type Message,
} from '../../kit';
import { CampaignName } from './finder';
import { t } from './texts';
import { Timeline } from './timeline';

function Details({ message }: { message: Message }) {
  const { id, to, account, category, carrier, campaign, reference, topic, expiresAt } = message;
  const categoryName = useCategoryName();
  const linked = (name: 'to' | 'account', value: string, text = value) =>
    isMasked(value) ? text : <Link to={`/messages?${queryString({ [name]: value })}`}>{text}</Link>;
  const items = [
    { label: t('to'), children: linked('to', to, formatPhone(to)) },
    { label: t('account'), children: account && linked('account', account) },
    { label: common('category'), children: categoryName(category) },
    { label: common('carrier'), children: carrier && carrierText(carrier) },
    {
      label: t('campaign'),
      children: campaign && (
        <Link to={`/campaigns/${campaign}`}>
          <CampaignName id={campaign} />
        </Link>
      ),
    },
    { label: t('topic'), children: topic },
    { label: t('expires'), children: <Time at={expiresAt} /> },
    { label: t('reference'), children: reference && <span className="mono">{reference}</span> },
    { label: t('id'), children: <span className="mono">{id}</span> },
  ];
  return (
    <Descriptions
      size="small"
      column={1}
      colon={false}
      styles={{ label: { width: 104 } }}
      items={items.filter(({ children }) => children)}
    />
  );
}

function Actions({ message: { id, status, reason, waitingFor, workflowId } }: { message: Message }) {
  const isDoubtful = reason === 'unconfirmed';
  return (
    <div className="row" style={{ marginTop: 16 }}>
      {waitingFor && (
        <ActionButton
          danger
          confirm={{ title: t('cancelOneTitle'), detail: t('cancelDetail'), count: 1 }}
          run={() => http.POST('/v1/messages/{id}/cancel', { params: { path: { id } } })}
        >
          {t('cancelOne')}
        </ActionButton>
      )}
      {status === 'failed' && (
        <BulkButton
          action="retry"
          filter={{ id: [id], reason: isDoubtful ? [reason] : undefined }}
          title={t('retryOneTitle')}
          detail={t(isDoubtful ? 'retryUnconfirmed' : 'retryDetail')}
        >
          {t('retryOne')}
        </BulkButton>
      )}
      <WorkflowLink id={workflowId} />
    </div>
  );
}

/** Often while it is on its way, and seldom while it waits for a timer. */
const pollMs = (message?: Message): number | false =>
  !!message?.waitingFor &&
  (message.nextAt && message.status === 'scheduled' && Date.parse(message.nextAt) > Date.now() + 15_000
    ? 15_000
    : 1500);

export function Trace({ id, close }: { id: string; close: () => void }) {
  const query = api.useQuery(
    'get',
    '/v1/messages/{id}',
    { params: { path: { id } } },
    { refetchInterval: ({ state }) => pollMs(state.data) },
  );
  const { data } = query;
  const title = (
    <div className="row">
      {data ? formatPhone(data.to) : t('message')} {data && <MessageStatus status={data.status} />}
    </div>
  );
  return (
    <Drawer open onClose={close} size={560} title={title} className="trace">
      <Loaded query={query} rows={8}>
        {(message) => (
          <>
            <div className="bubble">{message.text}</div>
            <Actions message={message} />
            <h2>{t('timeline')}</h2>
            <Timeline message={message} />
            <h2>{t('details')}</h2>
            <Details message={message} />
          </>
        )}
      </Loaded>
    </Drawer>
  );
}
