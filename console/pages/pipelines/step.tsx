// One step of a run: its units, or what became of its campaign's rows.
import { Card, Radio } from 'antd';
import { Link } from 'react-router';
import {
  ActionButton,
  api,
  Can,
  common,
  DialogButton,
  formatCount,
  http,
  inOwnWords,
  Nothing,
  PagedTable,
  PlainTable,
  Tile,
  Toolbar,
  useCursor,
  useFilters,
} from '../../kit';
import { durationColumn } from './history';
import { ResumeDialog } from './resume';
import { t } from './texts';
import {
  awaitingApproval,
  heldText,
  kindText,
  shown,
  StateTag,
  stateText,
  TONES,
  unitCount,
  type Run,
  type Step,
  type Unit,
} from './words';

interface Props {
  run: Run;
  step: Step;
}

const pathOf = ({ run, step }: Props) => ({ id: run.id, step: step.name });

const UNIT_COLUMNS = [
  {
    title: t('unit'),
    render: ({ id, row }: Unit) => {
      const label = Object.entries(row)
        .map(([key, value]) => `${key} = ${shown(value)}`)
        .join(', ');
      return (
        <span className="clip" title={label}>
          {label || id}
        </span>
      );
    },
  },
  { title: common('status'), render: ({ status }: Unit) => <StateTag state={status} /> },
  { title: t('code'), render: ({ code }: Unit) => code ?? '–' },
  { title: t('remark'), render: ({ message }: Unit) => <div className="unit-message">{message ?? '–'}</div> },
  { title: t('attempts'), dataIndex: 'attempts', align: 'right' as const },
  durationColumn,
];

function Units({ run, step }: Props) {
  const [filters, setFilters] = useFilters(['step', 'units']);
  const status = filters.units as Unit['status'] | undefined;
  const query = api.useQuery(
    'get',
    '/v1/runs/{id}/steps/{step}/units',
    { params: { path: pathOf({ run, step }), query: { status, cursor: useCursor(), limit: 20 } } },
    { enabled: !!status, refetchInterval: 3000 },
  );
  const total = unitCount(step);
  const options = (Object.keys(TONES) as Unit['status'][])
    .filter((one) => step.byStatus[one] || one === status)
    .map((value) => ({ value, label: `${stateText(value)} ${formatCount(step.byStatus[value] ?? 0)}` }));
  return (
    <>
      {total > 1 && (
        <Toolbar>
          <Radio.Group
            size="small"
            optionType="button"
            aria-label={common('status')}
            value={status ?? ''}
            options={[{ value: '', label: `${t('all')} ${formatCount(total)}` }, ...options]}
            onChange={({ target }) => setFilters({ step: step.name, units: target.value as string })}
          />
          {!status && total > step.units.length && (
            <span className="muted">{t('someUnits', { count: step.units.length })}</span>
          )}
        </Toolbar>
      )}
      {status ? (
        <PagedTable query={query} rowKey="id" columns={UNIT_COLUMNS} empty={t('noUnits')} />
      ) : (
        <PlainTable dataSource={step.units} rowKey="id" columns={UNIT_COLUMNS} />
      )}
    </>
  );
}

function Held({ campaign, count, ...props }: Props & { campaign: string; count: number }) {
  const path = pathOf(props);
  const query = api.useQuery('get', '/v1/runs/{id}/steps/{step}/changes', {
    params: { path, query: { cursor: useCursor(), limit: 10 } },
  });
  const draft = api.useQuery('get', '/v1/campaigns/{id}', { params: { path: { id: campaign } } }).data;
  const actions = draft && (
    <>
      <Link to={`/campaigns/${campaign}`}>{t('openChanges')}</Link>
      {draft.status === 'draft' && (
        <ActionButton
          type="primary"
          done={common('done')}
          confirm={{ title: t('sendChangesTitle'), detail: t('sendChangesDetail'), count }}
          run={() => http.POST('/v1/runs/{id}/steps/{step}/changes/send', { params: { path } })}
        >
          {t('sendChanges')}
        </ActionButton>
      )}
    </>
  );
  return (
    <>
      <Toolbar actions={actions}>
        <span className="muted">{t('heldHint')}</span>
      </Toolbar>
      <PagedTable
        query={query}
        rowKey="id"
        columns={[
          { title: t('key'), dataIndex: 'key' },
          { title: t('reason'), render: (_, { reason }) => heldText(reason) },
        ]}
      />
    </>
  );
}

function Report({ report, ...props }: Props & { report: NonNullable<Step['report']> }) {
  const { rows, fresh, rejected, unchanged, changesCampaign } = report;
  const held = rows - fresh - unchanged;
  return (
    <>
      <div className="padded">
        <div className="tiles">
          <Tile label={t('rows')} value={rows} />
          <Tile label={t('fresh')} value={fresh - rejected} />
          <Tile label={t('rejected')} value={rejected} tone={rejected ? 'bad' : undefined} />
          <Tile label={t('unchanged')} value={unchanged} />
          <Tile label={t('held')} value={held} tone={held ? 'warn' : undefined} />
        </div>
      </div>
      {changesCampaign && (
        <Can role="operator">
          <Held {...props} campaign={changesCampaign} count={held} />
        </Can>
      )}
    </>
  );
}

export function StepPanel({ run, step }: Props) {
  const { name, status, kind, parallel, message, campaign, report, startedAt } = step;
  // It would only repeat the counts below it.
  const isSummary = (!!report && status === 'succeeded') || /^Of [\d,]+, /.test(message ?? '');
  const canSkip =
    ['pending', 'waiting', 'failed'].includes(status) && run.status !== 'canceled' && run.status !== 'succeeded';
  const actions = (
    <>
      {campaign && <Link to={`/campaigns/${campaign}`}>{t('campaign')}</Link>}
      {canSkip && (
        <ActionButton
          confirm={{ title: t('skipTitle', { name }), detail: t('skipDetail'), count: awaitingApproval(step) }}
          run={() => http.POST('/v1/runs/{id}/steps/{step}/skip', { params: { path: pathOf({ run, step }) } })}
        >
          {t('skip')}
        </ActionButton>
      )}
      {run.endedAt && (
        <DialogButton dialog={(close) => <ResumeDialog run={run} from={name} close={close} />}>
          {t('rerunFrom')}
        </DialogButton>
      )}
    </>
  );
  return (
    <Card className="flush">
      <Toolbar actions={actions}>
        <h2>{name}</h2>
        <StateTag state={status} />
        <span className="muted">
          {[kind && kindText(kind), parallel && t('atATime', { n: parallel })].filter(Boolean).join(' · ')}
        </span>
      </Toolbar>
      {message && !isSummary && <p className="step-message">{inOwnWords(message)}</p>}
      {report && <Report run={run} step={step} report={report} />}
      {unitCount(step) > 0 && <Units run={run} step={step} />}
      {!startedAt && !message && <Nothing text={t('notStarted')} />}
    </Card>
  );
}
