import { keepPreviousData } from '@tanstack/react-query';
import { Card } from 'antd';
import {
  api,
  COLORS,
  formatCount,
  formatShare,
  formatTime,
  instantOf,
  Loaded,
  Nothing,
  queryString,
  statusText,
  Tile,
  wallClock,
  type Item,
} from '../../kit';
import { Chart, PALE } from '../../kit/chart';
import { LEISURELY, LIVE } from './live';
import { t } from './texts';

type Span = Item<'/v1/stats/live'>;
type Amount = 'accepted' | 'parts' | 'delivered' | 'failed';

/** Below this many a second, rates read better by the minute. */
const SLOW = 2;
const MINUTE_SPANS = 6;
const HOUR_MS = 3_600_000;

const useLive = () => api.useQuery('get', '/v1/stats/live', {}, LIVE);
const sum = (spans: Span[], of: Amount | 'seconds'): number => spans.reduce((total, span) => total + span[of], 0);
const perSecond = (spans: Span[], of: Amount): number => sum(spans, of) / (sum(spans, 'seconds') || 1);

export function Figures() {
  const from = instantOf(wallClock().startOf('day'));
  const until = instantOf(wallClock().startOf('day').add(1, 'day'));
  const today = api.useQuery('get', '/v1/stats/breakdown', { params: { query: { from, until } } }, LIVE).data?.items[0];
  const totals = api.useQuery('get', '/v1/stats', {}, LIVE);
  const byStatus = totals.data?.byStatus;
  const backlog = api.useQuery('get', '/v1/system', {}, LIVE).data?.workflowBacklog;
  const spans = useLive().data?.items;
  const rate = spans && perSecond(spans.slice(-MINUTE_SPANS), 'parts');
  const note = (key: Parameters<typeof t>[0], n?: number): string => (n === undefined ? '' : t(key, { n }));
  return (
    <div className="tiles" aria-busy={totals.isPending}>
      <Tile
        label={t('now')}
        value={
          rate === undefined
            ? undefined
            : t(rate < SLOW ? 'perMinute' : 'perSecond', { n: formatCount(Math.round(rate < SLOW ? rate * 60 : rate)) })
        }
        note={t('nowNote')}
      />
      <Tile
        label={t('today')}
        value={today?.messages}
        note={note('todayNote', today?.byStatus.delivered)}
        to="/statistics?period=today"
      />
      <Tile
        label={t('rateToday')}
        value={formatShare(today?.deliveryRate)}
        note={note('failedNote', today?.byStatus.failed)}
        to={`/messages?${queryString({ status: 'failed', from })}`}
      />
      <Tile
        label={t('queued')}
        value={byStatus?.queued}
        note={note('queuedNote', byStatus?.scheduled)}
        to="/messages?status=queued,scheduled"
      />
      <Tile label={t('sent')} value={byStatus?.sent} note={t('sentNote')} to="/messages?status=sent" />
      <Tile label={t('backlog')} value={backlog} note={t('backlogNote')} />
    </div>
  );
}

export function LiveChart() {
  const query = useLive();
  const spans = query.data?.items ?? [];
  const isSlow = spans.every((span) => perSecond([span], 'accepted') < SLOW && perSecond([span], 'delivered') < SLOW);
  // A trickle is counted over the minute before each point, or the line would be all spikes.
  const values = (of: Amount): number[] =>
    spans.map((span, at) =>
      isSlow ? 60 * perSecond(spans.slice(Math.max(0, at + 1 - MINUTE_SPANS), at + 1), of) : perSecond([span], of),
    );
  return (
    <Card title={t('live')} extra={<small className="muted">{t(isSlow ? 'liveMinutes' : 'liveSeconds')}</small>}>
      <Loaded query={query} rows={6}>
        {({ items }) =>
          items.length < 2 ? (
            <Nothing text={t('noSamples')} />
          ) : (
            <Chart
              label={t('live')}
              height={200}
              labels={items.map(({ until }) => formatTime(until).slice(11, 16))}
              series={[
                { name: t('accepted'), kind: 'area', color: COLORS.busy, values: values('accepted') },
                { name: statusText('delivered'), kind: 'line', color: COLORS.good, values: values('delivered') },
                { name: statusText('failed'), kind: 'line', color: COLORS.bad, values: values('failed') },
              ]}
            />
          )
        }
      </Loaded>
    </Card>
  );
}

export function DeliveryChart() {
  const end = Date.parse(instantOf(wallClock().startOf('hour'))) + HOUR_MS;
  const hours = Array.from({ length: 24 }, (_, at) => end - (24 - at) * HOUR_MS);
  const period = { from: new Date(end - 24 * HOUR_MS).toISOString(), until: new Date(end).toISOString() };
  const query = api.useQuery(
    'get',
    '/v1/stats/breakdown',
    { params: { query: { ...period, per: 'hour' } } },
    { ...LEISURELY, placeholderData: keepPreviousData },
  );
  const rows = hours.map((hour) => query.data?.items.find(({ start = '' }) => Date.parse(start) === hour));
  return (
    <Card title={t('deliveryRate')} extra={<small className="muted">{t('day')}</small>}>
      <Loaded query={query} rows={6}>
        {({ items }) =>
          items.length === 0 ? (
            <Nothing text={t('noTraffic')} />
          ) : (
            <Chart
              label={t('deliveryRate')}
              height={200}
              labels={hours.map((hour) => formatTime(hour).slice(11, 16))}
              series={[
                {
                  name: statusText('delivered'),
                  kind: 'bar',
                  color: PALE,
                  values: rows.map((row) => row?.byStatus.delivered ?? 0),
                },
                {
                  name: statusText('failed'),
                  kind: 'bar',
                  color: COLORS.bad,
                  values: rows.map((row) => row?.byStatus.failed ?? 0),
                },
                {
                  name: t('deliveryRate'),
                  kind: 'share',
                  color: COLORS.good,
                  values: rows.map((row) => row?.deliveryRate ?? null),
                },
              ]}
            />
          )
        }
      </Loaded>
    </Card>
  );
}
