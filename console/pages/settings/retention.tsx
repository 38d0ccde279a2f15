import {
  ActionButton,
  api,
  common,
  defineTexts,
  formatCount,
  formatTime,
  http,
  IN_ROW,
  PagedTable,
  StatusTag,
  Time,
  type Item,
} from '../../kit';
import { EditDefaultButton, Editor } from './editor';
import { field, number, say, type Section } from './fields';
import { actionsColumn, column, muted, Named, Panel } from './parts';

type Month = Item<'/v1/archives'>;

const TONES = { live: 'good', clearing: 'busy', archived: 'idle', restoring: 'busy', restored: 'good' } as const;
const stateText = defineTexts<Month['state']>({
  live: ['In the database', '在库'],
  clearing: ['Being cleared', '清理中'],
  archived: ['Archived', '已归档'],
  restoring: ['Being restored', '恢复中'],
  restored: ['Restored', '已恢复'],
});

const SECTIONS: Section[] = [
  {
    fields: [
      field('months', say('Months kept, besides this one', '保留月数（不含本月）'), number(), {
        required: true,
        wide: true,
        hint: say(
          'Older months move to archive files on the 2nd of each month. Searches no longer find them; proofs of notice do.',
          '更早的月份将在每月 2 日转入归档文件。此后无法查询，但仍可导出通知凭证。',
        ),
      }),
    ],
  },
];

function noteOf({ problem, pending, keepUntil, state, pastRetention }: Month): string | undefined {
  if (pending) return say('Asked for', '等待处理');
  if (problem) return problem;
  if (keepUntil) return say(`Until ${formatTime(keepUntil)}`, `保留至 ${formatTime(keepUntil)}`);
  return state === 'live' && pastRetention ? say('Past the retention', '已超过保留期限') : undefined;
}

function Restore({ month, messages, state, pending }: Month) {
  if (state !== 'archived' || pending) return null;
  return (
    <ActionButton
      {...IN_ROW}
      needs="admin"
      run={() => http.POST('/v1/archives/{month}/restore', { params: { path: { month } } })}
      confirm={{
        title: say(`Put ${month} back in the database?`, `将 ${month} 恢复到数据库？`),
        detail: say('It can be searched for 30 days. Nothing is sent again.', '恢复后 30 天内可查询，不会重发短信。'),
        count: messages,
      }}
    >
      {say('Restore', '恢复')}
    </ActionButton>
  );
}

const COLUMNS = [
  column<Month>(say('Month, in UTC', '月份（UTC）'), ({ month }) => <Named name={month} />),
  column<Month>(common('status'), (month) => (
    <>
      <StatusTag tone={TONES[month.state]}>{stateText(month.state)}</StatusTag>
      <div className="note">{noteOf(month)}</div>
    </>
  )),
  column<Month>(
    say('Messages archived', '已归档短信'),
    ({ messages }) => (messages === undefined ? muted() : formatCount(messages)),
    { align: 'right' },
  ),
  column<Month>(say('Archived', '归档时间'), ({ archivedAt }) => <Time at={archivedAt} />),
  actionsColumn<Month>((month) => <Restore {...month} />),
];

const t = defineTexts({
  kept: [
    'The database keeps this month and {months, plural, one {the one} other {the #}} before it.',
    '数据库保留本月及此前 {months} 个月的短信。',
  ],
  forGood: [
    'No retention is set, so every message stays in the database.',
    '未设置保留期限，所有短信都保留在数据库中。',
  ],
});

export function Retention() {
  const query = api.useQuery('get', '/v1/archives', {}, { refetchInterval: 5000 });
  const settings = api.useQuery('get', '/v1/retention').data?.items;
  const months = settings?.[0]?.months;
  return (
    <Panel hint={settings && (months ? t('kept', { months }) : t('forGood'))} action={<EditDefaultButton />}>
      <PagedTable query={query} rowKey="month" columns={COLUMNS} />
      <Editor kind="retention" only="default" adding={say('Retention', '保留期限')} sections={() => SECTIONS} />
    </Panel>
  );
}
