import type { Page } from 'playwright-core';
import { addUser, PASSWORD } from '../support/users';
import type { Stage } from './browser';

async function signIn(page: Page, name: string, password = PASSWORD) {
  await page.getByLabel('User name').fill(name);
  await page.getByLabel('Password', { exact: true }).fill(password);
  await page.keyboard.press('Enter');
}

async function choosePassword(page: Page, password: string) {
  await page.getByLabel('New password', { exact: true }).fill(password);
  await page.getByLabel('New password again').fill(password);
  await page.keyboard.press('Enter');
}

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

export function signInSuite(stage: Stage) {
  test("the banner's link makes the first administrator, who can change the password and sign in again", () => {
    const link = /\/#link=\S+/.exec(stage.platform.up.log())![0];
    const steps = async (page: Page) => {
      await page.getByLabel('User name').fill('周敏');
      await choosePassword(page, PASSWORD);
      await button(page, 'Change password').click();
      expect(page.url()).not.toContain('link');
      expect(await page.evaluate('document.cookie')).toBe('');
      await page.getByLabel('Present password').fill(PASSWORD);
      await choosePassword(page, 'another long password');
      await page.getByText('Your password has been changed').waitFor();
      await button(page, 'Sign out').click();
      await button(page, 'Sign in').waitFor();

      await page.goto('/settings/users');
      await signIn(page, '周敏');
      await page.getByText('The name or the password is wrong.').waitFor();
      await signIn(page, '周敏', 'another long password');
      await page.getByRole('row', { name: /周敏 Administrator Active/ }).waitFor();
      await page.goto(link);
      await page.getByText('This link no longer works').waitFor();
    };
    return stage.visit(link, steps, { key: false });
  });

  test('a viewer sees masked numbers and no buttons, and a new role takes a new sign-in', async () => {
    const { platform } = stage;
    const { name } = await addUser(platform, 'viewer');
    await platform.call('PUT', '/v1/templates/call-back', { text: 'Call 13912345678' });
    const steps = async (page: Page) => {
      const row = page.getByRole('row', { name: /call-back/ });
      await signIn(page, name);
      await row.getByText('Call 139****5678').waitFor();
      expect(await row.getByRole('button', { name: /Edit|Approve|Retire/ }).count()).toBe(0);
      expect(await page.getByRole('link', { name: 'Users' }).count()).toBe(0);

      await platform.call('PUT', `/v1/users/${name}`, { role: 'operator' });
      await page.getByRole('link', { name: 'Categories' }).click();
      await signIn(page, name);
      await page.getByRole('link', { name: 'Templates' }).click();
      await row.getByText('Call 13912345678').waitFor();
      expect(await row.getByRole('button', { name: /Edit|Approve|Retire/ }).allInnerTexts()).toEqual(['Edit']);
    };
    await stage.visit('/settings/templates', steps, { key: false });
  });

  test('a page that refreshes itself says when nobody is there', () =>
    stage.visit('/settings/channels', async (page) => {
      const untilAsked = (unattended: boolean) =>
        page.waitForRequest(
          (request) => request.url().includes('/v1/') && 'x-postrider-unattended' in request.headers() === unattended,
        );
      await button(page, 'Add a channel').waitFor();
      await Promise.all([untilAsked(true), page.clock.setFixedTime(Date.now() + 60_000)]);
      await Promise.all([untilAsked(false), page.keyboard.press('Shift')]);
    }));
}
