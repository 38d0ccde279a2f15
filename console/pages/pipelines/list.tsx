import { Button, Card } from 'antd';
import { Link, useNavigate } from 'react-router';
import { api, Can, COLORS, common, Loaded, Page, PlainTable, Time } from '../../kit';
import { History } from './history';
import { RunButton, usePipelineState } from './start';
import { t } from './texts';
import { dateRuleText, StateTag, stateText, TONES, triggerText, type Pipeline } from './words';

export const useRecentRuns = (pipeline: string) =>
  api.useQuery('get', '/v1/runs', { params: { query: { pipeline, limit: 10 } } }, { refetchInterval: 5000 });

export function Triggers({ schedule, after = [], on = [] }: Pipeline) {
  if (!schedule && after.length + on.length === 0) return triggerText('manual');
  return (
    <>
      {schedule && (
        <div>
          <span className="mono">{schedule.cron}</span>{' '}
          <span className="muted">· {dateRuleText(schedule.dataDate)}</span>
        </div>
      )}
      {after.length > 0 && <div>{t('afterOthers', { names: after.join(', ') })}</div>}
      {on.length > 0 && <div>{t('onEvents', { names: on.join(', ') })}</div>}
    </>
  );
}

export function NextRun({ name }: { name: string }) {
  return <Time at={usePipelineState(name).data?.nextAt} />;
}

function LastRun({ name }: { name: string }) {
  const { data } = useRecentRuns(name);
  const run = data?.items[0];
  if (!run) return <span className="muted">{data ? t('never') : '–'}</span>;
  return (
    <Link to={`/pipelines/runs/${run.id}`} className="row">
      <StateTag state={run.status} />
      {run.dataDate}
    </Link>
  );
}

function RecentRuns({ name }: { name: string }) {
  return (
    <span className="run-strip">
      {useRecentRuns(name)
        .data?.items.toReversed()
        .map(({ id, dataDate, status }) => (
          <Link
            key={id}
            to={`/pipelines/runs/${id}`}
            tabIndex={-1}
            title={`${dataDate} ${stateText(status)}`}
            style={{ background: COLORS[TONES[status]] }}
          />
        ))}
    </span>
  );
}

export function PipelineList() {
  const navigate = useNavigate();
  return (
    <Page
      title={t('title')}
      actions={
        <Can role="admin">
          <Button type="primary" onClick={() => void navigate('/pipelines/_new')}>
            {t('add')}
          </Button>
        </Can>
      }
    >
      <Card className="flush">
        <Loaded query={api.useQuery('get', '/v1/pipelines')} rows={2}>
          {({ items }) => (
            <PlainTable
              rowKey="name"
              dataSource={items}
              empty={t('none')}
              pagination={{ pageSize: 10, hideOnSinglePage: true, showSizeChanger: false }}
              columns={[
                {
                  title: common('name'),
                  render: (_, { name, description }) => (
                    <>
                      <Link to={`/pipelines/${name}`}>{name}</Link>
                      <span className="clip muted" style={{ maxWidth: 'min(300px, 36vw)' }} title={description}>
                        {description}
                      </span>
                    </>
                  ),
                },
                { title: t('lastRun'), render: (_, { name }) => <LastRun name={name} /> },
                { title: t('recent'), render: (_, { name }) => <RecentRuns name={name} /> },
                { title: t('trigger'), render: (_, pipeline) => <Triggers {...pipeline} /> },
                { title: t('nextAt'), render: (_, { name }) => <NextRun name={name} /> },
                { align: 'right', render: (_, pipeline) => <RunButton pipeline={pipeline} type="link" size="small" /> },
              ]}
            />
          )}
        </Loaded>
      </Card>
      <History />
    </Page>
  );
}
