import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { parse } from 'csv-parse/sync';
import { sendCsv } from '../../api/csv';
import { until } from '../support/until';

async function download(rows: AsyncIterable<{ value: unknown }> | { value: unknown }[]) {
  const server = createServer((_request, response) => {
    server.close();
    response.setHeader('connection', 'close');
    sendCsv(response, 'values.csv', ['value'], rows).catch(() => undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
}

test('a spreadsheet neither runs nor mangles any cell', async () => {
  const guarded = ['=1+1', '@SUM(A1)', '-2+3', '+8613900000001', '0012', '3100123456789012345', '12E3'];
  const plain = ['电费 "12",\n元', '13900000001', '0', 'a;=1', '2027-01-31T09:00:00.000+08:00'];
  const reply = await download([...guarded, ...plain, -5, false].map((value) => ({ value })));
  const cells = parse(Buffer.from(await reply.arrayBuffer()), { bom: true }).flat();
  expect(cells).toEqual(['value', ...guarded.map((text) => `'${text}`), ...plain, '-5', 'false']);
});

test('with no rows there are still a byte-order mark and headings', async () => {
  const reply = await download([]);
  expect(reply.headers.get('content-disposition')).toBe('attachment; filename="values.csv"');
  expect(Buffer.from(await reply.arrayBuffer()).toString()).toBe('\uFEFFvalue\r\n');
});

test('an endless source waits for the client, and is closed when the client goes', async () => {
  let closed = false;
  async function* endless() {
    try {
      for (;;) yield { value: 'x'.repeat(10_000) };
    } finally {
      closed = true;
    }
  }
  const reply = await download(endless());
  expect(closed).toBe(false);
  await reply.body!.cancel();
  await until('the source to be closed', () => closed);
});

test('a source that fails does not leave what looks like a whole file', async () => {
  async function* failing() {
    yield { value: 'first' };
    throw new Error('lost');
  }
  await expect(download(failing()).then((reply) => reply.text())).rejects.toThrow();
});
