import type { Page } from 'playwright-core';
import { startSimulator } from '../../core/carriers/simulator/simulator';
import type { Stage } from './browser';

async function fill(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) {
    await page.getByRole('dialog').getByLabel(label, { exact: true }).fill(value);
  }
}

async function save(page: Page) {
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

export function settingsSuite(stage: Stage) {
  test('a channel is added, with a refusal shown at its field, and then tested and deleted', async () => {
    const carrier = await startSimulator({ protocol: 'cmpp3' });
    const steps = async (page: Page) => {
      await page.getByRole('button', { name: 'Add a channel' }).click();
      await page.getByLabel('Protocol').click();
      await page.getByTitle('CMPP 3.0').click();
      await fill(page, { Name: 'added', Host: '127.0.0.1', Port: String(carrier.port), Account: 'far too long' });
      // As a standby it takes no other suite's messages.
      await page.getByLabel('Standby').click();
      await fill(page, { Password: 'secret', Sender: '10690001' });
      await page.getByRole('button', { name: 'Save' }).click();
      await page.locator('#setting_account_help', { hasText: 'must have at most 6 characters' }).waitFor();
      await fill(page, { Account: '901234' });
      await save(page);

      const row = page.getByRole('row', { name: /^added CMPP 3.0 · standby Up/ });
      await row.getByRole('button', { name: 'Test' }).click();
      await page.getByRole('dialog', { name: 'added: The connection works' }).getByRole('button').click();
      await row.getByRole('button', { name: 'Delete' }).click();
      const question = page.getByRole('dialog', { name: 'Delete added?' });
      await question.getByText(/This affects \d+ message|No messages are affected/).waitFor();
      await question.getByRole('button', { name: 'Delete' }).click();
      await row.waitFor({ state: 'detached' });
    };
    await stage.visit('/settings/channels', steps).finally(() => carrier.stop());
  });

  test('a new client gets a key that works, and an alert rule is changed', () =>
    stage.visit('/settings/clients?add=1', async (page) => {
      await fill(page, { Name: 'outage-desk', 'Messages a day': '100' });
      await save(page);
      await page
        .getByRole('row', { name: /outage-desk/ })
        .getByRole('button', { name: 'Keys' })
        .click();
      await page.getByRole('button', { name: 'Make a key' }).click();
      const authorization = `Bearer ${await page.getByText(/^prk_[\w-]{32}/).innerText()}`.trim();
      expect(await stage.platform.call('GET', '/v1/me', undefined, { authorization })).toMatchObject({
        name: 'outage-desk',
        dailyQuota: 100,
      });

      await page.goto('/settings/alerts?edit=default');
      await fill(page, { 'Down for': '5' });
      await save(page);
      await page.getByRole('row', { name: 'A channel is down For 5 min' }).waitFor();
    }));

  test("a forbidden period is entered by the platform's clock, and a retention is set", () =>
    stage.visit('/settings/periods?add=1', async (page) => {
      await fill(page, { Name: 'long-ago', Until: '2020-01-31 09:30' });
      await page.getByLabel('Note').click();
      await save(page);
      const { until } = await stage.platform.call('GET', '/v1/forbidden-periods/long-ago');
      expect(Date.parse(until)).toBe(Date.parse('2020-01-31T09:30+08:00'));

      await page.getByRole('link', { name: 'Retention' }).click();
      await page.getByRole('button', { name: 'Edit' }).click();
      await fill(page, { 'Months kept, besides this one': '6' });
      await save(page);
      await page.getByText('The database keeps this month and the 6 before it.').waitFor();
    }));

  test('saving keeps what the form does not show, and what someone else has changed meanwhile', async () => {
    const { platform } = stage;
    const [path, table] = ['/v1/categories/kept', '/v1/receipt-codes/gsm-map'];
    const category = { priority: 'low', cap: { max: 3, per: '1d' }, resend: { every: '90m' } };
    await platform.call('PUT', path, category);
    const codes = await platform.call('GET', table);
    await stage.visit('/settings/categories?edit=kept', async (page) => {
      await fill(page, { 'Most resends': '1', 'Most to one number': '', 'Counted over': '' });
      const { cap: _, ...meanwhile } = await platform.call('PUT', path, { ...category, lifetime: '5h' });
      await save(page);
      expect(await platform.call('GET', path)).toEqual({ ...meanwhile, resend: { ...meanwhile.resend, max: 1 } });

      // Its empty list of channels means none, where no list would mean all.
      await page.getByRole('link', { name: 'Receipt codes' }).click();
      await page
        .getByRole('row', { name: /gsm-map/ })
        .getByRole('button', { name: 'Edit' })
        .click();
      await page.getByRole('combobox', { name: /^Platform/ }).pressSequentially('99,');
      await save(page);
      expect(await platform.call('GET', table)).toEqual({ ...codes, codes: { ...codes.codes, 99: 'platform' } });
    });
  });
}
