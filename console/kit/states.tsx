import { Alert, Button, Empty, Skeleton } from 'antd';
import type { ReactNode } from 'react';
import { ApiError } from './api';
import { inOwnWords } from './chinese';
import { common, language } from './texts';

/** The part of a query that the states need. */
export interface Loadable<Data> {
  data?: Data;
  error: unknown;
  isPlaceholderData?: boolean;
  refetch(): unknown;
}

export function explain(error: unknown): string {
  if (!(error instanceof ApiError)) return common('unreachable');
  const { detail, errors } = error.problem;
  if (language === 'en' || !errors?.length) return inOwnWords(detail);
  return errors.map(({ field, message }) => `${field}：${inOwnWords(message)}`).join('；');
}

export function Loading({ rows = 4 }: { rows?: number }) {
  return (
    <div role="status" aria-busy aria-label={common('loading')} className="padded">
      <Skeleton active title={false} paragraph={{ rows }} />
    </div>
  );
}

export function Nothing({ text = common('empty'), children }: { text?: ReactNode; children?: ReactNode }) {
  return (
    <Empty image={Empty.PRESENTED_IMAGE_SIMPLE} description={text}>
      {children}
    </Empty>
  );
}

/** Draws `children` once there is data. When a refresh fails, the old data stays under a warning. */
export function Loaded<Data>(props: { query: Loadable<Data>; rows?: number; children: (data: Data) => ReactNode }) {
  const { query, rows, children } = props;
  const { data, error } = query;
  if (data === undefined && !error) return <Loading rows={rows} />;
  return (
    <>
      {!!error && (
        <Alert
          showIcon
          className="load-error"
          type={data === undefined ? 'error' : 'warning'}
          title={common(data === undefined ? 'notLoaded' : 'stale')}
          description={explain(error)}
          action={<Button onClick={() => query.refetch()}>{common('retry')}</Button>}
        />
      )}
      {data !== undefined && children(data)}
    </>
  );
}
