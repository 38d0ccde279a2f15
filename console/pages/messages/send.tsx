import { Form, Input } from 'antd';
import { useState } from 'react';
import { common, FormDialog, http, REQUIRED, useTemplate, WordingFields, type Body, type Closable } from '../../kit';
import { t } from './texts';

function ParamFields() {
  return useTemplate(Form.useWatch<string | undefined>('template'))?.variables.map((variable) => (
    <Form.Item key={variable} name={['params', variable]} label={variable} rules={REQUIRED}>
      <Input />
    </Form.Item>
  ));
}

export function SendDialog({ close, onSent }: Closable & { onSent: (id: string) => void }) {
  // So that trying again after a lost reply cannot send it twice.
  const [reference] = useState(() => `console-${crypto.getRandomValues(new BigUint64Array(1))[0]!.toString(36)}`);
  const submit = async (fields: Body<'/v1/messages'>) =>
    onSent((await http.POST('/v1/messages', { body: { ...fields, reference } })).data!.id);
  return (
    <FormDialog title={t('send')} ok={t('sendNow')} submit={submit} close={close}>
      <Form.Item name="to" label={common('number')} rules={REQUIRED}>
        <Input type="tel" autoFocus autoComplete="off" />
      </Form.Item>
      <WordingFields />
      <ParamFields />
      <Form.Item name="account" label={t('optionalAccount')}>
        <Input autoComplete="off" />
      </Form.Item>
    </FormDialog>
  );
}
