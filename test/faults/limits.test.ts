// Each limit that the manual states, passed by a little and by a lot, on an API with a quarter of its usual heap.
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { DAY_MS } from '../../core/domain/duration';
import { workbook, xlsx } from '../domain/sheets/files';
import type { Platform } from '../support/platform';
import { freshDatabase, query } from '../support/servers';
import { startLoneApi } from './lone-api';
import { MINUTES } from './run';

const [KB, MB] = [2 ** 10, 2 ** 20];
const HEAP = { NODE_OPTIONS: '--max-old-space-size=256' };

let api: Platform;
let databaseUrl: string;
let campaign: string;
let hasDied = false;

async function startApi() {
  api = await startLoneApi(databaseUrl, HEAP);
  hasDied = false;
  void api.up.exited.then(() => (hasDied = true));
}

beforeAll(async () => {
  databaseUrl = await freshDatabase();
  await startApi();
  campaign = (await api.call('POST', '/v1/campaigns', { name: 'Limits', category: 'bill', text: 'Hello' })).id;
  await api.call('PUT', '/v1/sources/billing', { url: databaseUrl });
  await api.call('PUT', '/v1/pipelines/one', { source: 'billing', steps: [STEP] });
});
// So that one failure does not become all of them.
afterEach(async () => hasDied && (await api.stop().then(startApi)));
afterAll(() => api?.stop());

const STEP = { name: 'one', stage: 1, sql: 'SELECT 1' };
const MESSAGE = { to: '13900000001', category: 'bill', text: 'Hello' };
const many = <Item>(count: number, make: (index: number) => Item) => Array.from({ length: count }, (_, at) => make(at));
const later = () => new Date(Date.now() + 367 * DAY_MS).toISOString();

/** JSON of just under a size, nearly all of it one small item over and over. */
const packed = (start: string, item: string, end: string, bytes: number) =>
  start + `${item},`.repeat((bytes - KB) / (item.length + 1)) + item + end;
const keys = (bytes: number) => many(Math.floor(bytes / 11), (at) => `"${at.toString(36)}_":1`).join();

const soap = (body: string) =>
  `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>${body}</s:Body></s:Envelope>`;

function* blocks(start: string, block: string, bytes: number) {
  yield Buffer.from(start);
  const chunk = Buffer.from(block.repeat(Math.ceil(MB / block.length)));
  for (let sent = 0; sent <= bytes; sent += chunk.length) yield chunk;
}

/** A workbook whose directory claims a size for one of its parts. */
function claiming(part: string, bytes: number) {
  const file = xlsx([['phone'], [13900000001]]);
  file.writeUInt32LE(bytes, file.lastIndexOf(part) - 22);
  return file;
}

const LIST = 'PUT /v1/campaigns/{id}/recipients';
const PAGE = `${LIST}/pages/1`;
const [SEND, BATCH] = ['POST /v1/messages', 'POST /v1/messages/batch'];

type Case = [limit: string, route: string, body: () => unknown, refusal: RegExp];

const CASES: Case[] = [
  ['a message of 64 KB', SEND, () => ' '.repeat(64 * KB + 1), /413.*64KB/],
  ['a batch of 32 MB', BATCH, () => Readable.from(blocks('', ' ', 32 * MB)), /413.*32MB/],
  ['a batch of 32 MB, compressed', BATCH, () => gzipSync(Buffer.alloc(33 * MB, ' '), { level: 1 }), /413.*32MB/],
  ['a setting of 1 MB', 'PUT /v1/categories/big', () => ' '.repeat(MB + 1), /413.*1MB/],
  ['10,000 messages', BATCH, () => ({ messages: many(10_001, () => MESSAGE) }), /422.*10000/],
  ['10,000 messages, by millions of empty ones', BATCH, () => packed('{"messages":[', '{}', ']}', 32 * MB), /413/],
  ['a batch that only nests', BATCH, () => '['.repeat(16 * MB) + ']'.repeat(16 * MB), /413/],
  ['a batch of unknown fields', BATCH, () => `{${keys(31 * MB)}}`, /413/],
  [
    '10,000 messages, by as many as are parsed',
    BATCH,
    () => packed('{"messages":[', '{}', ']}', 1.4 * MB),
    /422.*10000/,
  ],
  ['as many unknown fields as are parsed', BATCH, () => `{${keys(10 * MB)}}`, /422.*not a known field/],
  ['a text', SEND, () => ({ ...MESSAGE, text: 'x'.repeat(2001) }), /422.*text.*2000/],
  ['a reference', SEND, () => ({ ...MESSAGE, reference: 'x'.repeat(256) }), /422.*reference.*255/],
  ['an account', SEND, () => ({ ...MESSAGE, account: 'x'.repeat(65) }), /422.*account.*64/],
  ['a topic', SEND, () => ({ ...MESSAGE, topic: 'x'.repeat(65) }), /422.*topic.*64/],
  ['a send time', SEND, () => ({ ...MESSAGE, sendAt: later() }), /422.*sendAt/],
  ['an expiry', SEND, () => ({ ...MESSAGE, expiresAt: later() }), /422.*expiresAt/],
  ['48 hours, by bad ones', 'PUT /v1/categories/big', () => packed('{"hours":[', '1', ']}', MB), /422/],
  ['a file of settings', 'POST /v1/settings/apply', () => ' '.repeat(10 * MB + 1), /413.*10MB/],
  [
    'a file of bad settings',
    'POST /v1/settings/apply',
    () => packed('{"categories":{"a":{"hours":[', '1', ']}}}', 1.9 * MB),
    /422/,
  ],
  [
    '10,000 changes',
    'POST /v1/settings/apply',
    () => ({ categories: Object.fromEntries(many(10_001, (at) => [`big${at}`, { priority: 'low' }])) }),
    /422.*10,?000/,
  ],
  ['a SOAP call of 16 MB', 'POST /soap', () => ' '.repeat(16 * MB + 1), /too_large/],
  ['500,000 elements', 'POST /soap', () => soap(`<SendBatch>${'<message/>'.repeat(1_500_000)}</SendBatch>`), /500000/],
  [
    '10,000 messages by SOAP',
    'POST /soap',
    () => soap(`<SendBatch>${'<message/>'.repeat(10_001)}</SendBatch>`),
    /10000/,
  ],
  [
    'an element of attributes',
    'POST /soap',
    () => soap(`<Send ${many(1_500_000, (at) => `a${at.toString(36)}=""`).join(' ')}/>`),
    /100 attributes/,
  ],
  ['a page of 16 MB', PAGE, () => ' '.repeat(16 * MB + 1), /413.*16MB/],
  ['a page of 10,000', PAGE, () => ({ recipients: many(10_001, () => ({ to: MESSAGE.to })) }), /422.*10000/],
  ['a page of 10,000, by bad ones', PAGE, () => packed('{"recipients":[', '1', ']}', 1.9 * MB), /422/],
  ['1,000 pages', `${LIST}/pages/1001`, () => ({ recipients: [{ to: MESSAGE.to }] }), /422.*1000/],
  ['10 test numbers', 'POST /v1/campaigns/{id}/test', () => ({ to: many(11, () => MESSAGE.to) }), /422.*10 /],
  ['10,000,000 rows', LIST, () => `phone\n${'\n'.repeat(10_000_000)}13900000001`, /422.*10,000,000/],
  ['500 columns', LIST, () => `phone\n${'x,'.repeat(500)}x`, /422.*500 columns/],
  ['a cell', LIST, () => `phone,note\n13900000001,${'x'.repeat(32_768)}`, /422.*32,767/],
  ['a row', LIST, () => Readable.from(blocks('phone,note\n13900000001,', 'x', 300 * MB)), /422.*262,144/],
  ['an xlsx of 256 MiB', LIST, () => Readable.from(blocks('PK\x03\x04', ' ', 256 * MB)), /422.*256 MiB/],
  ['2 GiB unpacked', LIST, () => claiming('xl/sheet0.xml', 2049 * MB), /422.*2,048 MiB/],
  ['32 MiB of styles', LIST, () => claiming('xl/styles.xml', 33 * MB), /422.*32 MiB/],
  ['100 sheets', LIST, () => workbook({ sheets: many(101, () => ({ rows: [] })) }), /422.*100 sheets/],
  [
    '200 steps',
    'PUT /v1/pipelines/big',
    () => ({ source: 'billing', steps: many(201, (at) => ({ ...STEP, name: `s${at}` })) }),
    /422.*200/,
  ],
  ['20 retries', 'PUT /v1/pipelines/big', () => ({ source: 'billing', steps: [{ ...STEP, retries: 21 }] }), /422.*20/],
  ['1,000 dates', 'POST /v1/pipelines/one/backfill', () => ({ from: '2000-01-01', to: '9999-12-31' }), /422.*1,?000/],
  ['1,000 results', 'GET /v1/messages?limit=1001', () => undefined, /422.*1000/],
  ['5,000 events', 'GET /v1/events?limit=5001', () => undefined, /422.*5000/],
];

/** These have to be read up to the limit, which takes too long for every run. */
const numbers = (head: string) => () => `${head}\n${many(1_000_001, (at) => 13900000000 + at).join('\n')}`;
const LONG_CASES: Case[] = [
  [
    'a CSV of 2 GiB',
    LIST,
    () => Readable.from(blocks('phone\n', `${' '.repeat(30_000)}\n`, 2048 * MB)),
    /422.*2,048 MiB/,
  ],
  ['1,000,000 blocked numbers', 'POST /v1/numbers/block-list', numbers('phone'), /422.*1,?000,?000/],
  [
    '1,000,000 subscriptions',
    'POST /v1/subscriptions/import?category=bill&withoutAccounts=true',
    numbers('phone'),
    /422.*1,?000,?000/,
  ],
];

/** The status and the reply. Unlike `fetch`, this reads a reply that comes before the body has all gone. */
function send(route: string, body: any) {
  const [method, path] = route.replace('{id}', campaign).split(' ');
  const isGzip = Buffer.isBuffer(body) && body[0] === 0x1f;
  const headers = { authorization: `Bearer ${api.key}`, ...(isGzip && { 'content-encoding': 'gzip' }) };
  return new Promise<string>((resolve, reject) => {
    const sending = request(api.url + path, { method, headers, agent: false }).on('error', reject);
    sending.setHeader('connection', 'keep-alive').on('response', async (reply) => {
      resolve(`${reply.statusCode} ${await readText(reply)}`);
      sending.destroy();
    });
    if (body instanceof Readable) body.pipe(sending);
    else sending.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
}

test.each(MINUTES ? [...CASES, ...LONG_CASES] : CASES)('%s', async (_, route, body, refusal) => {
  const reply = await send(route, body()).catch(async () => `no reply, and the API ended with ${await api.up.stop()}`);
  expect(reply.slice(0, 2000)).toMatch(refusal);
  expect(reply.length).toBeLessThan(16 * KB);
});

test('nothing that was refused has been stored', async () => {
  const stored = `SELECT id::text FROM messages UNION ALL SELECT id::text FROM runs UNION ALL SELECT number FROM numbers
    UNION ALL SELECT number FROM subscriptions UNION ALL SELECT name FROM settings WHERE name LIKE 'big%' LIMIT 5`;
  expect(await query(databaseUrl, stored)).toEqual([]);
});
