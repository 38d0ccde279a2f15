import { until } from '../support/until';
import { addUser } from '../support/users';
import type { Stage } from './browser';
import { agree, ownTraffic } from './traffic';

const TEXT = '<img src=x onerror=alert(1)> hello';

export function customerSuite(stage: Stage) {
  const own = ownTraffic(stage, 'inbox');

  test('a customer is followed from a conversation to an opt-out, and onto the block list and off it', async () => {
    const { platform } = stage;
    const { scenario, carrier, operator } = own;
    const [number, other] = ['+8619200000001', '+8619200000002'];
    await scenario.send({ to: number, category: 'inbox', text: 'An earlier notice' });
    for (const [from, text] of [
      [number, 'TD'],
      [other, 'hi'],
      [number, TEXT],
    ]) {
      carrier.sendInbound({ from, to: '95598', text });
      await until(`the reply to ${text}`, async () => {
        const [last] = (await platform.call('GET', '/v1/inbound')).items;
        return last?.text === text && last.reply?.status === 'delivered';
      });
    }

    // A viewer has no whole number to ask by, and still gets the conversation.
    const viewer = await addUser(platform, 'viewer');
    const { items } = await viewer.call('GET', '/v1/inbound?latest=true');
    expect(items.map(({ text }: any) => text)).toEqual([TEXT, 'hi']);
    const route = `/v1/inbound/${items[0].id}/conversation?limit=3`;
    const first = await viewer.call('GET', route);
    const second = await viewer.call('GET', `${route}&cursor=${first.nextCursor}`);
    expect([...first.items, ...second.items].map(({ direction }) => direction)).toEqual([
      'out',
      'in',
      'out',
      'in',
      'out',
    ]);
    expect([second.number, second.nextCursor]).toEqual(['+86192****0001', undefined]);

    const isBlocked = async () => (await platform.call('GET', '/v1/numbers/19200000001')).blocked;
    await stage.visit(
      '/inbox',
      async (page) => {
        const button = (name: string) => page.getByRole('button', { name, exact: true }).last();
        await page.getByRole('link', { name: '192 0000 0001' }).click();
        await page.getByRole('log').getByText(TEXT).waitFor();
        await page.getByRole('log').getByText('An earlier notice').waitFor();

        await page.getByRole('link', { name: 'Opt-outs' }).click();
        await page.getByRole('row', { name: '192 0000 0001' }).getByRole('button', { name: 'Opt back in' }).click();
        await page.getByLabel('Evidence').fill('Call 17');
        await page.getByLabel('Evidence').press('Enter');
        await page.getByText('No one has opted out').waitFor();

        await page.getByRole('link', { name: 'Numbers' }).click();
        await page.getByRole('link', { name: 'Block list' }).click();
        await button('Import a list').click();
        await page
          .locator('input[type=file]')
          .setInputFiles({ name: 'list.csv', mimeType: 'text/csv', buffer: Buffer.from('phone\n19200000001\n123\n') });
        await platform.call('POST', '/v1/messages', {
          to: number,
          category: 'inbox',
          text: 'For tomorrow',
          sendAt: new Date(Date.now() + 86_400_000).toISOString(),
        });
        await button('Import').click();
        await page.getByRole('dialog', { name: 'Block 1 number?' }).waitFor();
        expect(await isBlocked()).toBe(false);
        await agree(page, 'This affects 1 message.', 'Block');
        await page.getByText('1 row was rejected.').waitFor();
        await button('Close').click();
        expect(await isBlocked()).toBe(true);
        await page.getByRole('row', { name: '192 0000 0001' }).getByRole('button', { name: 'Unblock' }).click();
        await agree(page, 'Unblock 192 0000 0001?', 'Unblock');
        await page.getByText('No number is blocked').waitFor();
      },
      operator,
    );
    expect(await isBlocked()).toBe(false);
  });
}
