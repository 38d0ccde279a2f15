// What the tabs share.
import { App, Card, Typography, type TableColumnType } from 'antd';
import type { ReactNode } from 'react';
import { api, common, optionsOf, Toolbar } from '../../kit';
import { say, type Option } from './fields';

export function Panel(props: { title?: string; hint: ReactNode; action?: ReactNode; children: ReactNode }) {
  return (
    <Card className="flush">
      <Toolbar actions={props.action}>
        <div>
          {props.title && <h2>{props.title}</h2>}
          <div className="muted">{props.hint}</div>
        </div>
      </Toolbar>
      {props.children}
    </Card>
  );
}

export function Named({ name, note }: { name: ReactNode; note?: ReactNode }) {
  return (
    <>
      <div className="named">{name}</div>
      {note && <div className="note">{note}</div>}
    </>
  );
}

export const column = <Row,>(
  title: string,
  draw: (row: Row) => ReactNode,
  more?: TableColumnType<Row>,
): TableColumnType<Row> => ({
  key: title,
  title,
  render: (_, row) => draw(row),
  ...more,
});

export const actionsColumn = <Row,>(draw: (row: Row) => ReactNode): TableColumnType<Row> =>
  column('', draw, { className: 'row-actions', title: <span className="unseen">{say('Actions', '操作')}</span> });

export const muted = (text = '–') => <span className="muted">{text}</span>;

export const joined = (items: string[]): string => items.join(say(', ', '、'));

export const listed = (items: string[] | undefined, otherwise: string) =>
  items?.length ? <div className="listed">{joined(items)}</div> : muted(otherwise);

/** The names of one kind of setting, to choose from. */
export function useNames(kind: 'channels' | 'categories' | 'clients'): Option[] {
  const { data } = api.useQuery('get', `/v1/${kind}` as '/v1/categories');
  return optionsOf(data?.items.map(({ name }) => name) ?? []);
}

/** Shows a key, a secret or a link, to be copied. */
export function useReveal(): (title: string, secret: string, detail?: string) => void {
  const { modal } = App.useApp();
  return (title, secret, detail = say('Copy it now: it is not shown again.', '请立即复制，关闭后不再显示。')) =>
    void modal.success({
      title,
      width: 560,
      okText: common('close'),
      content: (
        <>
          <p>{detail}</p>
          <Typography.Paragraph copyable className="revealed mono">
            {secret}
          </Typography.Paragraph>
        </>
      ),
    });
}
