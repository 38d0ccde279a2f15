import type { Stage } from './browser';

export function shellSuite(stage: Stage) {
  test('serves the page at any depth, its files compressed and for keeps, and a 404 to programs', async () => {
    const get = (route: string, accept = '*/*') => stage.platform.request('GET', route, undefined, { accept });
    const page = await get('/messages/anything', 'text/html');
    expect(page.headers.get('cache-control')).toBe('no-cache');
    const script = await get(/src="(.+?\.js)"/.exec(page.body)![1]);
    expect(script.headers.get('content-encoding')).toBe('gzip');
    expect(script.headers.get('cache-control')).toContain('immutable');
    for (const reply of [get('/mesages'), get('/v1/mesages', 'text/html'), get('/assets/gone.js', 'text/html')]) {
      expect((await reply).status).toBe(404);
    }
  });

  test('every page opens by keyboard at phone width, in the language that was chosen', () =>
    stage.visit(
      '/',
      async (page) => {
        await page.getByRole('button', { name: '中文' }).press('Enter');
        for (const name of ['短信', '群发', '收件箱', '流水线', '统计', '号码', '设置', '总览']) {
          await page.getByRole('button', { name: '菜单' }).press('Enter');
          await page.getByRole('navigation', { name: '菜单' }).getByRole('link', { name }).press('Enter');
          await page.locator('.side a.active', { hasText: name }).waitFor({ state: 'attached' });
          await page.locator('main:has(h1):not(:has([aria-busy=true]))').waitFor();
          expect([name, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([name, 390]);
        }
      },
      { viewport: { width: 390, height: 800 } },
    ));
}
