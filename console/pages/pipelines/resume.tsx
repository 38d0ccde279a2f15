import { Alert, Form, InputNumber, Radio, Select } from 'antd';
import { FormDialog, http, REQUIRED, type Body, type Closable } from '../../kit';
import { t } from './texts';
import type { Run } from './words';

export const countUnknown = (steps: Run['steps']): number =>
  steps.reduce((sum, { status, byStatus }) => sum + (status === 'skipped' ? 0 : (byStatus.unknown ?? 0)), 0);

/** There is no default: either answer can lose or double a job's work. */
function UnknownField({ run, from }: { run: Run; from?: string }) {
  const skipped = Form.useWatch<string[] | undefined>('skip') ?? [];
  const count = countUnknown(run.steps.filter(({ name }) => name !== from && !skipped.includes(name)));
  if (count === 0) return null;
  return (
    <>
      <Alert
        showIcon
        type="warning"
        title={t('unknownTitle', { count })}
        description={t('unknownHint')}
        style={{ marginBottom: 12 }}
      />
      <Form.Item name="unknown" rules={REQUIRED}>
        <Radio.Group
          vertical
          options={[
            { value: 'done', label: t('unknownDone') },
            { value: 'rerun', label: t('unknownRerun') },
          ]}
        />
      </Form.Item>
    </>
  );
}

/** Goes on with a failed run, or with `from` does a step and all after it again. */
export function ResumeDialog({ run, from, close }: Closable & { run: Run; from?: string }) {
  const { id, steps } = run;
  const parallel = Math.max(...steps.map((step) => (step.status === 'failed' && step.parallel) || 0));
  const unfinished = steps.filter(({ status }) => status !== 'succeeded' && status !== 'skipped');
  const submit = (body: Body<'/v1/runs/{id}/resume'>) =>
    http.POST('/v1/runs/{id}/resume', { params: { path: { id } }, body: { ...body, from } });
  return (
    <FormDialog
      title={from ? t('rerunTitle', { name: from }) : t('resumeTitle')}
      hint={t(from ? 'rerunHint' : 'resumeHint')}
      ok={t(from ? 'rerunFrom' : 'resume')}
      danger={!!from}
      submit={submit}
      close={close}
    >
      <UnknownField run={run} from={from} />
      {!from && parallel > 0 && (
        <Form.Item name="parallel" label={t('parallel')} extra={t('parallelHint', { n: parallel })}>
          <InputNumber min={1} precision={0} placeholder={String(parallel)} />
        </Form.Item>
      )}
      {!from && (
        <Form.Item name="skip" label={t('skipSteps')}>
          <Select mode="multiple" options={unfinished.map(({ name }) => ({ value: name }))} />
        </Form.Item>
      )}
    </FormDialog>
  );
}
