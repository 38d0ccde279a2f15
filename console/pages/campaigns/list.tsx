import { PlusOutlined } from '@ant-design/icons';
import { keepPreviousData } from '@tanstack/react-query';
import { Card, Segmented, type TableColumnsType } from 'antd';
import { Link } from 'react-router';
import {
  api,
  common,
  formatCount,
  http,
  Page,
  PagedTable,
  StatusBar,
  Time,
  useCategoryName,
  useCursor,
  useFilters,
} from '../../kit';
import { DraftButton } from './draft-dialog';
import { CampaignStatus, TONES } from './shared';
import { Steering } from './steering';
import { campaignStatusText, t, type Campaign } from './texts';

const STATUSES = Object.keys(TONES) as Campaign['status'][];

export function List() {
  const [filters, setFilters] = useFilters(['status']);
  const status = STATUSES.find((one) => one === filters.status);
  const cursor = useCursor();
  const query = api.useQuery(
    'get',
    '/v1/campaigns',
    { params: { query: { status, cursor, limit: 20 } } },
    { refetchInterval: 3000, placeholderData: keepPreviousData },
  );
  const categoryName = useCategoryName();

  const columns: TableColumnsType<Campaign> = [
    {
      title: common('name'),
      render: (_, { id, name, category }) => (
        <>
          <Link to={`/campaigns/${id}`} className="clip">
            {name}
          </Link>
          <small className="muted">{categoryName(category)}</small>
        </>
      ),
    },
    { title: common('status'), render: (_, campaign) => <CampaignStatus campaign={campaign} /> },
    { title: t('rows'), align: 'right', render: (_, { recipients }) => formatCount(recipients) },
    { title: t('progress'), width: 200, render: (_, { byStatus }) => <StatusBar byStatus={byStatus} height={6} /> },
    {
      title: t('created'),
      render: (_, { createdAt, createdBy }) => (
        <>
          <Time at={createdAt} />
          <small className="muted clip">{createdBy}</small>
        </>
      ),
    },
    {
      key: 'steering',
      align: 'right',
      render: (_, campaign) => (
        <div className="row" style={{ justifyContent: 'end', flexWrap: 'nowrap' }}>
          <Steering campaign={campaign} size="small" />
        </div>
      ),
    },
  ];

  const create = (
    <DraftButton
      type="primary"
      icon={<PlusOutlined aria-hidden />}
      ok={t('create')}
      save={(body) => http.POST('/v1/campaigns', { body })}
    >
      {t('new')}
    </DraftButton>
  );
  return (
    <Page title={t('title')} actions={create}>
      <div className="scrolls">
        <Segmented
          aria-label={common('status')}
          value={status ?? ''}
          onChange={(status) => setFilters({ status })}
          options={[
            { value: '', label: t('all') },
            ...STATUSES.map((value) => ({ value, label: campaignStatusText(value) })),
          ]}
        />
      </div>
      <Card className="flush">
        <PagedTable query={query} columns={columns} rowKey="id" empty={t(status ? 'noMatch' : 'none')} />
      </Card>
    </Page>
  );
}
