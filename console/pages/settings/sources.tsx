import { api, common, PagedTable, type Item } from '../../kit';
import { AddButton, EditAndRemove, Editor } from './editor';
import { field, number, say, secret, text, type Section, type Values } from './fields';
import { actionsColumn, column, Named, Panel } from './parts';

type Source = Item<'/v1/sources'>;

const sections = (_: Values, stored?: Values): Section[] => [
  {
    fields: [
      field('url', say('Address', '连接地址'), text('postgres://user@host:5432/database'), {
        required: true,
        wide: true,
      }),
      field('password', say('Password', '密码'), secret(stored && say('Kept unless you type one', '不填则保持不变'))),
      field('maxConnections', say('Most connections', '最大连接数'), number(20)),
    ],
  },
];

const COLUMNS = [
  column<Source>(common('name'), ({ name }) => <Named name={name} />),
  column<Source>(say('Address', '连接地址'), ({ url }) => <div className="mono wording">{url}</div>),
  column<Source>(say('Most connections', '最大连接数'), ({ maxConnections }) => maxConnections, { align: 'right' }),
  actionsColumn<Source>(({ name }) => (
    <EditAndRemove
      kind="sources"
      name={name}
      detail={say(
        'The database itself is left alone. This is refused while a pipeline or a keyword uses it.',
        '数据库本身不受影响。仍被流水线或关键词使用时无法删除。',
      )}
    />
  )),
];

export function Sources() {
  const query = api.useQuery('get', '/v1/sources');
  const adding = say('Add a source', '添加数据源');
  return (
    <Panel
      hint={say(
        "A source is a PostgreSQL database of yours, for pipelines and customers' queries.",
        '数据源是供流水线和客户自助查询使用的 PostgreSQL 数据库。',
      )}
      action={<AddButton>{adding}</AddButton>}
    >
      <PagedTable query={query} rowKey="name" columns={COLUMNS} empty={say('No sources yet', '还没有数据源')} />
      <Editor kind="sources" adding={adding} sections={sections} />
    </Panel>
  );
}
