import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { postrider } from '../cli/helpers';
import { tempDir } from '../support/platform';
import { startScenario, type Scenario, type TestChannel } from '../support/scenario';
import { addColleagueKey } from '../support/users';

const SAMPLE = path.join(__dirname, '../../examples/bills.csv');
const dir = tempDir();
let scenario: Scenario;
let carrier: TestChannel;
let category: string;

beforeAll(async () => {
  scenario = await startScenario();
  carrier = await scenario.addChannel();
  category = await scenario.addCategory();
});
afterAll(async () => {
  rmSync(dir, { recursive: true });
  await scenario?.stop();
});

const campaign = (...args: string[]) =>
  postrider(['campaign', ...args], { POSTRIDER_URL: scenario.platform.url, POSTRIDER_KEY: scenario.platform.key });
const send = (...args: string[]) => campaign('send', SAMPLE, '-c', category, '--text', '${姓名}：${金额}元', ...args);

test('a dry run, a refused list and a missing --yes send nothing and leave no draft', async () => {
  const rejects = path.join(dir, 'rejects.csv');
  const [dry, unasked, refused, blankless] = await Promise.all([
    send('--dry-run', '--rejects', rejects),
    send(),
    send('--yes', '--text', '${nothing}'),
    send('--dry-run', '--text', 'Dear , pay  yuan'),
  ]);
  expect(dry).toMatchObject({ code: 0, stdout: expect.stringContaining('20 accepted, 1 repeated, 2 rejected') });
  expect(dry.stdout).toContain('张伟：47.30元');
  expect(readFileSync(rejects, 'utf8').trim().split('\n')).toHaveLength(4);
  expect([dry, blankless].map(({ stderr }) => stderr.includes('single quotes'))).toEqual([false, true]);
  expect(unasked).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('"nothing"') });
  expect((await campaign('status')).stdout).toBe('No campaigns yet.\n');
  expect(carrier.counters.submits).toBe(0);
});

test('send follows the campaign to its end, and report writes its rows', async () => {
  const { code, stdout } = await send('--yes', '--wait', '--json', '--test', '13700000001');
  const ended = JSON.parse(stdout);
  expect([code, ended.status, ended.byStatus.delivered]).toEqual([0, 'completed', 20]);
  for (const to of ['13700000001', '13900000111']) expect(carrier.handset(to)).toEqual(['张伟：47.30元']);
  expect((await campaign('report', ended.id)).stdout.match(/,delivered,/g)).toHaveLength(20);
});

test('a campaign waits for a second person, and can be paused, resumed and canceled', async () => {
  const guarded = await scenario.addCategory({ approvalAbove: 10 });
  const key = await addColleagueKey(scenario.platform, 'second');
  const { code, stdout } = await send('--yes', '--json', '-c', guarded, '--rate', '0.01');
  const { id, waitingFor } = JSON.parse(stdout);
  expect([code, waitingFor]).toEqual([5, 'approval']);
  expect((await campaign('approve', id, '--yes', '--key', key)).code).toBe(0);
  expect((await campaign('start', id, '--detach')).stdout).toContain(`${id} running`);
  for (const [action, status] of Object.entries({ pause: 'paused', resume: 'running', cancel: 'canceled' })) {
    expect((await campaign(action, id)).stdout).toContain(`${id} ${status}`);
  }
});
