import { execFileSync } from 'node:child_process';
import { PacedLine } from '../../core/carriers/paced-line';
import { smppProtocol } from '../../core/carriers/smpp/protocol';
import { bareCarrier, boundLine, connect, pdu, simulate, TO, until, watchLine } from './helpers';

describe('a lost link', () => {
  test('leaves its submits unknown, and their receipts come on the next', async () => {
    const { simulator, line, send, results, receipts } = await connect({}, { faults: { droppedLinks: 1 } });
    const { receivingSince } = line.status();
    send();
    await until(() => receipts.length === 1);
    expect(results).toEqual([{ kind: 'unknown' }]);
    expect(simulator.handset(TO)).toEqual(['Hello']);
    expect(line.status().receivingSince).toBeGreaterThan(receivingSince!);
  });

  test('is a break for the texts that follow, though another link went on receiving', async () => {
    const onInbound = jest.fn().mockResolvedValue(undefined);
    const { simulator, line, send, kinds } = await connect(
      { maxLinks: 2 },
      { faults: { droppedLinks: 1 } },
      { onInbound },
    );
    const { receivingSince } = line.status();
    line.setBacklog(10_000);
    await until(() => line.status().links === 2);
    simulator.sendInbound({ from: TO, to: '95598', text: 'TD' });
    await until(() => simulator.counters.inboundAcknowledged === 1);
    send();
    await until(() => kinds().length === 1);
    simulator.sendInbound({ from: TO, to: '95598', text: 'HF' });
    await until(() => simulator.counters.inboundAcknowledged === 2);
    const [before, after] = onInbound.mock.calls.map(([, unbrokenSince]) => unbrokenSince);
    expect([before, line.status().receivingSince]).toEqual([receivingSince, receivingSince]);
    expect(after).toBeGreaterThan(before);
  });

  test('takes no submits until it is back', async () => {
    const { simulator, line, send, kinds } = await connect();
    simulator.cut();
    await until(() => line.status().links === 0);
    send();
    await until(() => kinds().length === 1);
    expect([kinds(), line.room(), line.status().receivingSince]).toEqual([['unwritten'], 0, undefined]);
    simulator.restore();
    await until(() => line.room() > 0);
  });

  test('is noticed by the keep-alive when it only goes silent', async () => {
    const { simulator, line } = await connect({ keepAlive: '100ms', responseTimeout: '300ms' });
    simulator.silenceLinks();
    await until(() => simulator.counters.binds === 2);
    expect(line.status().lastError?.message).toMatch(/went silent/);
  });

  test('gets no second window once the first has timed out in silence', async () => {
    const { simulator, line, send, kinds } = await connect({ responseTimeout: '500ms' });
    simulator.silenceLinks();
    send();
    await until(() => kinds().length === 1);
    expect(line.room()).toBe(0);
    await until(() => line.room() > 0);
    expect(simulator.counters.binds).toBe(2);
  });

  test('is bound again when the carrier says that it is not bound', async () => {
    const { simulator, send, results } = await connect();
    simulator.setScript(() => ({ response: 'notBound' }));
    send();
    await until(() => simulator.counters.binds === 2);
    expect(results).toEqual([{ kind: 'throttled', code: '0x04' }]);
  });
});

describe('binding', () => {
  test('falls back on the backup address, and returns to the primary', async () => {
    const [primary, backup] = [await simulate(), await simulate()];
    primary.cut();
    await boundLine(primary.port, { backup: { host: '127.0.0.1', port: backup.port } });
    expect(backup.counters.links).toBe(1);
    primary.restore();
    backup.dropLinks();
    await until(() => primary.counters.links === 1);
  });

  test('reports a wrong password without showing it, and offers it to no other address', async () => {
    const [primary, backup] = [await simulate({ password: 'other' }), await simulate()];
    const { line } = watchLine(primary.port, { backup: { host: '127.0.0.1', port: backup.port } });
    await until(() => line.status().lastError);
    await line.close();
    expect(line.status().lastError?.message).toMatch(/refused the password/);
    expect(line.status().lastError?.message).not.toContain('secret');
    expect(backup.counters.binds).toBe(0);
  });

  test.each([
    ['already bound', (bind: any) => bind.response({ command_status: 5 }).toBuffer(), /ESME_RALYBND/],
    ['a generic_nack', () => pdu('generic_nack', { command_status: 3, sequence_number: 1 }), /did not understand/],
    ['another protocol', () => Buffer.from('HTTP/1.1 400 Bad Request\r\n\r\n'), /check the port/],
    ['a length of nothing', () => Buffer.alloc(16), /length of 0/],
    ['silence', () => Buffer.alloc(0), /no answer in time/],
  ])('is tried again after %s', async (_answer, greet, error) => {
    const carrier = await bareCarrier(greet);
    const { line } = watchLine(carrier.port, { responseTimeout: '1s' });
    await until(() => carrier.sockets.length >= 2);
    expect(line.status()).toMatchObject({ links: 0, lastError: { message: expect.stringMatching(error) } });
  });

  test('as a pair submits on one link and receives on another', async () => {
    const roles: string[] = [];
    const onEvent = (event: any) => event.type === 'bound' && roles.push(event.role);
    const { line, send, receipts } = await connect({ bind: 'pair' }, { onEvent });
    send();
    await until(() => receipts.length === 1);
    expect([roles.sort(), line.status().links]).toEqual([['receive', 'send'], 1]);
  });
});

test("the carrier's own requests are answered with their sequence numbers", async () => {
  const carrier = await bareCarrier();
  await boundLine(carrier.port);
  const request = (command: string, sequence_number: number) => pdu(command, { sequence_number });
  carrier.write(
    request('enquire_link', 7),
    request('alert_notification', 8),
    request('query_sm', 9),
    request('unbind', 10),
  );
  await until(() => carrier.sockets.length === 2);
  expect(carrier.got('enquire_link_resp')).toMatchObject([{ sequence_number: 7 }]);
  expect(carrier.got('generic_nack')).toMatchObject([{ sequence_number: 9, command_status: 3 }]);
  expect(carrier.got('unbind_resp')).toMatchObject([{ sequence_number: 10 }]);
});

test('a probe moves heardAt, and says so', async () => {
  const onStatus = jest.fn();
  const { line } = await connect({}, {}, { onStatus });
  const before = line.status().heardAt!;
  await until(() => Date.now() > before);
  onStatus.mockClear();
  line.probe();
  await until(() => onStatus.mock.calls.length === 1);
  expect(line.status().heardAt).toBeGreaterThan(before);
});

test('in a protocol with no keep-alive, a quiet link is renewed', async () => {
  const simulator = await simulate();
  const { line } = watchLine(
    simulator.port,
    { keepAlive: '100ms' },
    {},
    (settings, events) => new PacedLine(settings, { ...smppProtocol(settings), keepAlive: undefined }, events),
  );
  await until(() => simulator.counters.binds >= 2);
  expect(line.status()).toMatchObject({ links: 1, lastError: undefined });
});

test('links grow with the backlog to the maximum, and shrink to one', async () => {
  const { simulator, line, send, kinds } = await connect({ maxLinks: 3, window: 2, keepAlive: '100ms' });
  line.setBacklog(10_000);
  await until(() => line.status().links === 3);
  expect(line.room()).toBe(6);
  for (let count = 0; count < 6; count++) send();
  line.setBacklog(0);
  await until(() => simulator.counters.links === 1 && simulator.counters.receiptsAcknowledged === 6);
  expect([simulator.counters.binds, line.status().lastError]).toEqual([3, undefined]);
  expect(kinds()).toEqual(Array(6).fill('accepted'));
});

describe('TLS', () => {
  let pem: string;
  beforeAll(() => {
    const key = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout -';
    const subject = '-subj /CN=carrier.test -addext subjectAltName=DNS:carrier.test';
    pem = execFileSync('openssl', `req -x509 -days 1 ${key} ${subject}`.split(' '), { stdio: 'pipe' }).toString();
  });
  const authority = () => pem.slice(pem.indexOf('-----BEGIN CERTIFICATE'));

  test('carries messages when the certificate is trusted', async () => {
    const tls = { ca: authority(), serverName: 'carrier.test' };
    const { simulator, send } = await connect({ tls, window: 500 }, { tls: { key: pem, cert: pem } });
    for (let count = 0; count < 1000; count++) send();
    await until(() => simulator.counters.receiptsAcknowledged >= 500);
    expect(simulator.handset(TO)[0]).toBe('Hello');
  });

  test.each([
    ['of an unknown authority', () => true, /self.signed/],
    ['for another name', () => ({ ca: authority() }), /does not match/],
  ])('sends no password past a certificate %s', async (_fault, tls, error) => {
    const onEvent = jest.fn();
    const simulator = await simulate({ tls: { key: pem, cert: pem }, onEvent });
    const { line } = watchLine(simulator.port, { tls: tls() });
    await until(() => line.status().lastError);
    expect(line.status().lastError?.message).toMatch(error);
    expect(onEvent).not.toHaveBeenCalled();
  });
});
