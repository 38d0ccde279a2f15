// What a line promises, in every protocol.
import { once } from 'node:events';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { tryLogin } from '../../core/carriers/login-trial';
import { PROTOCOLS, type ProtocolName } from '../../core/domain/channel';
import { decodeText } from '../../core/domain/text';
import { freeAddress } from '../support/free-port';
import { boundLine, bytes, cleanUp, connectIn, packet, settingsOf, simulate, TO, until, watchLine } from './helpers';

const LONG = `${'尊敬的客户，您本月的电费账单已经生成。'.repeat(7)}😀`;
const idOf = (receipt: { id?: string; textId?: string }) => receipt.id ?? receipt.textId;

describe.each(PROTOCOLS)('%s', (protocol) => {
  const connect = connectIn.bind(null, protocol);
  const login = { protocol, account: '901234' };

  test('delivers short and long texts, with a receipt under the id of each part', async () => {
    const { simulator, send, results, receipts, line } = await connect();
    send('电费 128.50 元');
    send(LONG);
    await until(() => simulator.counters.receiptsAcknowledged === 4);
    expect(simulator.handset(TO)).toEqual(['电费 128.50 元', LONG]);
    expect(results).toEqual(simulator.log.map(({ id }) => ({ kind: 'accepted', id })));
    expect(receipts.map(idOf)).toEqual(simulator.log.map(({ id }) => id));
    expect(receipts.every(({ state, recipient }) => state === 'delivered' && TO.endsWith(recipient!))).toBe(true);
    expect(line.status().receivingSince).toBeDefined();
  });

  test('writes the urgent part first, with its priority and validity', async () => {
    const { simulator, send } = await connect();
    for (const priority of ['low', 'low', 'high', 'medium'] as const) send('电', { priority, validityMs: 3_600_000 });
    await until(() => simulator.log.length === 4);
    const [high, medium, low, second] = simulator.log.map(({ priority }) => priority);
    expect([high! > medium!, medium! > low!, low === second]).toEqual([true, true, true]);
    expect(simulator.log[0]!.validityMs).toBeGreaterThan(3_540_000);
    expect(simulator.log[0]!.validityMs).toBeLessThanOrEqual(3_600_000);
  });

  test('a foreign number does not become a Chinese one', async () => {
    const { simulator, send } = await connect();
    send('电', { to: '+13900000001' });
    await until(() => simulator.log.length === 1);
    expect(simulator.log[0]!.to).toBe('13900000001');
  });

  test('tells the results apart, and lets the channel override them', async () => {
    const { simulator, send, kinds } = await connect({ resultCodes: { 150: 'refused', 151: 'accepted' } });
    const responses = ['refused', 'settings', 'error', 150, 152, 'throttled'] as const;
    simulator.setScript(() => ({ response: responses[simulator.log.length] }));
    responses.forEach(() => send('电'));
    await until(() => kinds().length === responses.length);
    expect(kinds()).toEqual(['refused', 'settings', 'unknown', 'refused', 'unknown', 'throttled']);
  });

  test('reports failures with their codes', async () => {
    const { simulator, send, receipts } = await connect({}, { faults: { deadNumbers: [TO] } });
    send('电');
    await until(() => simulator.counters.receiptsAcknowledged === 1);
    const cmpp = { stat: 'MK:0001' };
    const codes = { smpp: { error: '001' }, cmpp2: cmpp, cmpp3: cmpp, sgip: { error: '29' }, smgp: { error: '640' } };
    expect(receipts).toMatchObject([{ state: 'failed', ...codes[protocol] }]);
  });

  test('keeps to its window, and never writes a part again when the link drops', async () => {
    const { simulator, send, kinds, line } = await connect({ window: 3 }, { faults: { latencyMs: 60_000 } });
    for (let count = 0; count < 5; count++) send('电');
    await until(() => kinds().length === 2);
    simulator.setFaults({});
    simulator.dropLinks();
    await until(() => kinds().length === 5 && line.room() > 0);
    send('电');
    await until(() => kinds().length === 6);
    expect(kinds()).toEqual(['unwritten', 'unwritten', 'unknown', 'unknown', 'unknown', 'accepted']);
    expect(simulator.log).toHaveLength(4);
  });

  test('replaces a link that has gone silent', async () => {
    const { simulator, send, kinds, line } = await connect({ responseTimeout: '300ms' });
    simulator.silenceLinks();
    send('电');
    await until(() => simulator.counters.binds >= 2 && line.room() > 0);
    expect(kinds()).toEqual(['unknown']);
  });

  /** A line whose carrier's next bytes can be preceded by others. */
  async function connectThroughRelay(settings: object) {
    const simulator = await simulate({ protocol });
    let near!: net.Socket;
    const relay = net.createServer((socket) => {
      near = socket;
      pipeline(socket, net.connect(simulator.port, '127.0.0.1'), socket, () => {});
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    cleanUp(() => void relay.close());
    const watched = await boundLine((relay.address() as net.AddressInfo).port, { ...login, ...settings });
    return { simulator, ...watched, inject: (frame: Buffer) => near.write(frame) };
  }

  test('replaces a link whose answers are swallowed by a packet that claimed too great a length', async () => {
    const { simulator, send, kinds, line, inject } = await connectThroughRelay({ responseTimeout: '300ms' });
    inject(bytes('00001000 00000005'));
    send('电');
    await until(() => simulator.counters.binds >= 2 && line.room() > 0);
    expect(kinds()).toEqual(['unknown']);
  });

  test('ignores the answer to an exit that it did not ask for', async () => {
    const { simulator, send, kinds, inject } = await connectThroughRelay({});
    inject(packet(protocol === 'smpp' || protocol === 'smgp' ? '80000006' : '80000002', '00'.repeat(12)));
    send('电');
    await until(() => kinds().length === 1);
    expect([kinds(), simulator.counters.binds]).toEqual([['accepted'], 1]);
  });

  test('goes on hearing a quiet carrier', async () => {
    const { line } = await connect({ keepAlive: '100ms' });
    const since = Date.now();
    await until(() => line.status().heardAt! > since + 250);
    expect(line.status()).toMatchObject({ links: 1, lastError: undefined });
  });

  test('has a receipt sent again until it is stored', async () => {
    let tries = 0;
    const onReceipt = () => (++tries === 1 ? Promise.reject(new Error('no database')) : Promise.resolve());
    const { simulator, send } = await connect({}, {}, { onReceipt });
    send('电');
    await until(() => simulator.counters.receiptsAcknowledged === 1);
    expect(tries).toBe(2);
  });

  test('hears on a later line the receipts that waited', async () => {
    const { simulator, send, results, line, settings } = await connect();
    simulator.holdReceipts();
    send('电');
    await until(() => results.length === 1);
    await line.close();
    await until(() => simulator.counters.links === 0);
    simulator.releaseReceipts();
    const { receipts } = await boundLine(simulator.port, settings);
    await until(() => receipts.length === 1);
    expect(results).toEqual([{ kind: 'accepted', id: idOf(receipts[0]!) }]);
  });

  test('takes inbound texts, long ones in parts', async () => {
    const { simulator, inbound } = await connect();
    const alphabets = protocol === 'smpp' ? (['ucs2'] as const) : (['ucs2', 'gbk'] as const);
    for (const alphabet of alphabets) simulator.sendInbound({ from: TO, to: '95598', text: '查询电费', alphabet });
    simulator.sendInbound({ from: TO, to: '95598', text: LONG });
    await until(() => simulator.counters.inboundAcknowledged === alphabets.length + 3);
    expect(inbound.splice(0, alphabets.length)).toMatchObject(
      alphabets.map((encoding) => ({
        from: expect.stringMatching(/13900000001$/),
        to: '95598',
        text: '查询电费',
        encoding,
      })),
    );
    expect(inbound.map(({ concat }) => concat!.number)).toEqual([1, 2, 3]);
    expect(decodeText(Buffer.concat(inbound.map(({ data }) => data)), 'ucs2')).toBe(LONG);
  });

  test('does not offer a wrong password again soon', async () => {
    let refusals = 0;
    const simulator = await simulate({ protocol, password: 'other', onEvent: () => refusals++ });
    const { line } = watchLine(simulator.port, login);
    await until(() => line.status().lastError);
    await new Promise((resolve) => setTimeout(resolve, 300));
    expect(line.status()).toMatchObject({ links: 0, lastError: { message: expect.stringContaining('password') } });
    expect(refusals).toBe(1);
  });

  const problemAt = async (port: number, settings: object = {}) => {
    const events = { onReceipt: async () => {}, onInbound: async () => {} };
    return (await tryLogin(settingsOf({ ...login, ...settings }), { host: '127.0.0.1', port }, events)).problem;
  };

  test("a trial login takes the role of the channel's own link", async () => {
    const roles: string[] = [];
    const { port } = await simulate({ protocol, onEvent: (event) => event.type === 'bound' && roles.push(event.role) });
    await problemAt(port);
    expect(roles).toEqual([protocol === 'sgip' ? 'send' : 'both']);
  });

  test('a trial login does not pass at a carrier of another protocol', async () => {
    const others = PROTOCOLS.filter((other) => other.slice(0, 4) !== protocol.slice(0, 4));
    const tryAt = async (other: ProtocolName) =>
      problemAt((await simulate({ protocol: other, password: 'secret' })).port, { responseTimeout: '100ms' });
    expect(await Promise.all(others.map(tryAt))).not.toContain(undefined);
  });

  test('a trial login names what is wrong', async () => {
    const serve = async (onData: (socket: net.Socket) => void) => {
      const server = net.createServer((socket) => socket.on('error', () => {}).on('data', () => onData(socket)));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      cleanUp(() => void server.close());
      return (server.address() as net.AddressInfo).port;
    };
    const { port } = await simulate({ protocol, password: 'secret' });
    const problems = await Promise.all([
      problemAt(port),
      problemAt(port, { password: 'wrong' }),
      problemAt(port, { tls: true }),
      problemAt((await freeAddress()).port),
      problemAt(await serve((socket) => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n'))),
      problemAt(await serve(() => {}), { responseTimeout: '100ms' }),
      problemAt((await simulate({ protocol, maxLinks: 0 })).port),
    ]);
    // CMPP has no status for an account that is logged in already.
    const taken = protocol.startsWith('cmpp') ? 'login_refused' : 'already_bound';
    expect(problems).toEqual([undefined, 'wrong_password', 'tls', 'refused', 'wrong_protocol', 'no_answer', taken]);
  });
});
