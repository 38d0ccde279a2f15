import { SendOutlined } from '@ant-design/icons';
import { keepPreviousData } from '@tanstack/react-query';
import { Card, type TableColumnsType } from 'antd';
import { Link, useLocation, useNavigate, useParams } from 'react-router';
import {
  api,
  BulkButton,
  common,
  DialogButton,
  Download,
  formatPhone,
  MessageStatus,
  Page,
  PagedTable,
  PlainTable,
  reasonText,
  Time,
  useCategoryName,
  useCursor,
  type Message,
  type Reply,
} from '../../kit';
import { filterOf, useMessageFilters, type Filter } from './filter';
import { CampaignName, Finder } from './finder';
import { SendDialog } from './send';
import { t } from './texts';
import { Trace } from './trace';
import './style.css';

type Unreleased = NonNullable<Reply<'/v1/messages'>['unreleased']>[number];

const PAGE_ROWS = 25;

const UNRELEASED_COLUMNS: TableColumnsType<Unreleased> = [
  {
    title: t('campaign'),
    render: (_, { campaign, row }) => (
      <Link to={`/campaigns/${campaign}`}>
        <CampaignName id={campaign} /> · {t('row', { row })}
      </Link>
    ),
  },
  { title: common('number'), render: (_, { to }) => formatPhone(to) },
  { title: common('status'), render: (_, { status }) => <MessageStatus status={status} /> },
  { title: common('text'), render: (_, { text }) => <span className="clip">{text}</span> },
];

function BulkActions({ filter }: { filter: Filter }) {
  const retryDetail = t(filter.reason?.includes('unconfirmed') ? 'retryUnconfirmed' : 'retryDetail');
  return (
    <>
      <BulkButton danger action="cancel" filter={filter} title={t('cancelAllTitle')} detail={t('cancelDetail')}>
        {t('cancelAll')}
      </BulkButton>
      <BulkButton action="retry" filter={filter} title={t('retryAllTitle')} detail={retryDetail}>
        {t('retryAll')}
      </BulkButton>
    </>
  );
}

export default function Messages() {
  const id = useParams()['*'];
  const { search, state } = useLocation() as { search: string; state: unknown };
  const navigate = useNavigate();
  const show = (id = ''): void =>
    void navigate(`/messages${id && '/'}${id}${search}`, { state, preventScrollReset: true });
  const categoryName = useCategoryName();

  const [filters] = useMessageFilters();
  const filter = filterOf(filters);
  const isFiltered = Object.keys(filters).length > 0;
  const cursor = useCursor();
  const query = api.useQuery(
    'get',
    '/v1/messages',
    { params: { query: { ...filter, cursor, limit: PAGE_ROWS } } },
    { placeholderData: keepPreviousData },
  );
  // For one customer, or one of a campaign's counts, they are part of the answer. In any other list they would only be in the way.
  const unreleased = (filter.to ?? filter.account ?? (filter.campaign && filter.status)) && query.data?.unreleased;

  const columns: TableColumnsType<Message> = [
    {
      title: common('number'),
      render: (_, { id, to }) => (
        <Link
          to={`/messages/${id}${search}`}
          state={state}
          preventScrollReset
          onClick={(event) => event.stopPropagation()}
        >
          {formatPhone(to)}
        </Link>
      ),
    },
    {
      title: common('status'),
      render: (_, { status, reason, attempts }) => {
        const why =
          status === 'delivered'
            ? undefined
            : (reason !== 'undeliverable' && reason) || (attempts.at(-1)?.cause ?? reason);
        return (
          <>
            <MessageStatus status={status} />
            {why && <small className="muted clip">{reasonText(why)}</small>}
          </>
        );
      },
    },
    {
      title: t('created'),
      render: (_, { createdAt }) => (
        <span className="muted">
          <Time at={createdAt} />
        </span>
      ),
    },
    { title: common('text'), render: (_, { text }) => <span className="clip">{text}</span> },
    { title: common('category'), render: (_, { category }) => categoryName(category) },
    {
      title: common('channel'),
      render: (_, { attempts }) => <span className="muted">{attempts.at(-1)?.channel ?? '–'}</span>,
    },
  ];

  const actions = (
    <>
      {isFiltered && <BulkActions filter={filter} />}
      <Download path="/v1/messages/export" query={filter} />
      <DialogButton
        type="primary"
        icon={<SendOutlined aria-hidden />}
        dialog={(close) => <SendDialog close={close} onSent={show} />}
      >
        {t('send')}
      </DialogButton>
    </>
  );
  return (
    <Page title={t('title')} actions={actions}>
      <Finder />
      {unreleased && (
        <Card className="flush" title={t('unreleased')}>
          <PlainTable
            dataSource={unreleased}
            columns={UNRELEASED_COLUMNS}
            rowKey={({ campaign, row }) => `${campaign}/${row}`}
          />
        </Card>
      )}
      <Card className="flush">
        <PagedTable
          className="opens"
          query={query}
          columns={columns}
          rowKey="id"
          empty={t(isFiltered ? 'noMatch' : 'none')}
          onRow={({ id }) => ({ onClick: () => show(id) })}
        />
      </Card>
      {id && <Trace id={id} close={() => show()} />}
    </Page>
  );
}
