import { api, common, formatCount, Loaded, PlainTable, type Item } from '../../kit';
import { Duration, durationText } from './controls';
import { EditDefaultButton, Editor } from './editor';
import { field, list, number, oneOf, say, type Field, type Option, type Section } from './fields';
import { column, joined, muted, Named, Panel, useNames } from './parts';

type Rules = Item<'/v1/alert-rules'>;

const TITLE = say('Alert rules', '告警规则');
const DUTY = say('Texts to the duty desk', '值班短信');
const RESENDS = say('Many resends', '重发率过高');
const EXHAUSTED = say('Many messages out of attempts', '重发用尽的比例过高');
const DOWN = say('A channel is down', '通道断开');
const BLOCKED = say('A channel is backed up', '通道拥堵');
const BACKLOG = say('Workflows are behind', '工作流积压');

const shareFields = (name: string, percent: number): Field[] => [
  field(`${name}.percent`, say('Percent of messages', '比例（%）'), number(percent)),
  field(`${name}.window`, say('Counted over', '统计周期'), <Duration usual="24h" />),
  field(`${name}.minMessages`, say('With at least, in messages', '最少样本（条）'), number(100)),
];

const sectionsWith = (categories: Option[]): Section[] => [
  {
    fields: [
      field('duty.numbers', say('Duty numbers', '值班手机号'), list(say('Nobody', '无')), {
        wide: true,
        hint: say(
          'Texted when an alert opens or clears. Type each without spaces.',
          '告警触发和恢复时接收短信，号码中不要有空格。',
        ),
      }),
      field('duty.category', common('category'), oneOf(categories, 'duty-alert')),
      field('duty.quietFor', say('Least time between repeats', '同一告警的最短间隔'), <Duration usual="30m" />),
    ],
  },
  {
    title: say('Channels', '通道'),
    fields: [
      field('channelDown.after', say('Down for', '断开持续'), <Duration usual="1m" />),
      field('channelBlocked.after', say('Backed up for', '拥堵持续'), <Duration usual="30m" />),
    ],
  },
  { title: RESENDS, fields: shareFields('resendRate', 20) },
  { title: EXHAUSTED, fields: shareFields('attemptsExhausted', 5) },
  {
    title: BACKLOG,
    fields: [
      field('workflowBacklog.messages', say('By, in messages', '积压条数'), number(100_000)),
      field('workflowBacklog.after', say('For', '持续'), <Duration usual="15m" />),
    ],
  },
];

const share = ({ percent, window }: Rules['resendRate']): string =>
  say(`${percent}% over ${durationText(window)}`, `${durationText(window)}内达到 ${percent}%`);
const lasting = ({ after }: { after: string }): string =>
  say(`For ${durationText(after)}`, `持续 ${durationText(after)}`);

const rowsOf = ({ duty, channelDown, channelBlocked, resendRate, attemptsExhausted, workflowBacklog }: Rules) => [
  { name: DUTY, rule: joined(duty.numbers) || muted(say('Nobody', '无')) },
  { name: DOWN, rule: lasting(channelDown) },
  { name: BLOCKED, rule: lasting(channelBlocked) },
  { name: RESENDS, rule: share(resendRate) },
  { name: EXHAUSTED, rule: share(attemptsExhausted) },
  { name: BACKLOG, rule: `${lasting(workflowBacklog)} · ≥ ${formatCount(workflowBacklog.messages)}` },
];
type Row = ReturnType<typeof rowsOf>[number];

const COLUMNS = [
  column<Row>(common('name'), ({ name }) => <Named name={name} />, { width: '35%' }),
  column<Row>(say('Rule', '规则'), ({ rule }) => rule),
];

export function Alerts() {
  const query = api.useQuery('get', '/v1/alert-rules');
  const categories = useNames('categories');
  return (
    <Panel
      hint={say('When an alert opens, and who is texted about it.', '告警的触发条件，以及接收告警短信的值班号码。')}
      action={<EditDefaultButton />}
    >
      <Loaded query={query}>
        {({ items }) => (
          <PlainTable
            rowKey="name"
            columns={COLUMNS}
            dataSource={items.flatMap(rowsOf)}
            empty={say('The default thresholds apply, and nobody is texted.', '正在使用默认阈值，未设置值班号码。')}
          />
        )}
      </Loaded>
      <Editor kind="alert-rules" only="default" adding={TITLE} sections={() => sectionsWith(categories)} />
    </Panel>
  );
}
