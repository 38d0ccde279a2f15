import { encode } from 'iconv-lite';
import { SaxesParser } from 'saxes';
import { BasicAuthSecurity, createClientAsync, type Client } from 'soap';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { until } from '../support/until';
import { addClient, noonZone, type TestClient } from './helpers';

let s: Scenario;
let carrier: TestChannel;
let category: string;
let client: TestClient;
let soap: Client;

async function generate(key: string) {
  const generated = await createClientAsync(
    `${s.platform.url}/soap?wsdl`,
    { disableCache: true, preserveWhitespace: true },
    undefined,
  );
  generated.setSecurity(new BasicAuthSecurity('anyone', key, { proxy: false }));
  return generated;
}

const call = async (operation: string, input: object, on = soap) => (await on[`${operation}Async`](input))[0];
const faultOf = (calling: Promise<unknown>) => calling.catch((error) => error.root.Envelope.Body.Fault.detail.problem);

/** Older systems' parsers are strict, so every reply must pass one that is. */
async function post(xml: string | Buffer, type = 'text/xml') {
  const reply = await client.request('POST', '/soap', xml, { 'content-type': type });
  new SaxesParser({ xmlns: true }).write(reply.body).close();
  return reply;
}

const envelope = (body: string) =>
  `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/" xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><e:Body>${body}</e:Body></e:Envelope>`;
const sending = (fields: string) =>
  envelope(
    `<Send xmlns="urn:postrider:v1"><message><to>${s.number()}</to><category>${category}</category>${fields}</message></Send>`,
  );

beforeAll(async () => {
  s = await startScenario({ env: { POSTRIDER_TIME_ZONE: noonZone() } });
  carrier = await s.addChannel();
  category = await s.addCategory();
  client = await addClient(s.platform, { categories: [category] });
  soap = await generate(client.key);
});

afterAll(() => s.stop());

test('a client generated from the WSDL sends, asks and reads the feed', async () => {
  const message = { to: s.number(), category, text: ' 电费 <b>&amp;</b> "5"\n]]> ', reference: '007', account: '0123' };
  const { id } = await call('Send', { message });
  expect((await call('Send', { message })).id).toBe(id);
  await s.untilStatus(id, 'delivered');
  expect(carrier.handset(message.to)).toEqual([message.text]);
  for (const by of [{ id }, { reference: '007' }]) {
    expect((await call('QueryStatus', by)).message).toMatchObject({ ...message, id, status: 'delivered' });
  }

  const page = await until('the event', async () => {
    const read = await call('ReadEvents', { limit: 10 });
    return read.event && read;
  });
  expect(page).toMatchObject({
    more: false,
    event: [
      { type: 'message.status', status: { id, status: 'delivered', reference: '007', account: '0123', sequence: 1 } },
    ],
  });
  const text = '<![CDATA[</text><x/>]]>';
  await s.sql(
    `INSERT INTO new_events (at, type, client, count, records) VALUES (now(), 'message.received', $1, 2, $2)`,
    [
      client.name,
      JSON.stringify([text, 'a\x1bb'].map((said) => ({ id: '1', from: message.to, to: '10690001', text: said }))),
    ],
  );
  const events = await until('the texts', async () => (await call('ReadEvents', { cursor: page.nextCursor })).event);
  expect(events.map(({ received }: any) => received.text)).toEqual([text, 'a\ufffdb']);
});

test('a batch answers for each message, and fills templates', async () => {
  await s.platform.call('PUT', '/v1/templates/due', { text: 'You owe ${amount}' });
  const good = { to: s.number(), category, template: 'due', param: [{ name: 'amount', value: '08.50' }] };
  const { result } = await call('SendBatch', { message: [{ to: '12', category, text: 'Hi' }, good] });
  expect(result).toMatchObject([{ error: { code: 'invalid', status: 422 } }, { status: 'queued' }]);
  expect((await s.read(result[1].id)).text).toBe('You owe 08.50');
});

test('keys, rights and limits are those of JSON', async () => {
  const message = { to: s.number(), category, text: 'Hi', reference: 'mine' };
  const { id } = await call('Send', { message });
  const other = await generate((await addClient(s.platform, { categories: [category], dailyQuota: 0 })).key);
  const faults = await Promise.all(
    [
      call('QueryStatus', { id }, other),
      call('QueryStatus', { reference: 'mine' }, other),
      call('Send', { message }, other),
      call('Send', { message: { ...message, category: await s.addCategory(), reference: 'new' } }),
      call('Send', { message }, await generate('wrong')),
    ].map(faultOf),
  );
  expect(faults.map(({ code }) => code)).toEqual([
    'not_found',
    'not_found',
    'quota_exceeded',
    'category_not_allowed',
    'unauthorized',
  ]);
  expect((await call('ReadEvents', {}, other)).event).toBeUndefined();
});

test('CDATA, nil and empty fields, and GBK are read as they were meant', async () => {
  const text = '<?xml version="1.0"?> <a>电费</a>';
  const xml = sending(
    '<text><![CDATA[<?xml version="1.0"?>]]> <![CDATA[<a>电费</a>]]></text><sendAt i:nil="true"/><account/>',
  );
  const { body } = await post(encode(xml, 'gbk'), 'text/xml; charset=gbk');
  expect(body).toMatch(/<SendResponse xmlns="urn:postrider:v1"><id>/);
  expect((await s.read(/<id>(.*)<\/id>/.exec(body)![1]!)).text).toBe(text);
});

test.each([
  ['DOCTYPE is not allowed', () => `<!DOCTYPE e [<!ENTITY a "b">]>${sending('<text>&a;</text>')}`],
  ['not UTF-8', () => encode(sending('<text>电费</text>'), 'gbk')],
  ['unexpected close tag', () => sending('<text>Hi')],
  ['must contain a root', () => ''],
  ['no operation constructor', () => envelope('<constructor/>')],
  ['__proto__ is not a known field', () => sending('<text>Hi</text><__proto__/>')],
  ['text must be of type string', () => sending('<text>Hi</text><text>Ho</text>')],
  ['sendAt must be an instant with an offset', () => sending('<text>Hi</text><sendAt>2027-01-31T09:00:00</sendAt>')],
  ['over 500000 elements', () => envelope(`<SendBatch>${'<message/>'.repeat(500_000)}</SendBatch>`)],
  ['elements deep', () => sending(`<text i:nil="true">${'<a>'.repeat(100_000)}`)],
])('a fault says "%s", and nothing is stored', async (why, xml) => {
  const count = () => s.sql('SELECT count(*) FROM messages');
  const before = await count();
  const { status, body } = await post(xml());
  expect([status, body]).toEqual([500, expect.stringContaining('<faultcode>soap:Client</faultcode>')]);
  expect(body).toContain(why);
  expect(await count()).toEqual(before);
});

test('the reference loads everything from the platform itself', async () => {
  const page = await s.platform.request('GET', '/docs', undefined, { authorization: undefined });
  expect(page.headers.get('content-security-policy')).toContain("default-src 'self'");
  const files = [...page.body.matchAll(/(?:src|href)="(?!data:)(.*?)"/g)].map(([, file]) => `/${file}`);
  expect(await Promise.all(files.map(async (file) => (await fetch(s.platform.url + file)).status))).toEqual([
    200, 200, 200,
  ]);
  expect((await s.platform.request('GET', '/docs/package.json')).status).toBe(404);
  expect((await s.platform.call('GET', '/openapi.json')).paths['/v1/events'].get.description).toContain("client's key");
});
