import { keepPreviousData } from '@tanstack/react-query';
import { Card, Segmented } from 'antd';
import {
  api,
  Causes,
  common,
  DaysPicker,
  DimensionFilters,
  DIMENSIONS,
  Download,
  formatDuration,
  formatShare,
  Loaded,
  Nothing,
  Page,
  queryString,
  statusText,
  Tile,
  useFilters,
  type Query,
  type Sums,
} from '../../kit';
import { Breakdown } from './breakdown';
import { VolumeChart } from './charts';
import { PERIODS, spanOf, type PeriodName } from './period';
import { t } from './texts';

type Asked = Query<'/v1/stats/breakdown'>;

const useSums = (query: Asked, keep = true) =>
  api.useQuery(
    'get',
    '/v1/stats/breakdown',
    { params: { query } },
    { placeholderData: keep ? keepPreviousData : undefined },
  );

function Figures({ sums, filter }: { sums?: Sums; filter: object }) {
  const { queued = 0, scheduled = 0, sent = 0 } = sums?.byStatus ?? {};
  const mean = sums?.meanDeliveryMs;
  return (
    <div className="tiles">
      <Tile label={t('messages')} value={sums?.messages} note={t('unfinished', { n: queued + scheduled + sent })} />
      <Tile label={t('deliveryRate')} value={formatShare(sums?.deliveryRate)} note={t('rateNote')} />
      <Tile
        label={statusText('failed')}
        value={sums?.byStatus.failed}
        to={`/messages?${queryString({ ...filter, status: 'failed' })}`}
      />
      <Tile label={t('resends')} value={sums?.resends} />
      <Tile label={t('parts')} value={sums?.parts} note={t('partsNote')} />
      <Tile label={t('time')} value={mean == null ? undefined : formatDuration(mean)} note={t('timeNote')} />
    </div>
  );
}

export default function Statistics() {
  const [{ period, from, until, per, by: givenBy, ...dimensions }, setFilters] = useFilters([
    ...DIMENSIONS,
    'period',
    'from',
    'until',
    'per',
    'by',
  ]);
  const span = spanOf({ period, from, until, per });
  const by = DIMENSIONS.find((one) => one === givenBy) ?? 'category';
  const filter = { ...dimensions, from: span.from, until: span.until } as Asked;
  const detailed: Asked = { ...filter, per: span.per, by: [by] };
  const [whole, totals, steps] = [useSums(filter), useSums({ ...filter, by: [by] }, false), useSums(detailed, false)];
  const volume = useSums({ ...filter, per: span.per }, false);

  const units = (
    <Segmented
      size="small"
      aria-label={t('per')}
      value={span.per}
      onChange={(per) => setFilters({ per })}
      options={span.units.map((value) => ({ value, label: t(value) }))}
    />
  );
  const groupings = (
    <Segmented
      size="small"
      aria-label={t('by')}
      value={by}
      onChange={(by) => setFilters({ by })}
      options={DIMENSIONS.map((value) => ({ value, label: common(value) }))}
    />
  );
  return (
    <Page
      title={t('title')}
      hint={t('hint')}
      actions={<Download needs="viewer" path="/v1/stats/export" query={detailed} />}
    >
      <Card>
        <div className="filters">
          <Segmented
            className="scrolls"
            aria-label={t('period')}
            value={span.name ?? ''}
            onChange={(period) => setFilters({ period, from: undefined, until: undefined, per: undefined })}
            options={(Object.keys(PERIODS) as PeriodName[]).map((value) => ({
              value,
              label: t(value),
            }))}
          />
          <DaysPicker
            from={span.from}
            until={span.until}
            onChange={(days) => setFilters({ ...days, period: undefined, per: undefined })}
          />
          <DimensionFilters filters={dimensions} onChange={setFilters} />
        </div>
      </Card>
      <Figures sums={whole.data?.items[0]} filter={filter} />
      <div className="lopsided" style={{ alignItems: 'stretch' }}>
        <Card title={t('volume')} extra={units}>
          <Loaded query={volume} rows={8}>
            {({ items }) =>
              items.length > 0 ? <VolumeChart span={span} rows={items} /> : <Nothing text={t('none')} />
            }
          </Loaded>
        </Card>
        <Card title={t('causes')}>
          <Loaded query={whole}>
            {({ items }) => <Causes causes={items[0]?.causes ?? {}} empty={t('noFailures')} />}
          </Loaded>
        </Card>
      </div>
      <Card className="flush" title={t('breakdown')} extra={groupings}>
        <Loaded query={totals} rows={8}>
          {({ items }) =>
            items.length === 0 ? (
              <Nothing text={t('none')} />
            ) : (
              <Loaded query={steps} rows={8}>
                {(data) => <Breakdown by={by} span={span} filter={filter} totals={items} steps={data.items} />}
              </Loaded>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
