import type { Page } from 'playwright-core';
import { Scenario, type TestChannel } from '../support/scenario';
import { addUser } from '../support/users';
import type { Stage, VisitOptions } from './browser';

/** A channel for one suite, with a category that only it sends, and an operator to visit as. */
export function ownTraffic(stage: Stage, name: string) {
  const own = {} as { scenario: Scenario; carrier: TestChannel; operator: VisitOptions };
  beforeAll(async () => {
    own.scenario = new Scenario(stage.platform);
    own.carrier = await own.scenario.addChannel({ name });
    await own.scenario.addCategory({ name, channels: [name] });
    const { hostname: domain } = new URL(stage.platform.url);
    const cookies = [...(await addUser(stage.platform, 'operator', `${name}-operator`)).cookies].map(
      ([name, value]) => ({
        name,
        value,
        domain,
        path: '/',
        expires: -1,
        httpOnly: true,
        secure: false,
        sameSite: 'Lax' as const,
      }),
    );
    own.operator = { key: false, storageState: { cookies, origins: [] } };
  });
  afterAll(async () => {
    await stage.platform.call('DELETE', `/v1/categories/${name}`);
    await stage.platform.call('DELETE', `/v1/channels/${name}`);
    await own.carrier.stop();
  });
  return own;
}

/** Picks from a list that can be searched, by keyboard. */
export async function choose(page: Page, label: string, option: string) {
  const field = page.getByRole('dialog').getByLabel(label);
  await field.fill(option);
  await page.locator('.ant-select-item-option-active', { hasText: option }).waitFor();
  await field.press('Enter');
}

/** Agrees to the question on the screen, once it says `text`. */
export async function agree(page: Page, text: string, button: string) {
  const dialog = page.getByRole('dialog').filter({ hasText: text });
  await dialog.getByRole('button', { name: button, exact: true }).click();
  await dialog.waitFor({ state: 'hidden' });
}
