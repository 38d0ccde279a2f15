import { CARRIERS, carrierText, optionsOf, priorityText, type Item } from '../../kit';
import { Codes, Duration, Tls } from './controls';
import { field, list, number, oneOf, say, secret, someOf, text, toggle, toggleOn } from './fields';
import type { Field, Section, Values } from './fields';

type Protocol = Item<'/v1/channels'>['protocol'];

export const PROTOCOL_NAMES: Record<Protocol, string> = {
  smpp: 'SMPP 3.4',
  cmpp2: 'CMPP 2.0',
  cmpp3: 'CMPP 3.0',
  sgip: 'SGIP 1.2',
  smgp: 'SMGP 3.0',
};
export const PROTOCOLS = optionsOf(Object.keys(PROTOCOL_NAMES) as Protocol[], (key) => PROTOCOL_NAMES[key]);

const PORTS = { smpp: undefined, cmpp2: 7890, cmpp3: 7890, sgip: 8801, smgp: 8890 };

const choice = (name: string, label: string, options: Record<string, string>, hint?: string): Field =>
  field(
    name,
    label,
    oneOf(
      optionsOf(Object.keys(options), (key) => options[key] ?? key),
      Object.values(options)[0],
    ),
    { hint },
  );

const bind = choice('bind', say('Bind', '连接方式'), {
  transceiver: say('One link both ways', '收发共用一条连接'),
  pair: say('Transmitter and receiver', '收发各一条连接'),
});

const priorities = (...usual: [number, number, number]): Field[] =>
  (['low', 'medium', 'high'] as const).map((level, index) =>
    field(
      `priorities.${level}`,
      say(`Figure for ${level} priority`, `${priorityText(level)}优先级的协议取值`),
      number(usual[index]),
    ),
  );

const corpId = (usual?: string) => field('corpId', say('Enterprise code', '企业代码'), text(usual));
const fees = (type: Field['control'], code: string): Field[] => [
  field('feeType', say('Fee type', '资费类别'), type),
  field('feeCode', say('Fee, in fen', '资费（分）'), text(code)),
  field('feeNumber', say('Number that pays', '计费号码'), text()),
];

const CHINESE = [
  field('serviceId', say('Service code', '业务代码'), text()),
  choice('alphabet', say('Encoding', '编码'), { ucs2: 'UCS-2', gbk: 'GBK' }),
  field('sendValidity', say('Send a validity period', '携带有效期'), toggleOn),
];
const DIGESTED = [
  field('countryCode', say('Put 86 before numbers', '号码前加 86'), toggle),
  field('padAccount', say('Pad a short account for the login', '登录时补齐短账号'), toggle),
];
const CMPP = [
  corpId(say('The account', '同账号')),
  ...CHINESE,
  ...DIGESTED,
  ...fees(text('01'), '000000'),
  field('feeUserType', say('Who pays', '计费用户类型'), number(2)),
  ...priorities(1, 5, 9),
];

const OWN_FIELDS: Record<Protocol, Field[]> = {
  smpp: [
    bind,
    choice('alphabet', say('Encoding of Latin text', '西文编码'), { gsm: 'GSM 03.38', ascii: 'ASCII', ucs2: 'UCS-2' }),
    choice('longMessages', say('Long messages', '长短信拼接'), { udh: 'UDH', sar: 'sar_*' }),
    choice('idSpelling', say('Ids in receipts', '状态报告中的 ID'), {
      auto: say('Find out', '自动识别'),
      same: say('As in the response', '与应答一致'),
      hex_to_dec: say('Hex becomes decimal', '十六进制转十进制'),
      dec_to_hex: say('Decimal becomes hex', '十进制转十六进制'),
    }),
    field('systemType', 'system_type', text()),
    field('serviceType', 'service_type', text()),
  ],
  cmpp2: CMPP,
  cmpp3: CMPP,
  sgip: [
    field('nodeId', say('Node number', '节点编号'), number('3AAAAQQQQQ')),
    corpId(say("The node number's last five digits", '节点编号后五位')),
    ...CHINESE,
    ...fees(number(1), '0'),
    field('agentFlag', 'AgentFlag', number(0)),
    field('mtFlag', 'MorelatetoMTFlag', number(2)),
    ...priorities(0, 5, 9),
  ],
  smgp: [
    bind,
    corpId(),
    field('productId', say('Product code', '产品代码'), text()),
    ...CHINESE,
    ...DIGESTED,
    ...fees(text('00'), '000000'),
    field('fixedFee', say('Fixed fee, in fen', '包月费（分）'), text('000000')),
    ...priorities(0, 1, 3),
  ],
};

const SAME = say("The channel's own", '与本通道相同');
const KEPT = say('Kept unless you type one', '不填则保持不变');

const listening = (isNew: boolean): Section => ({
  title: say('Where the carrier connects with receipts', '接收状态报告和上行的监听地址'),
  fields: [
    field('listen.host', say('Our address', '本机地址'), text(), {
      hint: say('Without it no receipts come, and nothing is resent.', '不填则收不到状态报告，也不会重发。'),
    }),
    field('listen.port', say('Our port', '监听端口'), number(8801)),
    field('listen.account', say("The carrier's login", '运营商登录名'), text(SAME)),
    field('listenPassword', say("The carrier's password", '运营商登录密码'), secret(isNew ? SAME : KEPT)),
    field(
      'listen.allow',
      say('Allowed from', '允许的来源地址'),
      list(say("The carrier's host and backup", '运营商的主备地址')),
      { wide: true },
    ),
  ],
});

const TRAFFIC: Section = {
  title: say('Traffic', '流量'),
  fields: [
    field('ratePerSecond', say('Parts a second', '速率（条/秒）'), number(50)),
    field('window', say('Window', '滑动窗口'), number(16)),
    field(
      'carriers',
      say('Carriers served', '承载的运营商'),
      someOf(optionsOf(CARRIERS, carrierText), say('Any', '不限')),
    ),
    field('standby', say('Standby', '备用通道'), toggle, {
      hint: say('Sends only while the others cannot.', '仅在其他通道断开或拥堵时使用。'),
    }),
  ],
};

const MEANINGS = [
  { value: 'accepted', label: say('Accepted', '已受理') },
  { value: 'throttled', label: say('Throttled', '被限流') },
  { value: 'refused', label: say('Bad message', '短信被拒') },
  { value: 'settings', label: say('Bad settings', '配置有误') },
  { value: 'unknown', label: say('Unknown', '结果未知') },
];

const LINKS: Section = {
  title: say('Links, backup and TLS', '连接、备用地址与 TLS'),
  folded: true,
  fields: [
    field('backup.host', say('Backup host', '备用主机'), text()),
    field('backup.port', say('Backup port', '备用端口'), number()),
    field('maxLinks', say('Most links', '最大连接数'), number(1)),
    field('blockedAt', say('Backed up at', '拥堵阈值（条）'), number(say('10 s of its rate', '10 秒的发送量'))),
    field('responseTimeout', say('Response timeout', '应答超时'), <Duration usual="30s" />),
    field('keepAlive', say('Keep-alive', '心跳间隔'), <Duration usual="30s" />),
    field('tls', 'TLS', <Tls />, { wide: true }),
  ],
};

const HABITS: Section = {
  title: say("The carrier's habits", '运营商特性'),
  folded: true,
  fields: [
    field('addsSignature', say('Signature that it adds itself', '运营商自动添加的签名'), text()),
    field('receiptPerMessage', say('One receipt for a long message', '长短信只回一个状态报告'), toggle),
    field('resultCodes', say('What its submit results mean', '自定义提交结果码'), <Codes meanings={MEANINGS} />, {
      wide: true,
    }),
  ],
};

export function channelSections(values: Values, stored?: Values): Section[] {
  const protocol = (values.protocol ?? 'smpp') as Protocol;
  // Each protocol has settings that the others refuse, so a channel keeps its own. CMPP's two versions share theirs.
  const offered = PROTOCOLS.filter(({ value }) => !stored || value.startsWith(protocol.slice(0, 4)));
  return [
    {
      fields: [
        field('protocol', say('Protocol', '协议'), oneOf(offered), { required: true, initial: 'smpp', wide: !!stored }),
        field('host', say('Host', '主机'), text(), { required: true }),
        field('port', say('Port', '端口'), number(PORTS[protocol]), { required: protocol === 'smpp' }),
        field('account', say('Account', '账号'), text(), { required: true }),
        field('password', say('Password', '密码'), secret(stored && KEPT), { required: !stored }),
        field('sender', say('Sender', '接入号'), text(), {
          required: true,
          hint: say('The number that customers see.', '客户看到的发送号码，可含扩展码。'),
        }),
      ],
    },
    ...(protocol === 'sgip' ? [listening(!stored)] : []),
    TRAFFIC,
    {
      title: say(`${PROTOCOL_NAMES[protocol]} options`, `${PROTOCOL_NAMES[protocol]} 参数`),
      folded: true,
      fields: OWN_FIELDS[protocol],
    },
    LINKS,
    HABITS,
  ];
}
