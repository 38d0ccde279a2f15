import { Button, Form, Input, Modal, type ButtonProps } from 'antd';
import { useState, type ReactNode } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { Can, common, REQUIRED, useAction, WordingFields, type Body } from '../../kit';
import { t, type Campaign } from './texts';

type Fields = Body<'/v1/campaigns'>;

interface DialogProps<More> {
  /** What the fields begin as. */
  from?: Campaign;
  more?: ReactNode;
  ok: string;
  save: (fields: Fields & More) => Promise<{ data?: Campaign }>;
}

function Dialog<More>({
  title,
  from,
  more,
  ok,
  save,
  close,
}: DialogProps<More> & { title: ReactNode; close: () => void }) {
  const [form] = Form.useForm<Fields & More>();
  const [navigate, { pathname }] = [useNavigate(), useLocation()];
  const saving = useAction(
    async (fields: Fields & More) => {
      const address = `/campaigns/${(await save(fields)).data!.id}`;
      close();
      if (address !== pathname) await navigate(address);
    },
    { form },
  );
  return (
    <Modal
      open
      title={title}
      onCancel={close}
      onOk={form.submit}
      okText={ok}
      confirmLoading={saving.isPending}
      mask={{ closable: false }}
    >
      <Form form={form} layout="vertical" requiredMark={false} initialValues={from} onFinish={saving.mutate}>
        {more}
        <Form.Item name="name" label={common('name')} rules={REQUIRED}>
          <Input autoFocus autoComplete="off" maxLength={200} />
        </Form.Item>
        <WordingFields hint={t('textHint')} />
      </Form>
    </Modal>
  );
}

/** Asks for a name, a category and a text, and leads to the draft that has them. */
export function DraftButton<More = object>({ from, more, ok, save, ...button }: DialogProps<More> & ButtonProps) {
  const [open, setOpen] = useState(false);
  return (
    <Can role="operator">
      <Button {...button} onClick={() => setOpen(true)} />
      {open && <Dialog {...{ from, more, ok, save }} title={button.children} close={() => setOpen(false)} />}
    </Can>
  );
}
