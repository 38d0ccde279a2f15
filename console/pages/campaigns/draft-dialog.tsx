import { Form, Input, type ButtonProps } from 'antd';
import type { ReactNode } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { common, DialogButton, FormDialog, REQUIRED, WordingFields, type Body } from '../../kit';
import { t, type Campaign } from './texts';

type Fields = Body<'/v1/campaigns'>;

interface Props<More> extends ButtonProps {
  /** What the fields begin as. */
  from?: Campaign;
  more?: ReactNode;
  ok: string;
  save: (fields: Fields & More) => Promise<{ data?: Campaign }>;
}

/** Asks for a name, a category and a text, and leads to the draft that has them. */
export function DraftButton<More = object>({ from, more, ok, save, ...button }: Props<More>) {
  const [navigate, { pathname }] = [useNavigate(), useLocation()];
  async function submit(fields: Fields & More): Promise<void> {
    const address = `/campaigns/${(await save(fields)).data!.id}`;
    if (address !== pathname) await navigate(address);
  }
  const dialog = (close: () => void) => (
    <FormDialog title={button.children} ok={ok} initial={from} submit={submit} close={close}>
      {more}
      <Form.Item name="name" label={common('name')} rules={REQUIRED}>
        <Input autoFocus autoComplete="off" maxLength={200} />
      </Form.Item>
      <WordingFields hint={t('textHint')} />
    </FormDialog>
  );
  return <DialogButton {...button} dialog={dialog} />;
}
