// In a burst, a carrier's id is committed at once but reaches the message's row late.
import { startScenario, type Scenario } from '../support/scenario';
import { until } from '../support/until';

const COUNT = 1500;
let scenario: Scenario;
beforeAll(async () => void (scenario = await startScenario()));
afterAll(() => scenario?.stop());

async function burstWithoutReceipts() {
  const carrier = await scenario.addChannel({ ratePerSecond: 100_000, window: 512 });
  const category = await scenario.addCategory({ channels: [carrier.name], receiptTimeout: '10m' });
  carrier.holdReceipts();
  await scenario.sendMany(COUNT, { category });
  const accepted = () => scenario.sql('SELECT 1 FROM accepted_parts WHERE channel = $1', [carrier.name]);
  await until('every id to be committed', async () => (await accepted()).length === COUNT);
  const lacking = () => scenario.sql('SELECT id FROM messages WHERE category = $1 AND unanswered', [category]);
  return { carrier, category, lacking };
}

test('every row gets its carrier id, even if no receipt comes', async () => {
  const { lacking } = await burstWithoutReceipts();
  await until('the ids to be copied', async () => (await lacking()).length === 0);
});

test("after a crash, a part whose id is committed takes its own receipt and no stranger's", async () => {
  const { carrier, category, lacking } = await burstWithoutReceipts();
  await scenario.platform.kill('gateway');
  // On a slow machine the copies may all have been made, so one row is put back as the crash would leave it.
  const [{ id, recipient }] = await scenario.sql(
    `UPDATE messages SET unanswered = true,
      progress = jsonb_set(progress::jsonb #- '{attempts,0,parts,0,id}', '{attempts,0,parts,0,state}', '"claimed"')
    FROM message_contents AS content
    WHERE messages.id = content.id AND messages.id = (SELECT id FROM messages WHERE category = $1 LIMIT 1)
    RETURNING messages.id, recipient`,
    [category],
  );

  const [{ account }] = await scenario.sql('SELECT account FROM channel_states WHERE name = $1', [carrier.name]);
  const handset = recipient.slice(1);
  const receipt = { state: 'delivered', at: Date.now(), raw: 'id:stranger stat:DELIVRD' };
  await scenario.sql(
    `INSERT INTO unmatched_receipts (account, key, handset, weight, heard, first_at, retry_at)
    VALUES ($1, 'stranger', $2, 3, $3, now(), now())`,
    [
      account,
      handset,
      JSON.stringify({ account, id: 'stranger', keys: ['stranger'], guessedKeys: [], handset, receipt }),
    ],
  );
  await scenario.untilMessage(id, { status: 'sent', attempts: [{ parts: [{ state: 'accepted' }] }] });

  carrier.releaseReceipts();
  await scenario.untilCounts({ delivered: COUNT }, category);
  expect(await lacking()).toEqual([]);
  expect((await scenario.read(id)).attempts[0].parts[0].carrierId).not.toBe('stranger');
  expect(carrier.counters.submits).toBe(COUNT);
});
