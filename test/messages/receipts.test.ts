import { once } from 'node:events';
import net from 'node:net';
import { Framer } from '../../core/carriers/framing';
import { SMPP_FRAMING } from '../../core/carriers/smpp/pdu';
import { pdu, smpp } from '../carriers/helpers';
import fixture from '../fixtures/receipt-cases.json';
import { startScenario, type Scenario } from '../support/scenario';
import { until } from '../support/until';

let scenario: Scenario;
const servers: net.Server[] = [];
const submits = new Map<string, (fields: object) => void>();
const channels: Record<string, Awaited<ReturnType<typeof handWorkedChannel>>> = {};
let serial = 0;

/** A channel whose carrier leaves each response and receipt to the test. */
async function handWorkedChannel(settings: object) {
  const acknowledged = new Set<number>();
  let link: net.Socket;
  const server = net.createServer((socket) => {
    link = socket.on('error', () => {});
    const framer = new Framer(SMPP_FRAMING);
    socket.on('data', (chunk) =>
      framer.push(chunk, (frame) => {
        const request = new smpp.PDU(frame);
        const answer = (fields?: object) => void socket.write(request.response(fields).toBuffer());
        if (request.command === 'submit_sm') submits.set(request.short_message.message, answer);
        else if (!request.isResponse()) answer();
        else if (request.command_status === 0) acknowledged.add(request.sequence_number);
      }),
    );
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { name } = await scenario.addChannel({ port: (server.address() as net.AddressInfo).port, ...settings });
  const category = await scenario.addCategory({ channels: [name], resend: { max: 0 } });

  /** Sends a message, and leaves its submit unanswered. */
  async function submit(to: string) {
    const { id, text } = await scenario.send({ category, to, text: `Notice ${++serial}` });
    return { id, answer: await until('the submit', () => submits.get(text)) };
  }

  return {
    submit,
    async accept(to: string, message_id: string | null, command_status = 0) {
      const { id, answer } = await submit(to);
      answer({ message_id: message_id ?? '', command_status });
      await scenario.untilMessage(id, { attempts: [{ parts: [{ state: message_id ? 'accepted' : 'unknown' }] }] });
      return id;
    },
    /** Resolves with the acknowledgement, which follows the commit. */
    async report(from: string, text: string | null, fields: object = {}, command = 'deliver_sm') {
      const sequence_number = ++serial;
      const addresses = { source_addr: from.slice(1), destination_addr: '10690001' };
      const body = { esm_class: 4, data_coding: 0, short_message: Buffer.from(text ?? '') };
      link.write(pdu(command, { sequence_number, ...addresses, ...body, ...fields }));
      await until('the acknowledgement', () => acknowledged.has(sequence_number));
    },
  };
}

beforeAll(async () => {
  scenario = await startScenario();
  const settings = {
    auto: {},
    same: { idSpelling: 'same', account: 'shared' },
    twin: { idSpelling: 'same', account: 'shared' },
    hex_to_dec: { idSpelling: 'hex_to_dec' },
    dec_to_hex: { idSpelling: 'dec_to_hex' },
  };
  await Promise.all(
    Object.entries(settings).map(async ([name, own]) => (channels[name] = await handWorkedChannel(own))),
  );
});
afterAll(async () => {
  await scenario?.stop();
  for (const server of servers) server.close();
});

const receiptOf = async (id: string) => (await scenario.read(id)).attempts[0].parts[0].receipt;
const unmatched = (to: string) => scenario.sql('SELECT 1 FROM unmatched_receipts WHERE handset = $1', [to.slice(1)]);

async function play(example: any, spelling: string) {
  const { context = {}, expect: expected } = example;
  const to = scenario.number();
  const id = await channels[spelling].accept(to, example.submit_resp_id, context.submit_command_status);
  for (const other of context.other_known_ids ?? []) await channels[spelling].accept(to, other);
  const reporter = context.other_carrier ? 'auto' : context.other_bind_same_account ? 'twin' : spelling;
  for (let sent = 0; sent < (context.repeat ?? 1); sent++) {
    const fields = { esm_class: example.esm_class, ...example.tlvs };
    await channels[reporter].report(to, example.receipt_text, fields, context.command);
  }

  // A part that got a vague error has no id to match, and adopts the one receipt that names its recipient.
  if (example.submit_resp_id === null) return scenario.untilStatus(id, 'failed');
  const receipt = await receiptOf(id);
  if (!expected.matches) return expect(receipt).toBeUndefined();
  expect([receipt?.state, receipt?.error ?? null]).toEqual([expected.state, expected.error_code]);
  expect((await scenario.read(id)).status).toBe(/delivered|failed/.test(expected.state) ? expected.state : 'sent');
}

const cases = fixture.cases as any[];
test.concurrent.each(cases)('$name', (example) => play(example, example.id_mode));
test.concurrent.each(cases.filter((example) => example.expect.matches && example.id_mode !== 'same'))(
  '$name, with no setting',
  (example) => play(example, 'auto'),
);

test.concurrent('a receipt that comes before its response is kept once, and then matched', async () => {
  const to = scenario.number();
  const { id, answer } = await channels.auto.submit(to);
  await channels.auto.report(to, 'id:early1 stat:DELIVRD');
  await channels.auto.report(to, 'id:early1 stat:DELIVRD');
  expect([await unmatched(to), await receiptOf(id)]).toEqual([[{ '?column?': 1 }], undefined]);
  answer({ message_id: 'early1' });
  await scenario.untilStatus(id, 'delivered');
  expect(await unmatched(to)).toEqual([]);
});

test.concurrent('a receipt that names another handset does not count; one that names none does', async () => {
  const id = await channels.auto.accept(scenario.number(), 'named1');
  await channels.auto.report(scenario.number(), 'id:named1 stat:DELIVRD');
  expect(await receiptOf(id)).toBeUndefined();
  await channels.auto.report('', 'id:named1 stat:DELIVRD');
  expect(await receiptOf(id)).toMatchObject({ state: 'delivered' });
});

test.concurrent('with no handset named, only a setting matches across bases', async () => {
  for (const spelling of ['auto', 'hex_to_dec']) {
    const id = await channels[spelling].accept(scenario.number(), 'abcdef');
    await channels[spelling].report('', `id:${0xabcdef} stat:DELIVRD`);
    expect((await scenario.read(id)).status).toBe(spelling === 'auto' ? 'sent' : 'delivered');
  }
});

test.concurrent('a delivery replaces a failure, and a failure does not replace a delivery', async () => {
  const to = scenario.number();
  const id = await channels.auto.accept(to, 'turns1');
  const statuses = [];
  for (const stat of ['UNDELIV', 'DELIVRD', 'UNDELIV']) {
    await channels.auto.report(to, `id:turns1 stat:${stat}`);
    statuses.push((await scenario.read(id)).status);
  }
  expect(statuses).toEqual(['failed', 'delivered', 'delivered']);
});

test.concurrent("yesterday's unmatched receipt does not deliver a message that gets its id today", async () => {
  const to = scenario.number();
  await channels.auto.report(to, 'id:reused1 stat:DELIVRD');
  await scenario.sql(
    `UPDATE unmatched_receipts SET heard = jsonb_set(heard::jsonb, '{receipt,at}', $1)::json WHERE key = 'reused1'`,
    [Date.now() - 86_400_000],
  );
  const id = await channels.auto.accept(to, 'reused1');
  await scenario.sql(`UPDATE unmatched_receipts SET retry_at = '2000-01-01' WHERE key = 'reused1'`);
  const due = () => scenario.sql(`SELECT 1 FROM unmatched_receipts WHERE retry_at = '2000-01-01'`);
  await until('it to be tried again', async () => (await due()).length === 0);
  expect(await receiptOf(id)).toBeUndefined();
});
