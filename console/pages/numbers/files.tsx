// Numbers in bulk: what goes to a carrier, what comes back, and block lists.
import { Checkbox, Form, Input, Modal, Select } from 'antd';
import { useState } from 'react';
import {
  CARRIERS,
  carrierText,
  common,
  Download,
  http,
  ImportDialog,
  optionsOf,
  useConfirm,
  type Closable,
  type FileBody,
  type Query,
} from '../../kit';
import { NoteField } from './actions';
import { t } from './texts';

function ColumnField({ name }: { name: 'phoneColumn' | 'statusColumn' }) {
  return (
    <Form.Item name={name} label={t(name)}>
      <Input placeholder={t('byName')} autoComplete="off" />
    </Form.Item>
  );
}

export function ExportDialog({ close }: Closable) {
  const [carrier, setCarrier] = useState<string>();
  const [unanswered, setUnanswered] = useState(true);
  return (
    <Modal
      open
      title={t('exportBarred')}
      onCancel={close}
      footer={<Download type="primary" path="/v1/numbers/barred.csv" query={{ carrier, unanswered }} />}
    >
      <div className="stack">
        <span className="muted">{t('exportHint')}</span>
        <Select
          allowClear
          aria-label={common('carrier')}
          placeholder={t('allCarriers')}
          value={carrier}
          onChange={setCarrier}
          options={[...optionsOf(CARRIERS, carrierText), { value: 'unknown', label: t('unknownCarrier') }]}
        />
        <Checkbox checked={unanswered} onChange={({ target }) => setUnanswered(target.checked)}>
          {t('unanswered')}
        </Checkbox>
      </div>
    </Modal>
  );
}

export function AnswerDialog({ close }: Closable) {
  return (
    <ImportDialog
      title={t('answerTitle')}
      hint={t('answerHint')}
      close={close}
      send={(file, query: Query<'/v1/numbers/answers', 'post'>) =>
        http.POST('/v1/numbers/answers', { params: { query }, ...file })
      }
      summary={({ accepted, lifted }) => t('answered', { accepted, lifted })}
    >
      <ColumnField name="phoneColumn" />
      <ColumnField name="statusColumn" />
    </ImportDialog>
  );
}

export function BlockListDialog({ close }: Closable) {
  const ask = useConfirm();
  async function send(file: FileBody, query: Query<'/v1/numbers/block-list', 'post'>) {
    const post = (dryRun: 'true' | 'false') =>
      http.POST('/v1/numbers/block-list', { params: { query: { ...query, dryRun } }, ...file });
    const { accepted, waiting: count } = (await post('true')).data!;
    const question = { title: t('blockManyTitle', { accepted }), detail: t('importBlocksHint'), count, ok: t('block') };
    return (await ask(question)) ? post('false') : { data: undefined };
  }
  return (
    <ImportDialog
      danger
      title={t('importBlocks')}
      hint={t('importBlocksHint')}
      close={close}
      send={send}
      summary={({ accepted, blocked }) => t('blockedMany', { accepted, blocked })}
    >
      <ColumnField name="phoneColumn" />
      <NoteField />
    </ImportDialog>
  );
}
