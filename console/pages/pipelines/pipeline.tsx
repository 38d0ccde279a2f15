import { Button, Card, Descriptions } from 'antd';
import { useState } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { ActionButton, api, Can, common, DialogButton, http, Loaded, Page } from '../../kit';
import { Graph } from './graph';
import { History } from './history';
import { NextRun, Triggers, useRecentRuns } from './list';
import { useRun } from './run';
import { BackfillDialog, RunButton, usePipelineState } from './start';
import { editorText, t } from './texts';
import { shown, StateTag, withKind, type Pipeline } from './words';

export const usePipeline = (name: string) =>
  api.useQuery('get', '/v1/pipelines/{name}', { params: { path: { name } } }, { gcTime: 0 });

/** Every field that is set, for those who cannot open the editor too. */
function Definition({
  step: { name: _name, stage: _stage, wait, campaign, ...rest },
}: {
  step: Pipeline['steps'][number];
}) {
  const { rows, ...sending } = campaign ?? {};
  const fields = Object.entries({ ...wait, ...sending, ...rows, ...rest }).filter(([, value]) => value !== false);
  return (
    <Descriptions
      className="padded"
      size="small"
      column={{ xs: 1, sm: 1, md: 3 }}
      items={fields.map(([key, value]) => ({
        key,
        label: editorText(key as Parameters<typeof editorText>[0]),
        span: shown(value).length > 30 ? 'filled' : 1,
        children: (
          <span className="mono" style={{ whiteSpace: 'pre-wrap' }}>
            {value === true ? '✓' : shown(value)}
          </span>
        ),
      }))}
    />
  );
}

/** Today's definition, with the states that its steps have in the last run. */
function Stages({ pipeline: { name, steps } }: { pipeline: Pipeline }) {
  const [chosen, setChosen] = useState<number>();
  const run = useRun(useRecentRuns(name).data?.items[0]?.id).data;
  const step = steps[chosen ?? -1];
  return (
    <Card
      className="flush"
      title={t('stages')}
      extra={
        run && (
          <Link to={`/pipelines/runs/${run.id}`} className="row">
            {t('lastRun')} · {run.dataDate}
            <StateTag state={run.status} />
          </Link>
        )
      }
    >
      <Graph
        steps={steps.map((one) => ({ ...withKind(one), live: run?.steps.find(({ name }) => name === one.name) }))}
        chosen={chosen}
        onChoose={(place) => setChosen(place === chosen ? undefined : place)}
      />
      {step && <Definition step={step} />}
    </Card>
  );
}

function Facts({ pipeline }: { pipeline: Pipeline }) {
  const { name, source, params: defined = {} } = pipeline;
  const params = Object.entries(usePipelineState(name).data?.params ?? defined);
  const isSet = (key: string, value: unknown): boolean => shown(value) !== shown(defined[key]);
  const inForce = (
    <div>
      {params.length === 0 && t('noParams')}
      {params.map(([key, value]) => (
        <div key={key}>
          <span className="mono">
            {key} = {shown(value)}
          </span>{' '}
          {isSet(key, value) && <span className="muted">({t('setByJob')})</span>}
        </div>
      ))}
      {params.some(([key, value]) => isSet(key, value)) && (
        <ActionButton
          danger
          size="small"
          needs="admin"
          confirm={{ title: t('resetTitle'), detail: t('resetDetail') }}
          run={() => http.DELETE('/v1/pipelines/{name}/state', { params: { path: { name } } })}
        >
          {t('resetParams')}
        </ActionButton>
      )}
    </div>
  );
  return (
    <Card>
      <Descriptions
        layout="vertical"
        size="small"
        colon={false}
        column={{ xs: 2, sm: 2, md: 4 }}
        items={[
          {
            label: t('trigger'),
            children: (
              <div>
                <Triggers {...pipeline} />
              </div>
            ),
          },
          { label: t('nextAt'), children: <NextRun name={name} /> },
          { label: editorText('source'), children: source ?? '–' },
          { label: t('params'), children: inForce },
        ]}
      />
    </Card>
  );
}

export function PipelinePage() {
  const { name = '' } = useParams();
  const navigate = useNavigate();
  const query = usePipeline(name);
  const { data } = query;
  async function remove(): Promise<void> {
    await http.DELETE('/v1/pipelines/{name}', { params: { path: { name } } });
    await navigate('/pipelines');
  }
  const actions = data && (
    <>
      <ActionButton
        danger
        needs="admin"
        confirm={{ title: t('deleteTitle', { name }), detail: t('deleteDetail'), count: 0 }}
        run={remove}
      >
        {common('delete')}
      </ActionButton>
      <Can role="admin">
        <Button onClick={() => void navigate(`/pipelines/_edit/${name}`)}>{common('edit')}</Button>
      </Can>
      <DialogButton dialog={(close) => <BackfillDialog pipeline={data} close={close} />}>{t('backfill')}</DialogButton>
      <RunButton type="primary" pipeline={data} />
    </>
  );
  return (
    <Page title={name} hint={data?.description} back={{ to: '/pipelines', label: t('title') }} actions={actions}>
      <Loaded query={query}>
        {(pipeline) => (
          <>
            <Stages pipeline={pipeline} />
            <Facts pipeline={pipeline} />
          </>
        )}
      </Loaded>
      <History pipeline={name} />
    </Page>
  );
}
