import { until } from '../support/until';
import type { Stage } from './browser';
import { agree, choose, ownTraffic } from './traffic';

const ROWS = 300;

export function campaignsSuite(stage: Stage) {
  const category = 'bulk';
  const own = ownTraffic(stage, category);

  test('a campaign is written, checked, tested, started, paused and canceled, in Chinese', () =>
    stage.visit(
      '/campaigns',
      async (page) => {
        const { carrier } = own;
        const button = (name: string) => page.getByRole('button', { name, exact: true });
        await button('新建群发').click();
        await page.getByLabel('名称').fill('一月账单');
        await choose(page, '类别', category);
        await page.getByLabel('内容').fill('电费${金额}元');
        await button('创建草稿').click();

        const good = Array.from({ length: ROWS }, (_, row) => `${13978000000 + row},${row + 1}`);
        const lines = ['手机号,金额', '0531-88886666,5', '1397800,5', '13979000000,', ...good, good[0]];
        await page
          .locator('input[type=file]')
          .setInputFiles({ name: '名单.csv', mimeType: 'text/csv', buffer: Buffer.from(lines.join('\n')) });
        await page.getByRole('cell', { name: '固定电话' }).waitFor();
        expect(await page.locator('tbody td').allTextContents()).toEqual([
          ...['2', expect.stringContaining('是固定电话')],
          ...['3', expect.stringContaining('有 7 位')],
          ...['4', expect.stringContaining('列为空')],
          ...[String(lines.length), '与第 5 行重复'],
        ]);

        await page.getByLabel('您自己的手机号').fill('139 7900 0001');
        // Twice within one frame, before the button can show that it is busy.
        await button('发送测试').evaluate((element: any) => [element.click(), element.click()]);
        await page.getByRole('link', { name: '139 7900 0001 已送达' }).waitFor();
        expect(carrier.log).toHaveLength(1);
        expect(carrier.handset('13979000001')).toEqual(['电费1元']);

        await page.getByLabel('每秒条数').fill('1');
        // A colleague replaces the list behind the question, so what was agreed to is not what would go.
        const route = `/v1${new URL(page.url()).pathname}`;
        await button('确认并启动').click();
        await page.getByText(`将影响 ${ROWS} 条短信`).waitFor();
        await stage.platform.call('PUT', `${route}/recipients`, lines.join('\n'));
        await agree(page, `将影响 ${ROWS} 条短信`, '启动群发');
        await page.getByText('该群发刚被修改或启动').waitFor();
        await button('确认并启动').click();
        await agree(page, `将影响 ${ROWS} 条短信`, '启动群发');
        await page.getByText(/预计还需 \d+ 分钟/).waitFor();
        await until('the first row', () => carrier.handset('13978000000').length);

        await button('暂停').click();
        await button('继续').waitFor();
        await button('取消群发').click();
        await agree(page, '将影响', '取消群发');
        await page.locator('.page-head').getByText('已取消').waitFor();

        const { delivered, canceled } = await until('every row to have ended', async () => {
          const { byStatus } = await stage.platform.call('GET', route);
          return (
            byStatus.delivered === carrier.log.length - 1 && byStatus.delivered + byStatus.canceled === ROWS && byStatus
          );
        });
        expect(canceled).toBeGreaterThan(0);
        await page.getByRole('link', { name: `已送达 ${delivered}`, exact: true }).waitFor();
        await page.getByRole('link', { name: `已取消 ${canceled}`, exact: true }).waitFor();
      },
      { ...own.operator, locale: 'zh-CN' },
    ));
}
