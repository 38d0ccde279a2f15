// What can be done to one number.
import { Form, Input, Select, type ButtonProps } from 'antd';
import {
  ActionButton,
  CARRIERS,
  carrierText,
  common,
  countUnsent,
  FormDialog,
  formatPhone,
  http,
  NumberField,
  optionsOf,
  REQUIRED,
  useConfirm,
  type Body,
  type Closable,
  type Reply,
} from '../../kit';
import { t } from './texts';

export type Known = Reply<'/v1/numbers/{number}'>;
type Changes = Body<'/v1/numbers/{number}', 'put'>;

/** A PUT replaces the carrier and the note, so those that stay are read first. */
async function change(number: string, changes: Changes): Promise<unknown> {
  const params = { path: { number } };
  const { carrier, note } = (await http.GET('/v1/numbers/{number}', { params })).data!;
  return http.PUT('/v1/numbers/{number}', { params, body: { carrier, note, ...changes } });
}

export function NoteField() {
  return (
    <Form.Item name="note" label={t('note')}>
      <Input maxLength={500} autoComplete="off" />
    </Form.Item>
  );
}

export function BlockDialog({ known, close }: Closable & { known?: Known }) {
  const ask = useConfirm();
  async function submit({ number, ...note }: { number: string; note?: string }): Promise<unknown> {
    // Read first, so that a mistyped number is refused under its field.
    const { data } = await http.GET('/v1/numbers/{number}', { params: { path: { number } } });
    const title = t('blockTitle', { number: formatPhone(data!.number) });
    const count = await countUnsent({ to: number });
    return (
      (await ask({ title, detail: t('blockDetail'), count, ok: t('block') })) &&
      change(number, { ...note, blocked: true })
    );
  }
  return (
    <FormDialog
      danger
      title={t('blockOne')}
      ok={t('block')}
      initial={{ note: known?.note }}
      submit={submit}
      close={close}
    >
      <NumberField number={known?.number} hidden={!!known} />
      <NoteField />
    </FormDialog>
  );
}

export function CarrierDialog({ known, close }: Closable & { known?: Known }) {
  const submit = ({ number, ...given }: Changes & { number: string }) =>
    change(number, known ? { carrier: null, note: null, ...given } : given);
  return (
    <FormDialog
      title={known ? formatPhone(known.number) : t('addPorted')}
      done={common('saved')}
      initial={{ carrier: known?.carrier, note: known?.note }}
      submit={submit}
      close={close}
    >
      <NumberField number={known?.number} hidden={!!known} />
      <Form.Item name="carrier" label={common('carrier')} rules={known ? [] : REQUIRED}>
        <Select allowClear placeholder={known && t('byPrefix')} options={optionsOf(CARRIERS, carrierText)} />
      </Form.Item>
      <NoteField />
    </FormDialog>
  );
}

type Props = ButtonProps & { number: string };

export function Unblock({ number, ...button }: Props) {
  const confirm = { title: t('unblockTitle', { number: formatPhone(number) }), detail: t('unblockDetail') };
  return (
    <ActionButton {...button} confirm={confirm} done={common('done')} run={() => change(number, { blocked: false })}>
      {t('unblock')}
    </ActionButton>
  );
}

export function Lift({ number, ...button }: Props) {
  return (
    <ActionButton
      {...button}
      done={t('lifted')}
      run={() => http.POST('/v1/numbers/{number}/lift', { params: { path: { number } } })}
    >
      {t('lift')}
    </ActionButton>
  );
}
