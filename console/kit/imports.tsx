import { InboxOutlined } from '@ant-design/icons';
import { Alert, Button, Form, Modal, Upload, type UploadFile } from 'antd';
import { useState } from 'react';
import { asBody, type FileBody } from './api';
import { inOwnWords } from './chinese';
import { FormDialog, type FormDialogProps } from './dialogs';
import { PlainTable } from './tables';
import { common, defineTexts } from './texts';

const t = defineTexts({
  import: ['Import', '导入'],
  drop: ['Choose a CSV or xlsx file, or drop it here', '点击选择或拖入 CSV、xlsx 文件'],
  noFile: ['Choose a file', '请选择文件'],
  rejected: ['{count, plural, one {# row was} other {# rows were}} rejected.', '{count, number} 行未通过校验。'],
  row: ['Row', '行号'],
  reason: ['Why it is left out', '原因'],
});

interface Imported {
  rejected: { row: number; reason: string }[];
  rejectedCount: number;
}

export const SHEET_FILES = '.csv,.tsv,.txt,.xlsx';

export function RowsLeftOut({ rows }: { rows: Imported['rejected'] }) {
  return (
    <PlainTable
      rowKey="row"
      scroll={undefined}
      dataSource={rows}
      pagination={{ pageSize: 5, size: 'small', hideOnSinglePage: true, showSizeChanger: false }}
      columns={[
        { title: t('row'), dataIndex: 'row', width: 72 },
        { title: t('reason'), render: (_, { reason }) => inOwnWords(reason) },
      ]}
    />
  );
}

interface ImportProps<Values, Result> extends Pick<
  FormDialogProps<Values>,
  'title' | 'hint' | 'danger' | 'close' | 'children'
> {
  /** Without `data`, the dialog stays as it is. */
  send: (file: FileBody, values: Values) => Promise<{ data?: Result }>;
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
          {count > 0 && <RowsLeftOut rows={rejected} />}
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
        <Upload.Dragger accept={SHEET_FILES} maxCount={1} beforeUpload={() => false}>
          <InboxOutlined aria-hidden style={{ fontSize: 28, color: 'var(--accent)' }} />
          <div>{t('drop')}</div>
        </Upload.Dragger>
      </Form.Item>
      {children}
    </FormDialog>
  );
}
