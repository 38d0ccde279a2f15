import { readFile } from 'node:fs/promises';
import { until } from '../support/until';
import type { Stage } from './browser';
import { agree, choose, ownTraffic } from './traffic';

const MARKUP = '<img src=x onerror="document.title=1"><b>Pay</b> {now}';

export function messagesSuite(stage: Stage) {
  const category = 'traced';
  const own = ownTraffic(stage, category);
  const visit: Stage['visit'] = (address, steps) => stage.visit(address, steps, own.operator);

  test("an operator finds a customer's message, and reads its story in the platform's time", async () => {
    const { scenario } = own;
    await stage.platform.call('PUT', '/v1/receipt-codes/traced', {
      codes: { UNDELIV: 'handset_off' },
      channels: [category],
    });
    const { id } = await scenario.send({ category, to: '13977000001', text: MARKUP, script: [{ delivery: 'failed' }] });
    await scenario.send({ category, to: '13977000002', text: 'For a neighbour' });
    const { createdAt } = await scenario.untilStatus(id, 'delivered');

    await visit('/messages', async (page) => {
      await page.getByRole('cell', { name: 'For a neighbour' }).waitFor();
      await page.getByLabel('What to find').fill('139 7700 0001');
      await page.keyboard.press('Enter');
      await page.getByRole('cell', { name: 'For a neighbour' }).waitFor({ state: 'hidden' });
      expect(new URL(page.url()).searchParams.get('to')).toBe('139 7700 0001');

      const [download] = await Promise.all([
        page.waitForEvent('download'),
        page.getByRole('link', { name: 'Export CSV' }).click(),
      ]);
      const lines = (await readFile(await download.path(), 'utf8')).trim().split('\n');
      expect(lines.slice(1)).toEqual([expect.stringContaining(id)]);

      await page.getByRole('link', { name: '139 7700 0001' }).press('Enter');
      const timeline = page.getByRole('list', { name: 'Timeline' });
      await timeline.waitFor();
      expect(await timeline.locator('b').allTextContents()).toEqual([
        'Accepted from admin',
        'Attempt 1 on traced',
        'Receipt: Handset off or out of reach',
        'Attempt 2 on traced',
        'Receipt: the handset got it',
        expect.stringMatching(/^Delivered .* after it was accepted$/),
      ]);
      expect(await timeline.locator('time').first().textContent()).toBe(createdAt.slice(0, 19).replace('T', ' '));

      expect(await page.locator('.bubble').textContent()).toBe(MARKUP);
      expect(await page.locator('img[src=x], .bubble *, td b').count()).toBe(0);
    });
  });

  test('the emergency stop holds a message, which is then canceled and never sent', async () => {
    const { scenario, carrier } = own;
    await visit('/', async (page) => {
      await page.getByRole('button', { name: 'Emergency stop' }).click();
      await choose(page, 'Category', category);
      await agree(page, 'No messages are affected now.', 'Stop sending');
      await page.getByText('Sending is stopped for traced').waitFor();
      const kept = await scenario.send({ category, to: '13977000003' });

      await page.getByRole('navigation').getByRole('link', { name: 'Messages' }).click();
      await page.getByRole('button', { name: 'Send a message' }).click();
      await page.getByRole('dialog').getByLabel('Number').fill('1397700');
      await choose(page, 'Category', category);
      await page.getByLabel('Text').fill('A wrong notice');
      await page.getByRole('button', { name: 'Send', exact: true }).click();
      await page.locator('#dialog_to[aria-invalid=true]').fill('13977000004');
      await page.getByRole('button', { name: 'Send', exact: true }).click();
      await page.getByRole('list', { name: 'Timeline' }).getByText('Stopped by a hold').waitFor();
      await page.getByRole('button', { name: 'Cancel message' }).click();
      await agree(page, 'This affects 1 message.', 'Cancel message');
      await page.getByRole('list', { name: 'Timeline' }).getByText('Canceled on request').waitFor();
      await page.getByRole('button', { name: 'Close' }).click();

      await page.getByRole('navigation').getByRole('link', { name: 'Overview' }).click();
      await page.getByRole('button', { name: 'Lift the hold' }).click();
      await agree(page, 'This affects 1 message.', 'Lift the hold');
      await scenario.untilStatus(kept.id, 'delivered');
      expect(carrier.submitsTo('13977000004')).toEqual([]);
    });
  });

  test('statistics count them, and a bad filter is explained', async () => {
    await visit(`/statistics?category=${category}&by=channel`, async (page) => {
      const row = page.getByRole('row').filter({ has: page.getByRole('link', { name: category }) });
      await row.waitFor();
      const [, messages, , delivered, failed, rate, resends] = await row.getByRole('cell').allTextContents();
      expect({ messages, delivered, failed, rate, resends }).toEqual({
        messages: '3',
        delivered: '3',
        failed: '0',
        rate: '100.0%',
        resends: '1',
      });
      // Today and yesterday, of seven days, since midnight may have come in between.
      const chart = page.getByRole('img', { name: 'Breakdown' });
      const { width } = (await chart.boundingBox())!;
      const days = await chart.locator('text[text-anchor=middle]').allTextContents();
      let charted = 0;
      for (const day of [5.5, 6.5]) {
        await chart.hover({ position: { x: (width * day) / 7, y: 100 } });
        await chart.locator('.chart-tip', { hasText: days[Math.floor(day)] }).waitFor();
        charted += Number(await chart.locator('.chart-tip div', { hasText: category }).locator('b').textContent());
      }
      expect(charted).toBe(3);
      await page.goto('/messages?to=12');
      await page.getByRole('alert').getByText('must be a whole mobile number').waitFor();
    });
  });

  test('what is done is what the question was about, whatever the page behind it has become', async () => {
    const { scenario } = own;
    const sendAt = new Date(Date.now() + 86_400_000).toISOString();
    const [meant, other] = await Promise.all(
      ['13977000005', '13977000006'].map((to) => scenario.send({ category, to, sendAt })),
    );
    await visit('/messages?to=13977000006', async (page) => {
      await page.getByLabel('What to find').fill('13977000005');
      await page.keyboard.press('Enter');
      await page.getByRole('link', { name: '139 7700 0005' }).waitFor();
      await page.getByRole('button', { name: 'Cancel all' }).click();
      await page.getByText('This affects 1 message.').waitFor();
      await page.goBack();
      await page.getByText('139 7700 0006').waitFor();
      await agree(page, 'This affects 1 message.', 'Cancel all');
      await scenario.untilStatus(meant!.id, 'canceled');
    });
    expect(await stage.platform.call('GET', `/v1/messages/${other!.id}`)).toMatchObject({ status: 'scheduled' });
  });

  test('the live series adds up to what has been sent', async () => {
    const { byStatus } = await stage.platform.call('GET', '/v1/stats');
    await until('the deliveries to show', async () => {
      const { items } = await stage.platform.call('GET', '/v1/stats/live');
      return items.reduce((sum: number, span: any) => sum + span.delivered, 0) === byStatus.delivered;
    });
  });
}
