import { api, common, defineTexts, optionsOf, PagedTable, type Item } from '../../kit';
import { PROTOCOLS } from './channel-form';
import { Codes } from './controls';
import { AddButton, EditAndRemove, Editor } from './editor';
import { field, say, someOf, type Option, type Section, type Values } from './fields';
import { actionsColumn, column, listed, muted, Named, Panel, useNames } from './parts';

type Table = Item<'/v1/receipt-codes'>;
type Cause = Table['codes'][string];

const CAUSES: Cause[] = ['handset_off', 'suspended', 'vacant', 'blacklisted', 'carrier', 'platform'];
const causeText = defineTexts<Cause>({
  handset_off: ['Handset off', '关机'],
  suspended: ['Suspended', '停机'],
  vacant: ['Vacant', '空号'],
  blacklisted: ['Blacklisted', '黑名单'],
  carrier: ['Carrier', '运营商原因'],
  platform: ['Platform', '平台原因'],
});

/** With neither list a table applies to all channels, and with an empty one to none. */
const unlisted = ({ channels, protocols }: Partial<Table> = {}): string =>
  (channels ?? protocols) && !channels?.length && !protocols?.length ? say('None', '未启用') : say('All', '全部');

const sectionsWith = (channels: Option[], stored?: Values): Section[] => [
  {
    fields: [
      field('protocols', say('For protocols', '适用协议'), someOf(PROTOCOLS, unlisted(stored))),
      field('channels', say('For channels', '适用通道'), someOf(channels, unlisted(stored))),
      field('codes', say('Codes', '状态码'), <Codes meanings={optionsOf(CAUSES, causeText)} />, {
        wide: true,
        hint: say(
          'A state word (MK:0001), an error code (001) or both (UNDELIV/001). Vacant and blacklisted end a message with no resend.',
          '可填状态字（MK:0001）、错误码（001）或两者（UNDELIV/001）。空号和黑名单不再重发。',
        ),
      }),
    ],
  },
];

const COLUMNS = [
  column<Table>(common('name'), ({ name }) => <Named name={name} />),
  column<Table>(say('Applies to', '适用范围'), (table) =>
    listed([...(table.protocols ?? []).map((one) => one.toUpperCase()), ...(table.channels ?? [])], unlisted(table)),
  ),
  ...CAUSES.map((cause) =>
    column<Table>(
      causeText(cause),
      ({ codes }) => Object.values(codes).filter((one) => one === cause).length || muted(),
      { align: 'right' },
    ),
  ),
  actionsColumn<Table>(({ name }) => (
    <EditAndRemove
      kind="receipt-codes"
      name={name}
      detail={say(
        'Later receipts with its codes have no cause, so their messages are resent. Earlier ones keep theirs.',
        '此后带这些状态码的失败将没有原因，并会被重发；已有记录不变。',
      )}
    />
  )),
];

export function ReceiptCodes() {
  const query = api.useQuery('get', '/v1/receipt-codes');
  const channels = useNames('channels');
  const adding = say('Add a table', '添加码表');
  return (
    <Panel
      hint={say(
        "Tables of what a carrier's failure codes mean. A channel's own table comes first, then its protocol's.",
        '码表说明运营商失败状态码的含义。通道专用的码表优先，其次是协议的码表。',
      )}
      action={<AddButton>{adding}</AddButton>}
    >
      <PagedTable query={query} rowKey="name" columns={COLUMNS} />
      <Editor
        kind="receipt-codes"
        adding={adding}
        least={{ codes: {} }}
        sections={(_, stored) => sectionsWith(channels, stored)}
      />
    </Panel>
  );
}
