import { startPlatform, type Platform } from '../support/platform';
import { query } from '../support/servers';
import { until } from '../support/until';

let platform: Platform;
beforeAll(async () => void (platform = await startPlatform()));
afterAll(() => platform.stop());

const schedule = () => platform.temporal().schedule.getHandle('number-review');

async function trigger() {
  const before = (await schedule().describe()).info.recentActions.length;
  await schedule().trigger('ALLOW_ALL');
  const { action } = await until('a review', async () => (await schedule().describe()).info.recentActions[before]);
  return platform.temporal().workflow.getHandle(action.workflow.workflowId, action.workflow.firstExecutionRunId);
}

test('the review is due at 03:00 on the first of each month, in the platform zone', async () => {
  const { info } = await until('the schedule', () => schedule().describe());
  const local = info.nextActionTimes.map((at) => new Date(at.getTime() + 8 * 3_600_000).toISOString().slice(8, 16));
  expect(new Set(local)).toEqual(new Set(['01T03:00']));
});

test('its workflow bars every dead number once, over several pages, and its history holds none', async () => {
  await query(
    platform.databaseUrl,
    `WITH dead AS (
      INSERT INTO numbers (number, failed_at) SELECT '+' || (8613955500000 + n), now() FROM generate_series(1, 1100) AS n
      RETURNING number
    )
    INSERT INTO number_failures SELECT number, month, 'vacant', 1, month + interval '1 day' FROM dead, LATERAL (
      SELECT date_trunc('month', now() - ago * interval '1 month') AS month FROM generate_series(1, 3) AS ago
    ) AS months`,
  );
  const first = await trigger();
  expect(await first.result()).toEqual({ reviewed: 1100, barred: 1100 });
  const history = JSON.stringify(await first.fetchHistory());
  const payloads = [...history.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => atob(data!)).join();
  expect(payloads).toContain('"barred":1100');
  expect(history + payloads).not.toContain('139555');
  expect(await (await trigger()).result()).toEqual({ reviewed: 0, barred: 0 });
});

test('a worker in another zone moves the schedule, and leaves it paused', async () => {
  await schedule().pause();
  await platform.startRole('worker', { POSTRIDER_TIME_ZONE: 'Asia/Urumqi' });
  await until('the new zone', async () => (await schedule().describe()).spec.timezone === 'Asia/Urumqi');
  const { state, spec } = await schedule().describe();
  expect(state.paused).toBe(true);
  expect(spec.calendars).toMatchObject([{ dayOfMonth: [{ start: 1 }], hour: [{ start: 3 }] }]);
});
