import {
  api,
  common,
  DaysPicker,
  optionsOf,
  PagedTable,
  PlainTable,
  SearchFilter,
  SelectFilter,
  Time,
  useCursor,
  useFilters,
  type Item,
} from '../../kit';
import { actionText, AUDIT_KINDS, kindText } from './audit-texts';
import { say } from './fields';
import { column, muted, Panel } from './parts';

type Entry = Item<'/v1/audit'>;

interface Change {
  field: string;
  before?: string;
  after?: string;
}

function leaves(value: unknown, path = ''): [string, string][] {
  if (value == null) return [];
  if (typeof value !== 'object' || Array.isArray(value))
    return [[path, typeof value === 'string' ? value : JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, inner]) => leaves(inner, path ? `${path}.${key}` : key));
}

function changesOf(entry: Entry): Change[] {
  const [before, after] = [new Map(leaves(entry.before)), new Map(leaves(entry.after))];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((field) => ({ field, before: before.get(field), after: after.get(field) }))
    .filter((change) => change.before !== change.after);
}

const value = (text?: string) => (text === undefined ? muted() : <div className="mono wording">{text}</div>);

const CHANGE_COLUMNS = [
  column<Change>(say('Field', '字段'), ({ field }) => field),
  column<Change>(say('Before', '修改前'), ({ before }) => value(before)),
  column<Change>(say('After', '修改后'), ({ after }) => value(after)),
];

const summary = ({ field, before, after }: Change): string =>
  `${field}: ${before !== undefined && after !== undefined ? `${before} → ` : ''}${after ?? before}`;

const WHO = say('Who', '操作人');
const WHAT = say('Action', '操作');
const SUBJECT = say('Subject', '对象');

const COLUMNS = [
  column<Entry>(common('time'), ({ at }) => <Time at={at} />),
  column<Entry>(WHO, ({ actor }) => actor),
  column<Entry>(WHAT, ({ action }) => (
    <span className={action === 'sessions.refuse' ? 'refused' : undefined}>{actionText(action)}</span>
  )),
  column<Entry>(SUBJECT, ({ subject }) => <span className="clip">{subject}</span>),
  column<Entry>(say('Details', '详情'), (entry) => (
    <span className="clip brief muted">{changesOf(entry).slice(0, 5).map(summary).join(' · ')}</span>
  )),
];

export function Audit() {
  const [filters, setFilters] = useFilters(['actor', 'action', 'subject', 'from', 'until']);
  const query = api.useQuery('get', '/v1/audit', { params: { query: { ...filters, cursor: useCursor() } } });
  const bar = (
    <div className="row">
      <SelectFilter name="action" label={WHAT} options={optionsOf(AUDIT_KINDS, kindText)} />
      <SearchFilter name="actor" label={WHO} width={160} />
      <SearchFilter name="subject" label={SUBJECT} width={160} />
      <DaysPicker from={filters.from} until={filters.until} onChange={setFilters} />
    </div>
  );
  return (
    <Panel hint={bar}>
      <PagedTable
        query={query}
        rowKey="id"
        columns={COLUMNS}
        empty={say('No entries fit', '没有符合条件的记录')}
        expandable={{
          rowExpandable: (entry) => changesOf(entry).length > 0,
          expandedRowRender: (entry) => (
            <PlainTable rowKey="field" columns={CHANGE_COLUMNS} dataSource={changesOf(entry)} />
          ),
        }}
      />
    </Panel>
  );
}
