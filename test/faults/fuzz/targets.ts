// Each parser of parsers.js, with a way to make damaged inputs for it from valid ones.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { protocolOf } from '../../../core/carriers/line';
import { faceOf } from '../../../core/carriers/simulator/simulator';
import { channelSchema, PROTOCOLS, type ProtocolName } from '../../../core/domain/channel';
import { xlsx } from '../../domain/sheets/files';
import { mutate, type Draw } from './mutate';

export interface Target {
  name: string;
  parser: string;
  settings?: object;
  make(draw: Draw): Buffer;
  /** Of the short run's inputs, for a parser that is slow to start. */
  share?: number;
}

const KB = 1024;

function damaging(name: string, samples: (string | Buffer)[], maxBytes = 64 * KB, parser = name): Target {
  const buffers = samples.map((sample) => Buffer.from(sample));
  return { name, parser, make: (draw) => mutate(draw, buffers, maxBytes) };
}

function link(name: ProtocolName): Target {
  const login = { host: '127.0.0.1', port: 2775, account: '901234', password: 'secret', sender: '95598' };
  const listen = name === 'sgip' ? { listen: { host: '127.0.0.1', port: 8802 } } : {};
  const settings = channelSchema.parse({ protocol: name, ratePerSecond: 10, ...login, ...listen });
  const [protocol, face] = [protocolOf(settings), faceOf(settings)];
  const bind = protocol.bind('both');
  const frames = [bind, protocol.unbind(), face.answerBind(bind, 'accepted'), face.answerBind(bind, 'wrongPassword')];
  frames.push(protocol.keepAlive?.() ?? face.callBack!(login.account, login.password));
  for (const concat of [undefined, { reference: 7, total: 2, number: 1 }]) {
    const data = Buffer.from('电费', 'utf16le').swap16();
    const submit = protocol.submit({
      to: '+8613900000001',
      encoding: 'ucs2',
      data,
      concat,
      priority: 'low',
      validityMs: 60_000,
    });
    const { part } = face.read(submit) as any;
    const id = face.idOf?.(1234, submit) ?? '1234';
    const receipt = face.receipt(part, id, concat ? 'delivered' : 'vacant');
    frames.push(submit, face.answerSubmit(submit, 'accepted', id), receipt, face.inbound(part));
    frames.push(protocol.acknowledge(receipt, true));
  }
  const make = (draw: Draw) => {
    const frame = mutate(draw, frames, protocol.framing.maxBytes + 8);
    // Mostly with a true length, or the framing would stop nearly all of them.
    if (frame.length >= 4 && draw(10)) frame.writeUInt32BE(frame.length);
    return frame;
  };
  return { name, parser: 'link', settings, make: (draw) => Buffer.concat([make(draw), make(draw)]) };
}

const TABLE = [
  ['手机号', '户号', 'due', 'amount'],
  [13900000001, [1234, '0000000000'], [46096, 'yyyy"年"m"月";[<5]0.0'], [58.2, 2]],
  ['139 0000 0002', { xml: '<c r="B3" t="inlineStr"><is><r><t>A_x0041_</t></r></is></c>' }, [0.5, 14]],
] as Parameters<typeof xlsx>[0];

function damagedInside(draw: Draw) {
  const edit = (parts: Record<string, string>) => {
    const names = Object.keys(parts);
    const name = draw(2) ? 'xl/sheet0.xml' : names[draw(names.length)];
    parts[name] = mutate(draw, [Buffer.from(parts[name])], 1024 * KB).toString();
  };
  return xlsx(TABLE, { edit });
}

const call = (body: string) =>
  `<?xml version="1.0"?><s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns="urn:postrider:v1"
  xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><s:Header><a/></s:Header><s:Body>${body}</s:Body></s:Envelope>`;
const MESSAGE = `<message><to>13900000001</to><text><![CDATA[a<b]]> &amp; c</text><topic i:nil="true"/>
  <param><name>a</name><value>1</value></param><sendAt>2027-01-31T09:00:00+08:00</sendAt></message>`;

const CSV = 'sep=;\r\nphone;account;note\r\n139 0000 0001;0012;"a ""b""\nc"\r\n1.39E+10;;x\r\n';
const LIBRE_OFFICE = readFileSync(path.join(__dirname, '../../fixtures/sheets/libreoffice.xlsx'));

export const TARGETS: Target[] = [
  ...PROTOCOLS.map(link),
  damaging('receipt', [
    'id:0A1F sub:001 dlvrd:001 submit date:2701310900 stat:DELIVRD err:000 text:id:1',
    'id: 7 UNDELIV',
  ]),
  damaging('header', [
    Buffer.from('0500030702014f60', 'hex'),
    Buffer.from('0c080401020302050400010002d83dde00', 'hex'),
  ]),
  {
    ...damaging(
      'csv',
      [CSV, '手机号,户号\n13900000001,3700001234\n', Buffer.from(`\ufeff${CSV}`, 'utf16le')],
      1024 * KB,
      'sheet',
    ),
    share: 0.2,
  },
  { ...damaging('xlsx archive', [xlsx(TABLE), xlsx(TABLE, { level: 0 }), LIBRE_OFFICE], 64 * KB, 'sheet'), share: 0.1 },
  { name: 'xlsx parts', parser: 'sheet', make: damagedInside, share: 0.1 },
  {
    ...damaging(
      'soap',
      [
        `<Send>${MESSAGE}</Send>`,
        `<SendBatch>${MESSAGE}${MESSAGE}</SendBatch>`,
        '<ReadEvents><type>a</type><limit>5</limit></ReadEvents>',
      ].map(call),
      1024 * KB,
    ),
    share: 0.5,
  },
  damaging('template', ['户号${account}电费${ amount }元', '${a}${b}$5 {c}']),
  damaging('cron', ['30 2 * * *', '0 */5 8-18/2 * jan-dec mon,fri', '0 0 29 2 *']),
  damaging('keyword text', ['DF 3700001234#2027-01', '【电费】，查询', 'ＴＤ', '退订账单', '? 95'], 64 * KB, 'text'),
  damaging('keyword word', ['DF', '电费', '?', 'a b', '95598'], KB, 'word'),
  { ...damaging('hours', ['09:00-21:00', '00:00-24:00', '22:30-06:00,02:00-03:00']), share: 0.5 },
  damaging('duration', ['2h', '500ms', '1.5d', '366d']),
  damaging('phone', ['139 0000 0001', '+8613900000001', '0086-139-0000-0001', '+44 7400 123456']),
];
