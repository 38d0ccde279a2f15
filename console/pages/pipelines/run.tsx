import { Alert, Card } from 'antd';
import { useParams } from 'react-router';
import {
  ActionButton,
  api,
  DialogButton,
  formatDuration,
  formatTime,
  http,
  inOwnWords,
  Loaded,
  Page,
  useFilters,
  WorkflowLink,
} from '../../kit';
import { Graph } from './graph';
import { countUnknown, ResumeDialog } from './resume';
import { StepPanel } from './step';
import { t } from './texts';
import { awaitingApproval, shown, StateTag, triggerText, type Run, type Step } from './words';

/** One that has ended can be resumed by someone else. */
export const useRun = (id?: string) =>
  api.useQuery(
    'get',
    '/v1/runs/{id}',
    { params: { path: { id: id ?? '' } } },
    { enabled: !!id, refetchInterval: ({ state }) => (state.data?.endedAt || state.error ? 10_000 : 1000) },
  );

/** The step that most needs looking at. */
function notable(steps: Step[]): number {
  const places = ['failed', 'running', 'waiting'].map((wanted) => steps.findIndex(({ status }) => status === wanted));
  return (
    places.find((place) => place >= 0) ??
    Math.max(
      0,
      steps.findLastIndex(({ startedAt }) => startedAt),
    )
  );
}

function Actions({ run }: { run: Run }) {
  const params = { path: { id: run.id } };
  const waiting = run.endedAt ? [] : run.steps.flatMap((step) => awaitingApproval(step) ?? []);
  const count = waiting.reduce((sum, one) => sum + one, 0);
  return (
    <>
      {run.workflowId && <WorkflowLink id={run.workflowId} />}
      {run.status !== 'succeeded' && run.status !== 'canceled' && (
        <ActionButton
          danger
          confirm={{ title: t('cancelTitle'), detail: t('cancelDetail'), count }}
          run={() => http.POST('/v1/runs/{id}/cancel', { params })}
        >
          {t('cancel')}
        </ActionButton>
      )}
      {waiting.length > 0 && (
        <ActionButton
          type="primary"
          confirm={{ title: t('approveTitle'), detail: inOwnWords(run.reason), count }}
          run={() => http.POST('/v1/runs/{id}/approve', { params })}
        >
          {t('approve')}
        </ActionButton>
      )}
      {run.status === 'failed' && (
        <DialogButton type="primary" dialog={(close) => <ResumeDialog run={run} close={close} />}>
          {t('resume')}
        </DialogButton>
      )}
    </>
  );
}

function Notice({ run: { status, reason, steps } }: { run: Run }) {
  const count = status === 'failed' ? countUnknown(steps) : 0;
  if (count > 0)
    return <Alert showIcon type="warning" title={t('unknownTitle', { count })} description={t('unknownHint')} />;
  if (status === 'waiting' && steps.some((step) => awaitingApproval(step) !== undefined))
    return <Alert showIcon type="warning" title={t('needsApproval')} description={inOwnWords(reason)} />;
  return reason && <Alert showIcon type={status === 'failed' ? 'error' : 'info'} title={inOwnWords(reason)} />;
}

function Details({ run }: { run: Run }) {
  const [filters, setFilters] = useFilters(['step', 'units']);
  const named = run.steps.findIndex(({ name }) => name === filters.step);
  const chosen = named < 0 ? notable(run.steps) : named;
  const [step, params] = [run.steps[chosen], Object.entries(run.params ?? {}).filter(([key]) => key !== 'dataDate')];
  return (
    <>
      <Notice run={run} />
      {step && (
        <>
          <Card className="flush">
            <Graph
              steps={run.steps.map((live) => ({ ...live, live }))}
              chosen={chosen}
              onChoose={(place) => setFilters({ step: run.steps[place]?.name, units: undefined })}
            />
            {params.length > 0 && (
              <div className="row run-params">
                <span className="muted">{t('params')}</span>
                {params.map(([key, value]) => (
                  <span key={key} className="mono">
                    {key} = {shown(value)}
                  </span>
                ))}
              </div>
            )}
          </Card>
          <StepPanel key={step.name} run={run} step={step} />
        </>
      )}
    </>
  );
}

export function RunPage() {
  const query = useRun(useParams().id);
  const run = query.data;
  return (
    <Page
      title={run ? `${run.pipeline ?? t('oneOff')} · ${run.dataDate}` : t('title')}
      tag={run && <StateTag state={run.status} />}
      hint={
        run &&
        [
          triggerText(run.trigger),
          formatTime(run.startedAt ?? run.dueAt),
          run.durationMs && formatDuration(run.durationMs),
        ]
          .filter(Boolean)
          .join(' · ')
      }
      back={{ to: `/pipelines/${run?.pipeline ?? ''}`, label: run?.pipeline ?? t('title') }}
      actions={run && <Actions run={run} />}
    >
      <Loaded query={query}>{(loaded) => <Details run={loaded} />}</Loaded>
    </Page>
  );
}
