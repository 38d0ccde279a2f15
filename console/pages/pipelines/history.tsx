import { Card } from 'antd';
import dayjs from 'dayjs';
import { Link } from 'react-router';
import {
  api,
  common,
  DayPicker,
  formatDuration,
  inOwnWords,
  optionsOf,
  PagedTable,
  SelectFilter,
  Time,
  Toolbar,
  useCursor,
  useFilters,
} from '../../kit';
import { t } from './texts';
import { StateTag, stateText, triggerText, type Run } from './words';

const STATUSES: Run['status'][] = ['running', 'waiting', 'failed', 'succeeded', 'canceled'];

export const durationColumn = {
  title: t('duration'),
  align: 'right' as const,
  render: ({ durationMs }: { durationMs?: number }) => (durationMs === undefined ? '–' : formatDuration(durationMs)),
};

/** Of one pipeline, or of all. */
export function History({ pipeline }: { pipeline?: string }) {
  const [{ status, dataDate }, setFilters] = useFilters(['status', 'dataDate']);
  const query = api.useQuery(
    'get',
    '/v1/runs',
    { params: { query: { pipeline, status: status as Run['status'], dataDate, cursor: useCursor(), limit: 15 } } },
    { refetchInterval: 3000 },
  );
  const filters = (
    <>
      <SelectFilter name="status" label={common('status')} options={optionsOf(STATUSES, stateText)} />
      <DayPicker
        aria-label={t('dataDate')}
        placeholder={t('dataDate')}
        value={dataDate ? dayjs(dataDate) : null}
        onChange={(day) => setFilters({ dataDate: day?.format('YYYY-MM-DD') })}
      />
    </>
  );
  return (
    <Card className="flush">
      <Toolbar actions={filters}>
        <h2>{t('history')}</h2>
      </Toolbar>
      <PagedTable
        query={query}
        rowKey="id"
        empty={t('noRuns')}
        columns={[
          { title: t('dataDate'), render: (_, run) => <Link to={`/pipelines/runs/${run.id}`}>{run.dataDate}</Link> },
          { title: t('pipeline'), hidden: !!pipeline, render: (_, run) => run.pipeline ?? t('oneOff') },
          { title: common('status'), render: (_, run) => <StateTag state={run.status} /> },
          {
            title: t('remark'),
            render: (_, { reason }) => (
              <span className="clip muted" title={reason}>
                {inOwnWords(reason) || '–'}
              </span>
            ),
          },
          { title: t('trigger'), render: (_, run) => triggerText(run.trigger) },
          { title: t('started'), render: (_, run) => <Time at={run.startedAt} /> },
          durationColumn,
        ]}
      />
    </Card>
  );
}
