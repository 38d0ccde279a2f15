import { InboxOutlined } from '@ant-design/icons';
import { Alert, Button, Form, Modal, Upload, type ButtonProps, type FormProps, type UploadFile } from 'antd';
import { useState, type ReactNode } from 'react';
import { useAction } from './actions';
import './forms.css';
import { useCan, type Role } from './me';
import { PlainTable } from './tables';
import { common, defineTexts } from './texts';

const t = defineTexts({
  import: ['Import', '导入'],
  drop: ['Choose a CSV or xlsx file, or drop it here', '点击选择或拖入 CSV、xlsx 文件'],
  noFile: ['Choose a file', '请选择文件'],
  rejected: ['{count, plural, one {# row was} other {# rows were}} rejected.', '{count, number} 行未通过校验。'],
  row: ['Row', '行号'],
  reason: ['Reason', '原因'],
});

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

interface FormDialogProps<Values> extends Closable {
  title: string;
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

interface Imported {
  rejected: { row: number; reason: string }[];
  rejectedCount: number;
}

/** What makes a request's body of a file: `http.POST(path, { params, ...file })`. */
const asBody = (file: Blob) => ({
  body: file as never,
  bodySerializer: () => file,
  headers: { 'Content-Type': 'application/octet-stream' },
});

interface ImportProps<Values, Result> extends Pick<
  FormDialogProps<Values>,
  'title' | 'hint' | 'danger' | 'close' | 'children'
> {
  send: (file: ReturnType<typeof asBody>, values: Values) => Promise<{ data?: Result }>;
  summary: (result: Result) => string;
}

/** Asks for a spreadsheet, and then shows what became of its rows. */
export function ImportDialog<Values extends object, Result extends Imported>({
  send,
  summary,
  children,
  ...dialog
}: ImportProps<Values, Result>) {
  const [result, setResult] = useState<Result>();
  if (result) {
    const { rejected, rejectedCount: count } = result;
    return (
      <Modal
        open
        title={dialog.title}
        onCancel={dialog.close}
        footer={
          <Button type="primary" onClick={dialog.close}>
            {common('close')}
          </Button>
        }
      >
        <div className="stack">
          <Alert
            showIcon
            type={count ? 'warning' : 'success'}
            title={summary(result)}
            description={count > 0 && t('rejected', { count })}
          />
          {count > 0 && (
            <PlainTable
              size="small"
              rowKey="row"
              scroll={undefined}
              dataSource={rejected}
              pagination={{ pageSize: 8, hideOnSinglePage: true, showSizeChanger: false }}
              columns={[
                { title: t('row'), dataIndex: 'row', width: 80 },
                { title: t('reason'), dataIndex: 'reason' },
              ]}
            />
          )}
        </div>
      </Modal>
    );
  }
  async function submit({ files, ...values }: { files: UploadFile[] }): Promise<false> {
    setResult((await send(asBody(files[0]!.originFileObj!), values as Values)).data);
    return false;
  }
  return (
    <FormDialog {...dialog} ok={t('import')} submit={submit}>
      <Form.Item
        name="files"
        valuePropName="fileList"
        getValueFromEvent={({ fileList }: { fileList: UploadFile[] }) => fileList}
        rules={[{ required: true, message: t('noFile') }]}
      >
        <Upload.Dragger accept=".csv,.txt,.xlsx" maxCount={1} beforeUpload={() => false}>
          <InboxOutlined aria-hidden style={{ fontSize: 28, color: 'var(--accent)' }} />
          <div>{t('drop')}</div>
        </Upload.Dragger>
      </Form.Item>
      {children}
    </FormDialog>
  );
}
