import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import type { Platform } from '../support/platform';

export interface VisitOptions extends BrowserContextOptions {
  /** False for a visitor who has yet to sign in. Otherwise every request carries the admin key. */
  key?: false;
}

/** The one platform and the one browser that all the console's suites share. */
export class Stage {
  platform!: Platform;
  browser!: Browser;

  /** Runs `steps` in a new profile. Fails on an error in the page, a breach of its policy, or a request to elsewhere. */
  async visit(address: string, steps: (page: Page) => Promise<unknown>, { key, ...options }: VisitOptions = {}) {
    const { url } = this.platform;
    const context = await this.browser.newContext({
      baseURL: url,
      locale: 'en-US',
      // Not the platform's, so that a time shown in the browser's zone is caught.
      timezoneId: 'America/Chicago',
      viewport: { width: 1360, height: 900 },
      reducedMotion: 'reduce',
      extraHTTPHeaders: key === false ? {} : { authorization: `Bearer ${this.platform.key}` },
      ...options,
    });
    context.setDefaultTimeout(60_000);
    const faults: string[] = [];
    context.on('weberror', (thrown) => faults.push(String(thrown.error().stack)));
    // Chromium reports a breach of the content security policy here too.
    context.on('console', (line) => {
      const isRefusal = /status of 4\d\d/.test(line.text()) && line.location().url.startsWith(`${url}/v1/`);
      if (line.type() === 'error' && !isRefusal) faults.push(`${line.text()} at ${line.location().url}`);
    });
    context.on('request', (request) => {
      if (new URL(request.url()).origin !== url) faults.push(`requested ${request.url()}`);
    });
    const page = await context.newPage();
    try {
      await page.goto(address);
      await steps(page);
    } catch (error) {
      const shown = await page.locator('body').innerText();
      console.error(`${page.url()} showed:\n${shown.slice(0, 3000)}\n${faults.join('\n')}`);
      throw error;
    } finally {
      await context.close();
    }
    expect(faults).toEqual([]);
  }
}
