import { useMutation } from '@tanstack/react-query';
import { Alert, App, Button, Card, Form, Modal } from 'antd';
import { useRef, useState } from 'react';
import { useBlocker, useNavigate, useParams } from 'react-router';
import { ApiError, common, explain, http, inOwnWords, Loaded, Page, refresh, refusalOf } from '../../kit';
import { definitionOf, draftOf, newStep, type Draft, type DraftStep } from './draft';
import { Faults, GeneralFields, StepFields, TriggerFields, type Fault } from './editor-fields';
import { Graph } from './graph';
import { usePipeline } from './pipeline';
import { editorText, t } from './texts';
import type { Pipeline } from './words';

const placeOf = ({ field }: Fault): number => Number(/^steps\.(\d+)/.exec(field)?.[1] ?? -1);

const faultsOf = (error: unknown): Fault[] => (error instanceof ApiError && error.problem.errors) || [];

/** The API counts steps, and people know them by name. */
function Refused({ error, steps }: { error: unknown; steps: DraftStep[] }) {
  const lines = faultsOf(error).map((fault) => {
    const field = fault.field.replace(/^steps\.\d+/, () => steps[placeOf(fault)]?.name ?? '');
    return (
      <li key={fault.field + fault.message}>
        <b className="mono">{field.replaceAll('.', ' › ')}</b>{' '}
        {inOwnWords(fault.message.replace(/^\(step ".*?"\) /, ''))}
      </li>
    );
  });
  return (
    <Alert
      showIcon
      type="error"
      title={editorText('refused')}
      description={lines.length > 0 ? <ul className="faults">{lines}</ul> : explain(error)}
    />
  );
}

async function save(draft: Draft, isNew: boolean): Promise<void> {
  const { name } = draft;
  if (!name) throw refusalOf('name', common('required'));
  // A PUT would replace it without a word.
  if (isNew && (await http.GET('/v1/pipelines')).data!.items.some((one) => one.name === name))
    throw refusalOf('name', editorText('nameTaken'));
  await http.PUT('/v1/pipelines/{name}', { params: { path: { name } }, body: definitionOf(draft) });
}

export function Editor({ pipeline }: { pipeline?: Pipeline }) {
  const [form] = Form.useForm<Draft>();
  const [initial] = useState(() => draftOf(pipeline));
  const steps = Form.useWatch('steps', { form, preserve: true }) ?? initial.steps ?? [];
  const [chosen, setChosen] = useState(0);
  const { message } = App.useApp();
  const navigate = useNavigate();
  const unsaved = useRef(false);
  const leaving = useBlocker(() => unsaved.current);
  const saving = useMutation({
    mutationFn: (draft: Draft) => save(draft, !pipeline),
    onSuccess(_, { name }) {
      unsaved.current = false;
      message.success(common('saved'));
      void refresh();
      void navigate(`/pipelines/${name}`);
    },
    onError: (error) =>
      setChosen(
        faultsOf(error)
          .map(placeOf)
          .find((place) => place >= 0) ?? chosen,
      ),
  });
  const faults = faultsOf(saving.error);
  const back = `/pipelines/${pipeline?.name ?? ''}`;

  function arrange(changed: DraftStep[], place: number): void {
    unsaved.current = true;
    form.setFieldValue('steps', changed);
    setChosen(place);
    // Its faults name places, which have moved.
    saving.reset();
  }
  const step = steps[chosen];
  const above = steps.findLastIndex(({ stage }, place) => place < chosen && stage === step?.stage);

  return (
    <Page
      title={pipeline ? editorText('title', { name: pipeline.name }) : t('add')}
      hint={pipeline && editorText('hint')}
      back={{ to: back, label: pipeline?.name ?? t('title') }}
      actions={
        <>
          <Button onClick={() => void navigate(back)}>{common('cancel')}</Button>
          <Button
            type="primary"
            loading={saving.isPending}
            onClick={() => saving.mutate(form.getFieldsValue(true) as Draft)}
          >
            {common('save')}
          </Button>
        </>
      }
    >
      {saving.error && <Refused error={saving.error} steps={steps} />}
      <Faults value={faults}>
        <Form
          form={form}
          className="stack"
          layout="vertical"
          initialValues={initial}
          onValuesChange={() => (unsaved.current = true)}
        >
          <Card
            className="flush"
            title={editorText('steps')}
            extra={
              <Button onClick={() => arrange([...steps, newStep(steps)], steps.length)}>{editorText('addStep')}</Button>
            }
          >
            <Graph
              steps={steps.map((one, place) => ({
                ...one,
                stage: one.stage ?? 0,
                refused: faults.some((fault) => placeOf(fault) === place),
              }))}
              chosen={chosen}
              onChoose={setChosen}
            />
            {step && (
              <div className="padded">
                <StepFields key={chosen} place={chosen} kind={step.kind} />
                <div className="row">
                  {above >= 0 && (
                    <Button onClick={() => arrange(steps.with(above, step).with(chosen, steps[above]!), above)}>
                      {editorText('earlier')}
                    </Button>
                  )}
                  <Button
                    danger
                    disabled={steps.length === 1}
                    onClick={() => arrange(steps.toSpliced(chosen, 1), Math.max(0, chosen - 1))}
                  >
                    {editorText('removeStep')}
                  </Button>
                </div>
              </div>
            )}
          </Card>
          <div className="columns">
            <Card title={editorText('general')}>
              <GeneralFields isNew={!pipeline} />
            </Card>
            <Card title={editorText('triggers')}>
              <TriggerFields name={pipeline?.name} />
            </Card>
          </div>
        </Form>
      </Faults>
      <Modal
        open={leaving.state === 'blocked'}
        title={editorText('leave')}
        okText={editorText('discard')}
        cancelText={common('back')}
        okButtonProps={{ danger: true }}
        onOk={leaving.proceed}
        onCancel={leaving.reset}
      />
    </Page>
  );
}

export function EditPage() {
  return <Loaded query={usePipeline(useParams().name ?? '')}>{(pipeline) => <Editor pipeline={pipeline} />}</Loaded>;
}
