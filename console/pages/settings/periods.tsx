import {
  api,
  common,
  countUnfinished,
  defineTexts,
  formatTime,
  InstantPicker,
  optionsOf,
  PagedTable,
  type Item,
} from '../../kit';
import { hoursField } from './controls';
import { AddButton, EditAndRemove, Editor } from './editor';
import { field, list, say, someOf, text, type Option, type Section } from './fields';
import { actionsColumn, column, listed, muted, Named, Panel, useNames } from './parts';

type Period = Item<'/v1/forbidden-periods'>;

const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
const dayText = defineTexts<(typeof WEEKDAYS)[number]>({
  mon: ['Mon', '周一'],
  tue: ['Tue', '周二'],
  wed: ['Wed', '周三'],
  thu: ['Thu', '周四'],
  fri: ['Fri', '周五'],
  sat: ['Sat', '周六'],
  sun: ['Sun', '周日'],
});

const EVERY_DAY = say('Every day', '每天');
const ALL_DAY = say('All day', '全天');
const ALL = say('All, urgent ones too', '全部，含紧急类别');

const sectionsWith = (categories: Option[]): Section[] => [
  {
    fields: [
      field('note', say('Note', '备注'), text()),
      field('categories', say('Categories', '适用类别'), someOf(categories, ALL), { wide: true }),
    ],
  },
  {
    title: say('Nothing is sent while all of these hold', '同时满足以下条件时禁止发送'),
    fields: [
      field('from', say('From', '开始时间'), <InstantPicker />),
      field('until', say('Until', '结束时间'), <InstantPicker />),
      hoursField('hours', say('Hours', '时段'), ALL_DAY),
      field('weekdays', say('Weekdays', '星期'), someOf(optionsOf(WEEKDAYS, dayText), EVERY_DAY)),
      field('dates', say('Dates', '日期'), list(EVERY_DAY), {
        wide: true,
        hint: say('10-01 for every year, or 25 for every month.', '10-01 表示每年的这一天，25 表示每月的这一天。'),
      }),
    ],
  },
];

const bound = (at?: string): string => (at ? formatTime(at).slice(0, -3) : '…');

const COLUMNS = [
  column<Period>(common('name'), ({ name, note }) => <Named name={name} note={note} />),
  column<Period>(say('In force', '生效期间'), ({ from, until }) =>
    from || until ? `${bound(from)} – ${bound(until)}` : muted(say('Always', '长期')),
  ),
  column<Period>(say('Days', '日期'), ({ weekdays = [], dates = [] }) =>
    listed([...weekdays.map((day) => dayText(day)), ...dates], EVERY_DAY),
  ),
  column<Period>(say('Hours', '时段'), ({ hours }) => listed(hours, ALL_DAY)),
  column<Period>(say('Categories', '适用类别'), ({ categories }) => listed(categories, ALL)),
  actionsColumn<Period>(({ name, categories }) => (
    <EditAndRemove
      kind="forbidden-periods"
      name={name}
      atMost
      count={() => countUnfinished(...(categories?.map((category) => ({ category })) ?? [{}]))}
      detail={say(
        'Those that wait only for this period can leave at once.',
        '其中仅因该禁发期而等待的短信将立即发出。',
      )}
    />
  )),
];

export function Periods() {
  const query = api.useQuery('get', '/v1/forbidden-periods');
  const categories = useNames('categories');
  const adding = say('Add a period', '添加禁发期');
  return (
    <Panel
      hint={say(
        'In a forbidden period, such as a holiday, messages wait until it ends.',
        '禁发期（如节假日）内的短信将等待至禁发期结束后发送。',
      )}
      action={<AddButton>{adding}</AddButton>}
    >
      <PagedTable query={query} rowKey="name" columns={COLUMNS} empty={say('No forbidden periods', '没有禁发期')} />
      <Editor kind="forbidden-periods" adding={adding} sections={() => sectionsWith(categories)} />
    </Panel>
  );
}
