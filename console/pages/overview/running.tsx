import { Card } from 'antd';
import { Link } from 'react-router';
import { api, formatCount, Loaded, StatusBar } from '../../kit';
import { LIVE } from './live';
import { t } from './texts';

export function Running() {
  const query = api.useQuery('get', '/v1/campaigns', { params: { query: { status: 'running', limit: 5 } } }, LIVE);
  return (
    <Card title={t('campaigns')}>
      <Loaded query={query} rows={1}>
        {({ items }) => (
          <ul className="entries">
            {items.length === 0 && <li className="muted">{t('noCampaigns')}</li>}
            {items.map(({ id, name, byStatus, recipients }) => (
              <li key={id}>
                <div className="spread">
                  <Link to={`/campaigns/${id}`}>{name}</Link>
                  <span className="muted">
                    {formatCount(recipients - byStatus.queued - byStatus.scheduled)} / {formatCount(recipients)}
                  </span>
                </div>
                <StatusBar byStatus={byStatus} height={6} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}
