import { Card } from 'antd';
import { Link } from 'react-router';
import { api, common, NumberLink, PagedTable, StatusTag, Time, Toolbar, useCategoryName } from '../../kit';
import { CustomerFilters, useCustomerQuery } from './fields';
import { consentText, t } from './texts';

const TONES = { subscribe: 'good', unsubscribe: 'idle', stop: 'warn', start: 'good' } as const;

export function Consents() {
  const { query, filtered } = useCustomerQuery();
  const categoryName = useCategoryName();
  return (
    <Card className="flush">
      <Toolbar>
        <CustomerFilters />
      </Toolbar>
      <PagedTable
        query={api.useQuery('get', '/v1/consents', { params: { query } })}
        rowKey="id"
        empty={t(filtered ? 'noMatch' : 'noConsents')}
        columns={[
          { title: common('time'), render: (_, { at }) => <Time at={at} /> },
          { title: common('number'), render: (_, { number }) => <NumberLink number={number} /> },
          {
            title: t('change'),
            render: (_, { action }) => <StatusTag tone={TONES[action]}>{consentText(action)}</StatusTag>,
          },
          { title: common('category'), render: (_, { category }) => (category ? categoryName(category) : t('all')) },
          { title: t('account'), render: (_, { account }) => account ?? '–' },
          {
            title: t('by'),
            render: (_, { via, actor }) =>
              via === 'keyword' ? (
                <Link to={`/inbox?text=${actor}`}>{t('byText')}</Link>
              ) : via === 'file' ? (
                t('byFile', { actor })
              ) : (
                actor
              ),
          },
          {
            title: t('evidence'),
            render: (_, { evidence }) => (
              <span className="clip" title={evidence ?? ''}>
                {evidence ?? '–'}
              </span>
            ),
          },
        ]}
      />
    </Card>
  );
}
