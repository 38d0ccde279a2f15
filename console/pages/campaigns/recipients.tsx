import { LoadingOutlined, UploadOutlined } from '@ant-design/icons';
import { useMutation } from '@tanstack/react-query';
import { Alert, Input, Upload } from 'antd';
import { useState } from 'react';
import { asBody, Can, Download, explain, http, refresh, RowsLeftOut, SHEET_FILES, Tile, type Reply } from '../../kit';
import { at, type Props } from './shared';
import { t } from './texts';

type List = Reply<'/v1/campaigns/{id}/recipients'>;

function Uploader({ campaign, hasList }: Props & { hasList: boolean }) {
  const [query, setQuery] = useState<{ phoneColumn?: string; accountColumn?: string }>({});
  const upload = useMutation({
    mutationFn: (file: File) =>
      http.PUT('/v1/campaigns/{id}/recipients', {
        params: { ...at(campaign).params, query },
        ...asBody(file),
      }),
    onSuccess: refresh,
  });
  const { isPending, variables: file, error } = upload;
  return (
    <>
      <Upload.Dragger
        accept={SHEET_FILES}
        showUploadList={false}
        disabled={isPending}
        beforeUpload={(file) => (upload.mutate(file), false)}
      >
        {isPending ? <LoadingOutlined aria-hidden /> : <UploadOutlined aria-hidden />}{' '}
        {isPending ? t('uploading', { name: file.name }) : t(hasList ? 'replace' : 'upload')}
        {!hasList && <div className="muted">{t('uploadHint')}</div>}
      </Upload.Dragger>
      {error && <Alert type="error" showIcon title={file?.name} description={explain(error)} />}
      <details>
        <summary className="link">{t('columnNames')}</summary>
        <div className="fields" style={{ marginTop: 8 }}>
          {(['phoneColumn', 'accountColumn'] as const).map((name) => (
            <label key={name}>
              {t(name)}
              <Input
                value={query[name]}
                onChange={({ target }) => setQuery({ ...query, [name]: target.value || undefined })}
              />
            </label>
          ))}
        </div>
      </details>
    </>
  );
}

function Counts({ campaign: { id }, list }: Props & { list: List }) {
  const leftOut = [...list.rejected, ...list.repeated].sort((one, other) => one.row - other.row);
  return (
    <>
      <div className="tiles">
        <Tile label={t('acceptedRows')} value={list.accepted} />
        <Tile label={t('rejectedRows')} value={list.rejectedCount} tone={list.rejectedCount ? 'bad' : undefined} />
        <Tile label={t('repeatedRows')} value={list.repeatedCount} tone={list.repeatedCount ? 'warn' : undefined} />
        <Tile label={t('parts')} value={list.parts} />
      </div>
      {leftOut.length > 0 && (
        <>
          <RowsLeftOut rows={leftOut} />
          <div>
            <Download size="small" path="/v1/campaigns/{id}/rejects" params={{ id }}>
              {t('rejects')}
            </Download>
          </div>
        </>
      )}
    </>
  );
}

export function Recipients({ campaign, list }: Props & { list?: List }) {
  return (
    <div className="stack" style={{ gap: 12 }}>
      {list && <Counts campaign={campaign} list={list} />}
      <Can role="operator">
        <Uploader campaign={campaign} hasList={!!list} />
      </Can>
    </div>
  );
}
