import { Card } from 'antd';
import { Link } from 'react-router';
import { api, BulkButton, inOwnWords, Loaded, StatusTag, Time, type Item } from '../../kit';
import { LIVE } from './live';
import { alertText, t } from './texts';

const RUN = / \(run ([\da-f-]{36})\)/;

function placeOf({ kind, detail }: Item<'/v1/alerts'>): string {
  const [, run] = RUN.exec(detail) ?? [];
  if (kind.startsWith('run_')) return run ? `/pipelines/runs/${run}` : '/pipelines';
  if (kind.startsWith('channel_') || kind === 'wrong_secret') return '/settings/channels';
  if (kind === 'archive_failed') return '/settings/retention';
  if (kind === 'webhook_failing') return '/settings/webhooks';
  return kind === 'receipts_broken' || kind === 'restored' ? `/messages?reason=${kind}` : '/statistics?period=today';
}

export function Alerts() {
  const query = api.useQuery('get', '/v1/alerts', { params: { query: { open: 'true' } } }, LIVE);
  return (
    <Card title={t('alerts')}>
      <Loaded query={query} rows={1}>
        {({ items }) => (
          <ul className="entries">
            {items.length === 0 && (
              <li>
                <span>
                  <StatusTag tone="good">{t('noAlerts')}</StatusTag>
                </span>
              </li>
            )}
            {items.map((alert) => (
              <li key={alert.id} className="alarm">
                <Link to={placeOf(alert)}>{alertText(alert.kind)}</Link>
                <small className="muted">
                  {alert.subject} · <Time at={alert.openedAt} />
                  <br />
                  {inOwnWords(alert.detail.replace(RUN, ''))}
                </small>
                {alert.kind === 'receipts_broken' && (
                  <div className="row">
                    {(['release', 'drop'] as const).map((action) => (
                      <BulkButton
                        key={action}
                        size="small"
                        danger={action === 'drop'}
                        action={action}
                        filter={{ channel: alert.subject }}
                        title={t(action)}
                        detail={t(`${action}Detail`)}
                      >
                        {t(action)}
                      </BulkButton>
                    ))}
                  </div>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}
