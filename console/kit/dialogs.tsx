import { Button, Form, Modal, type ButtonProps, type FormProps } from 'antd';
import { useState, type ReactNode } from 'react';
import { useAction } from './actions';
import './forms.css';
import { useCan, type Role } from './me';
import { common } from './texts';

/** A form's values without those that were left empty, which the API wants left out. */
export function filled<Values extends object>(values: Values): Values {
  const given = Object.entries(values as Record<string, unknown>).filter(([, value]) => value != null && value !== '');
  return Object.fromEntries(
    given.map(([name, value]) => [name, value?.constructor === Object ? filled(value) : value]),
  ) as Values;
}

export interface Closable {
  close: () => void;
}

interface DialogButtonProps extends ButtonProps {
  dialog: (close: () => void) => ReactNode;
  needs?: Role;
}

/** The dialog is made afresh each time that it opens. */
export function DialogButton({ dialog, needs = 'operator', ...button }: DialogButtonProps) {
  const [open, setOpen] = useState(false);
  if (!useCan(needs)) return null;
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}

export interface FormDialogProps<Values> extends Closable {
  title: ReactNode;
  hint?: ReactNode;
  ok?: string;
  done?: string;
  danger?: boolean;
  width?: number;
  initial?: FormProps['initialValues'];
  /** Gets the fields that are drawn and filled. The dialog closes, unless this resolves with false. */
  submit: (values: Values) => Promise<unknown>;
  children?: ReactNode;
}

export function FormDialog<Values extends object>(props: FormDialogProps<Values>) {
  const { title, hint, ok = common('save'), done, danger, width, initial, submit, close, children } = props;
  const [form] = Form.useForm();
  const action = useAction(async (values: Values) => (await submit(filled(values))) !== false && close(), {
    form,
    done,
  });
  // The form itself clears only the fields that have rules.
  function forgetRefusal(): void {
    if (!action.error) return;
    form.setFields(form.getFieldsError().map(({ name }) => ({ name, errors: [] })));
    action.reset();
  }
  return (
    <Modal
      open
      title={title}
      width={width}
      style={width ? { top: 24 } : undefined}
      onCancel={close}
      mask={{ closable: false }}
      footer={null}
    >
      {hint && <p className="muted">{hint}</p>}
      <Form
        form={form}
        name="dialog"
        className="form-dialog"
        onValuesChange={forgetRefusal}
        layout="vertical"
        requiredMark={false}
        initialValues={initial}
        onFinish={(values: Values) => action.mutate(values)}
        scrollToFirstError
      >
        {children}
        <div className="row" style={{ justifyContent: 'end' }}>
          <Button onClick={close}>{common('cancel')}</Button>
          <Button type="primary" htmlType="submit" danger={danger} loading={action.isPending}>
            {ok}
          </Button>
        </div>
      </Form>
    </Modal>
  );
}
