import { App, Button } from 'antd';
import {
  api,
  Can,
  carrierText,
  ChannelState,
  ChannelSwitch,
  common,
  defineTexts,
  formatCount,
  http,
  IN_ROW,
  language,
  PagedTable,
  QUEUE_MOVES,
  queuedIn,
  useAction,
  type Channel,
  type Reply,
} from '../../kit';
import { channelSections, PROTOCOL_NAMES } from './channel-form';
import { AddButton, EditAndRemove, Editor, named } from './editor';
import { say } from './fields';
import { actionsColumn, column, listed, Named, Panel } from './parts';

const problemText = defineTexts<NonNullable<Reply<'/v1/channels/{name}/test', 'post'>['problem']>>({
  unknown_host: ['The host is not known', '无法解析主机名'],
  no_route: ['The host cannot be reached', '网络不可达'],
  refused: ['The connection was refused', '连接被拒绝'],
  tls: ['TLS failed', 'TLS 握手失败'],
  wrong_password: ['The password is wrong', '密码或账号错误'],
  wrong_account: ['The account is not accepted', '账号或来源地址未获授权'],
  wrong_version: ['The carrier speaks another version', '协议版本不符'],
  already_bound: ['The account is logged in elsewhere', '账号已在别处登录'],
  login_refused: ['The login was refused', '登录被拒绝'],
  wrong_protocol: ['The carrier speaks another protocol', '协议不符'],
  no_answer: ['The carrier does not answer', '运营商无应答'],
});

function useTest() {
  const { modal } = App.useApp();
  return useAction(async (name: string) => {
    const { ok, problem, message, warnings } = (await http.POST('/v1/channels/{name}/test', named(name))).data!;
    const failure = problem ? problemText(problem) : say('The test failed', '测试失败');
    modal[ok ? (warnings.length > 0 ? 'warning' : 'success') : 'error']({
      title: `${name}${say(': ', '：')}${ok ? say('The connection works', '连接正常') : failure}`,
      okText: common('close'),
      content: [...(ok && language !== 'en' ? ['已成功登录运营商网关，未发送短信。'] : [message]), ...warnings].map(
        (line) => <p key={line}>{line}</p>,
      ),
    });
  });
}

function Actions({ channel }: { channel: Channel }) {
  const { name } = channel;
  const test = useTest();
  return (
    <>
      <Can role="operator">
        <Button {...IN_ROW} loading={test.isPending} onClick={() => test.mutate(name)}>
          {say('Test', '测试')}
        </Button>
      </Can>
      <ChannelSwitch {...IN_ROW} channel={channel} />
      <EditAndRemove
        kind="channels"
        name={name}
        count={queuedIn(channel)}
        detail={`${QUEUE_MOVES} ${say('Receipts for what it has sent will no longer be heard.', '已发短信的状态报告将无法再通过它接收。')}`}
      />
    </>
  );
}

const COLUMNS = [
  column<Channel>(common('name'), ({ name, protocol, standby }) => (
    <Named name={name} note={PROTOCOL_NAMES[protocol] + (standby ? say(' · standby', ' · 备用') : '')} />
  )),
  column<Channel>(common('status'), ({ state, lastError }) => (
    <>
      <ChannelState state={state} />
      {(state === 'down' || state === 'faulted') && <div className="note">{lastError?.message}</div>}
    </>
  )),
  column<Channel>(say('Address', '地址'), ({ host, port, account, sender }) => (
    <>
      {host}:{port}
      <div className="note">
        {account} · {sender}
      </div>
    </>
  )),
  column<Channel>(common('carrier'), ({ carriers }) =>
    listed(
      carriers?.map((one) => carrierText(one)),
      say('Any', '不限'),
    ),
  ),
  column<Channel>(
    say('Rate / limit', '速率 / 上限'),
    (one) => `${formatCount(one.rate)} / ${formatCount(one.ratePerSecond)}`,
    { align: 'right' },
  ),
  column<Channel>(say('Waiting', '排队'), (one) => formatCount(queuedIn(one)), { align: 'right' }),
  actionsColumn<Channel>((channel) => <Actions channel={channel} />),
];

export function Channels() {
  const query = api.useQuery('get', '/v1/channels', {}, { refetchInterval: 2000 });
  const adding = say('Add a channel', '添加通道');
  return (
    <Panel
      hint={say(
        'A channel is one account with a carrier. A test logs in, and sends nothing.',
        '一个通道对应运营商的一个账号。测试只登录，不发送短信。',
      )}
      action={<AddButton>{adding}</AddButton>}
    >
      <PagedTable
        query={query}
        rowKey="name"
        columns={COLUMNS}
        empty={say('No channel yet. Messages wait until there is one.', '还没有通道，短信将等待至添加通道后发送。')}
      />
      <Editor kind="channels" adding={adding} sections={channelSections} />
    </Panel>
  );
}
