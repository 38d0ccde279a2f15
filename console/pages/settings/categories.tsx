import {
  api,
  common,
  countUnfinished,
  defineTexts,
  optionsOf,
  PagedTable,
  priorityText,
  StatusTag,
  type Item,
} from '../../kit';
import { ALL_DAY, Duration, durationText, hoursField } from './controls';
import { AddButton, EditAndRemove, Editor } from './editor';
import { field, number, oneOf, say, someOf, text, toggle, toggleOn, type Option, type Section } from './fields';
import { actionsColumn, column, joined, listed, muted, Named, Panel, useNames } from './parts';

type Category = Item<'/v1/categories'>;

const PRIORITIES = ['high', 'medium', 'low'] as const;
const TONES = { high: 'bad', medium: 'busy', low: 'idle' } as const;

const kindText = defineTexts<Category['kind']>({
  notice: ['Notice', '通知'],
  subscribed: ['Subscribed', '订阅'],
  promotional: ['Promotional', '推广'],
});

const ANY = say('Any', '不限');

const sectionsWith = (channels: Option[]): Section[] => [
  {
    fields: [
      field('priority', say('Priority', '优先级'), oneOf(optionsOf(PRIORITIES, priorityText)), {
        required: true,
        initial: 'medium',
      }),
      field('description', say('Description', '说明'), text()),
      hoursField('hours', say('Sending hours', '发送时段'), say('All day', '全天')),
      field('channels', say('Planned channels', '指定通道'), someOf(channels, ANY)),
      field('lifetime', say('Lifetime', '有效期'), <Duration usual="72h" />),
      field('receiptTimeout', say('Wait for a receipt', '状态报告超时'), <Duration usual="2h" />),
    ],
  },
  {
    title: say('Resends', '重发'),
    fields: [
      field('resend.max', say('Most resends', '最多重发次数'), number(3)),
      field('resend.every', say('Time between', '重发间隔'), <Duration usual="2h" />),
      hoursField('resend.hours', say('Resend hours', '重发时段'), '09:00-21:00'),
      field('resend.unconfirmed', say('Also when no receipt comes', '无状态报告时也重发'), toggleOn),
      field('resend.nextDayWhenBusy', say('Wait for the next day when busy', '业务繁忙时次日重发'), toggle),
      field('resend.busyAt', say('Busy from, in messages a day', '繁忙阈值（条/天）'), number(500_000)),
    ],
  },
  {
    title: say('Consent and safeguards', '退订与发送保护'),
    fields: [
      field(
        'kind',
        say('Kind', '性质'),
        oneOf(optionsOf(['notice', 'subscribed', 'promotional'], kindText), kindText('notice')),
        {
          hint: say('An opt-out does not stop a notice.', '通知类不受退订影响。'),
        },
      ),
      field('legallyRequired', say('Required by law', '法定告知'), toggle, {
        hint: say('Passes caps, opt-outs and automatic bars.', '不受频次上限、退订和自动停发限制。'),
      }),
      field('requireSubscription', say('Only to subscribers', '仅发给已订阅号码'), toggle),
      field('requireTemplate', say('Only approved templates', '仅限已审核模板'), toggle),
      field('cap.max', say('Most to one number', '单个号码条数上限'), number(ANY)),
      field('cap.per', say('Counted over', '上限的统计周期'), <Duration />),
      field('repeatWindow', say('Drop repeats within', '相同内容去重时长'), <Duration />),
      field('approvalAbove', say('Second approval above', '群发复核阈值（人）'), number(say('Never', '无需复核'))),
    ],
  },
];

const percentOf = (time: string): number => (Number(time.slice(0, 2)) + Number(time.slice(3)) / 60) / 0.24;

function Hours({ ranges }: { ranges: string[] }) {
  const spans = ranges.flatMap((range) => {
    const [from = 0, until = 0] = range.split('-').map(percentOf);
    return from < until
      ? [{ from, until }]
      : [
          { from, until: 100 },
          { from: 0, until },
        ];
  });
  return (
    <>
      {ranges.includes(ALL_DAY) ? say('All day', '全天') : joined(ranges)}
      <div className="day" aria-hidden>
        {spans.map(({ from, until }, index) => (
          <i key={index} style={{ left: `${from}%`, width: `${until - from}%` }} />
        ))}
      </div>
    </>
  );
}

const COLUMNS = [
  column<Category>(common('name'), ({ name, description }) => <Named name={name} note={description} />),
  column<Category>(say('Priority', '优先级'), ({ priority }) => (
    <StatusTag tone={TONES[priority]}>{priorityText(priority)}</StatusTag>
  )),
  column<Category>(say('Sending hours', '发送时段'), ({ hours }) => <Hours ranges={hours} />),
  column<Category>(say('Resends', '重发'), ({ resend: { max, every } }) =>
    max === 0 ? muted() : say(`${max}, every ${durationText(every)}`, `${max} 次，间隔 ${durationText(every)}`),
  ),
  column<Category>(say('Kind', '性质'), ({ kind, legallyRequired }) =>
    legallyRequired ? say('Required by law', '法定告知') : kindText(kind),
  ),
  column<Category>(common('channel'), ({ channels }) => listed(channels, ANY)),
  actionsColumn<Category>(({ name }) => (
    <EditAndRemove
      kind="categories"
      name={name}
      count={() => countUnfinished({ category: name })}
      detail={say(
        'New messages in it are refused. Those on their way go on at low priority, in the daytime.',
        '此后该类别的短信将被拒收；尚未结束的短信按低优先级在白天继续发送。',
      )}
    />
  )),
];

export function Categories() {
  const query = api.useQuery('get', '/v1/categories');
  const channels = useNames('channels');
  const adding = say('Add a category', '添加类别');
  const rank = ({ priority }: Category) => PRIORITIES.indexOf(priority);
  return (
    <Panel
      hint={say(
        'A category gives a kind of notice its priority, hours and resend rules.',
        '类别决定一类短信的优先级、发送时段和重发规则。',
      )}
      action={<AddButton>{adding}</AddButton>}
    >
      <PagedTable
        query={{ ...query, data: query.data && { items: query.data.items.toSorted((a, b) => rank(a) - rank(b)) } }}
        rowKey="name"
        columns={COLUMNS}
      />
      <Editor kind="categories" adding={adding} sections={() => sectionsWith(channels)} />
    </Panel>
  );
}
