import { Button, Flex, Table, type TableProps } from 'antd';
import type { ReactNode } from 'react';
import { useLocation, useSearchParams } from 'react-router';
import { Loaded, Nothing, type Loadable } from './states';
import { common } from './texts';

type Props<Row> = TableProps<Row> & { empty?: ReactNode };

/** Rows that are at hand. On a narrow screen it scrolls sideways. */
export function PlainTable<Row extends object>({ empty, ...props }: Props<Row>) {
  return (
    <Table<Row>
      size="medium"
      pagination={false}
      scroll={{ x: 'max-content' }}
      showHeader={!!props.dataSource?.length}
      locale={{ emptyText: <Nothing text={empty} /> }}
      {...props}
    />
  );
}

/** The API's cursors only lead forward, so the way back is kept in the browser's history. */
export function Pager({ next }: { next?: string }) {
  const [params, setParams] = useSearchParams();
  const trail = (useLocation().state as { trail?: string[] } | null)?.trail ?? [];
  const cursor = params.get('cursor');
  if (!cursor && !next) return null;
  function go(to: string | undefined, trail: string[]): void {
    const changed = new URLSearchParams(params);
    if (to) changed.set('cursor', to);
    else changed.delete('cursor');
    setParams(changed, { state: { trail } });
  }
  return (
    <Flex justify="end" gap={8} className="pager">
      <Button disabled={!cursor} onClick={() => go(trail.at(-1), trail.slice(0, -1))}>
        {common('previous')}
      </Button>
      <Button disabled={!next} onClick={() => go(next, [...trail, cursor ?? ''])}>
        {common('next')}
      </Button>
    </Flex>
  );
}

/** One of the API's lists, with its loading, empty and error states, and its pages if it has any. */
export function PagedTable<Row extends object>({
  query,
  ...props
}: Props<Row> & { query: Loadable<{ items: Row[]; nextCursor?: string }> }) {
  return (
    <Loaded query={query} rows={6}>
      {({ items, nextCursor }) => (
        <>
          <PlainTable dataSource={items} loading={query.isPlaceholderData} {...props} />
          <Pager next={nextCursor} />
        </>
      )}
    </Loaded>
  );
}
