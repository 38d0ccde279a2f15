// What only SGIP has: a carrier that calls back, idle closes, and ids of our own making.
import { once } from 'node:events';
import net from 'node:net';
import { protocolOf } from '../../core/carriers/line';
import { freeAddress } from '../support/free-port';
import {
  boundLine,
  bytes,
  cleanUp,
  connect,
  connectIn,
  packet,
  partsOf,
  settingsOf,
  text,
  TO,
  until,
  watchLine,
} from './helpers';

const SEQUENCE = '00018a89 42c4f1d9 00000007';
const bind = (password = 'secret', type = 2, account = '901234') =>
  packet('00000001', SEQUENCE, type, text(account, 16), text(password, 16), text('', 8));
const report = packet(
  '00000005',
  SEQUENCE,
  'b36924b9 42c4f1d9 00000001',
  0,
  text('8613900000001', 21),
  0,
  0,
  text('', 8),
);
const response = (command: string, result: number) => packet(command, SEQUENCE, result, text('', 8));

/** Calls a listener as a gateway would, and returns all that it answered before it closed. */
async function call(address: { host: string; port: number }, ...frames: Buffer[]) {
  const socket = await until(async () => {
    const tried = net.connect(address);
    await once(tried, 'connect');
    return tried;
  });
  const chunks: Buffer[] = [];
  (socket as net.Socket)
    .on('error', () => {})
    .on('data', (chunk) => chunks.push(chunk))
    .write(Buffer.concat(frames));
  await new Promise((resolve) => (socket as net.Socket).on('close', resolve));
  return Buffer.concat(chunks);
}

describe('the listener', () => {
  test('answers a login, a second one, a UserRpt, an unknown command and an Unbind', async () => {
    const { listen } = await connectIn('sgip');
    const userReport = packet('00000011', SEQUENCE, text('95598', 21), text('8613900000001', 21), 1, text('', 8));
    expect(
      await call(listen, bind(), bind(), userReport, packet('00001000', SEQUENCE), packet('00000002', SEQUENCE)),
    ).toEqual(
      bytes(
        response('80000001', 0),
        response('80000001', 2),
        response('80000011', 0),
        response('80001000', 7),
        packet('80000002', SEQUENCE),
      ),
    );
  });

  test('takes nothing without the right login', async () => {
    const { listen, receipts, line } = await connectIn('sgip');
    expect(await call(listen, report)).toHaveLength(0);
    expect(await call(listen, text('GET / HTTP/1.1\r\n\r\n'))).toHaveLength(0);
    expect(await call(listen, bind('secret', 1), report)).toEqual(response('80000001', 4));
    expect(await call(listen, bind('secret', 2, 'other'), report)).toEqual(response('80000001', 1));
    expect(await call(listen, bind('wrong'), report)).toEqual(response('80000001', 1));
    expect(receipts).toEqual([]);
    expect(line.status()).toMatchObject({
      receivingSince: undefined,
      lastError: { message: expect.stringContaining('Refused a login') },
    });
  });

  test('takes nothing from an address that is not allowed', async () => {
    const listen = { ...(await freeAddress()), allow: ['192.0.2.0/24'] };
    const { receipts, line } = await connectIn('sgip', { listen });
    expect(await call(listen, bind(), report)).toHaveLength(0);
    expect(receipts).toEqual([]);
    expect(line.status().lastError!.message).toContain('listen.allow');
  });

  test('is shared by two accounts, one with a login of its own for the way back', async () => {
    const first = await connectIn('sgip');
    const listen = { ...first.listen, account: 'unicom' };
    const second = await connectIn(
      'sgip',
      { account: 'second', listen, listenPassword: 'back' },
      { callBack: { ...listen, password: 'back' } },
    );
    second.send();
    await until(() => second.receipts.length === 1);
    await second.line.close();
    first.send();
    await until(() => first.receipts.length === 1);
    expect(first.receipts[0]!.id).toBe(first.simulator.log[0]!.id);
  });

  test('waits for a port that is taken, and says so', async () => {
    const listen = await freeAddress();
    const holder = net.createServer((socket) => socket.destroy());
    await once(holder.listen(listen), 'listening');
    cleanUp(() => void holder.close());
    const { line, send, receipts } = await connectIn('sgip', { listen }, { callBack: listen });
    send();
    await until(() => line.status().lastError?.message.includes('Cannot listen'));
    holder.close();
    await until(() => receipts.length === 1);
  });

  test('is absent without an address, and the line then sends but never counts as receiving', async () => {
    const { line, send, kinds } = await connect({ protocol: 'sgip' }, { protocol: 'sgip' });
    send();
    await until(() => kinds()[0] === 'accepted');
    expect(line.status()).toMatchObject({
      links: 1,
      receivingSince: undefined,
      lastError: { message: expect.stringContaining('no `listen`') },
    });
  });
});

test('receiving starts with the first call, outlasts idle closes both ways, and ends with an outage', async () => {
  const seen: number[] = [];
  const onStatus = () => seen.push(connected?.line.status().links);
  let connected: any = undefined;
  connected = await connectIn('sgip', {}, { faults: { idleCloseMs: 400 } }, { onStatus });
  const { simulator, line, send, receipts } = connected;
  expect(line.status().receivingSince).toBeUndefined();
  send();
  await until(() => receipts.length === 1);
  const { receivingSince } = line.status();
  expect(receivingSince).toBeDefined();

  seen.length = 0;
  await until(() => simulator.counters.binds >= 3 && line.room() > 0);
  expect(seen).not.toContain(0);
  expect(line.status()).toMatchObject({ receivingSince, lastError: undefined });

  simulator.cut();
  await until(() => line.status().links === 0);
  expect(line.status().receivingSince).toBeUndefined();
});

test('a line that has seen an idle close writes nothing around the next', async () => {
  const { simulator, line, send, kinds } = await connectIn('sgip', {}, { faults: { idleCloseMs: 1000 } });
  await until(() => simulator.counters.binds >= 2 && line.room() > 0);
  await until(() => line.room() === 0 && simulator.counters.links === 1);
  send();
  await until(() => kinds().length === 1);
  expect(kinds()).toEqual(['unwritten']);
});

test('a probe logs in again, and so shows that the carrier is there', async () => {
  const { simulator, line, send, receipts } = await connectIn('sgip');
  send();
  await until(() => receipts.length === 1);
  const before = line.status();
  await until(() => (line.probe(), simulator.counters.binds >= 2 && line.room() > 0));
  expect(line.status().heardAt).toBeGreaterThan(before.heardAt!);
  expect(line.status().receivingSince).toBe(before.receivingSince);
});

test.each([
  { response: 'lost' },
  { response: 'lost', link: 'dropped' },
  { response: 'error', delivery: 'delivered' },
] as const)('a report gives its id to a submit whose fate was %j', async (fate) => {
  const { simulator, send, results } = await connectIn('sgip');
  simulator.setScript(() => fate);
  send();
  await until(() => results.at(-1)?.kind === 'accepted');
  expect(results.at(-1)).toEqual({ kind: 'accepted', id: simulator.log[0]!.id });
});

test('a refusal in CMPP is not taken for a login', async () => {
  const refusal = (request: Buffer) => packet('80000001', request.subarray(8, 12), '00000001', text('', 16), '30');
  const server = net.createServer((socket) =>
    socket.on('error', () => {}).on('data', (got) => socket.write(refusal(got))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => void server.close());
  const { line } = watchLine((server.address() as net.AddressInfo).port, { protocol: 'sgip' });
  await until(() => line.status().lastError?.message.includes('another protocol'));
  expect(line.status().links).toBe(0);
});

test('ids do not repeat across the lines of a process', async () => {
  const { simulator, send, settings } = await connectIn('sgip', { window: 500 });
  const other = await boundLine(simulator.port, settings);
  for (let count = 0; count < 500; count++) for (const each of [send, other.send]) each();
  await until(() => simulator.handset(TO).length === 1000);
  expect(new Set(simulator.log.map(({ id }) => id)).size).toBe(1000);
});

test("an id holds its claim's epoch, which no other gateway has", () => {
  const protocol = protocolOf(settingsOf({ protocol: 'sgip', nodeId: 3_010_012_345 }));
  const idUnder = (epoch: number) => protocol.ownId!(protocol.submit(partsOf('电', { epoch })[0]!));
  expect(idUnder(0xabc)).toMatch(/^b36924b9[\da-f]{8}abc[\da-f]{5}$/);
  expect(idUnder(0x1abd)).toMatch(/^b36924b9[\da-f]{8}abd[\da-f]{5}$/);
});
