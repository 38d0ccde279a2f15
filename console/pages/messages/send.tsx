import { Form, Input, Modal } from 'antd';
import { useState } from 'react';
import { common, http, REQUIRED, useAction, useTemplate, WordingFields, type Body } from '../../kit';
import { t } from './texts';

type Fields = Body<'/v1/messages'>;

export function SendDialog({ close, onSent }: { close: () => void; onSent: (id: string) => void }) {
  const [form] = Form.useForm<Fields>();
  const template = useTemplate(Form.useWatch('template', form) ?? undefined);
  // So that trying again after a lost reply cannot send it twice.
  const [reference] = useState(() => `console-${crypto.getRandomValues(new BigUint64Array(1)).join()}`);
  const send = useAction(
    async (fields: Fields) => {
      const { data } = await http.POST('/v1/messages', {
        body: { ...fields, account: fields.account || null, reference },
      });
      close();
      onSent(data!.id);
    },
    { form },
  );
  return (
    <Modal
      open
      title={t('send')}
      onCancel={close}
      onOk={form.submit}
      okText={t('sendNow')}
      confirmLoading={send.isPending}
      mask={{ closable: false }}
    >
      <Form form={form} layout="vertical" requiredMark={false} onFinish={send.mutate}>
        <Form.Item name="to" label={common('number')} rules={REQUIRED}>
          <Input type="tel" autoFocus autoComplete="off" />
        </Form.Item>
        <WordingFields />
        {template?.variables.map((variable) => (
          <Form.Item key={variable} name={['params', variable]} label={variable} rules={REQUIRED} preserve={false}>
            <Input />
          </Form.Item>
        ))}
        <Form.Item name="account" label={t('optionalAccount')}>
          <Input autoComplete="off" />
        </Form.Item>
      </Form>
    </Modal>
  );
}
