import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Browser } from 'playwright-core';
import { storeHistory } from '../../cli/launcher/demo-history';
import { customer } from '../../cli/launcher/demo-notices';
import { checkedSettings } from '../../cli/settings';
import { DAY_MS, HOUR_MS } from '../../core/domain/duration';
import { Core } from '../../core/services/core';
import { launchBrowser } from '../browser';
import { startCarrier } from '../carrier';
import { startPostrider, type Postrider } from '../postrider';
import type { Run } from '../run';
import type { Figure, Scenario } from '../scenario';

const DAYS = 28;
const LOADS = 3;

const PAGES = {
  Overview: '/',
  Messages: '/messages',
  "Messages, one customer's": `/messages?to=${encodeURIComponent(customer(5).to)}`,
  'Messages, failed in one category': '/messages?status=failed&category=arrears',
  Campaigns: '/campaigns',
  Inbox: '/inbox',
  Pipelines: '/pipelines',
  Statistics: '/statistics',
  'Statistics, 30 days': '/statistics?period=days30',
  Numbers: '/numbers',
  Settings: '/settings',
};

/** Usable: it has its heading, and no part of it, table or chart, is still loading. Timed in the page, to the next frame. */
const WATCH = `window.usable = new Promise((resolve) => {
  const look = () => document.querySelector('main:has(h1):not(:has([aria-busy=true]))')
    ? requestAnimationFrame(() => resolve(performance.now()))
    : requestAnimationFrame(look);
  look();
})`;

/** Four weeks of a utility's notices, with their failures and resends, and then as many more as the count needs. */
async function fill(run: Run, { running, dataDir }: Postrider): Promise<number> {
  const secret = readFileSync(path.join(dataDir, 'secret'), 'utf8').trim();
  const core = await Core.open(
    checkedSettings({
      DATABASE_URL: running.databaseUrl,
      TEMPORAL_ADDRESS: running.temporal.address,
      POSTRIDER_SECRET: secret,
    }),
    'bench',
  );
  const until = Date.now();
  const history = { from: until - DAYS * DAY_MS, until, customers: Math.min(Math.ceil(run.count / 5), 999_999) };
  let stored = 0;
  try {
    while (stored < run.count) {
      const perHour = Math.max(2, ((run.count - stored) * HOUR_MS) / (DAYS * DAY_MS));
      for await (const count of storeHistory(core, { ...history, perHour })) {
        run.signal.throwIfAborted();
        if ((stored += count) >= run.count) break;
      }
    }
    // Four real weeks would have given autovacuum the time.
    await core.slowDb.query('VACUUM ANALYZE');
  } finally {
    await core.close();
  }
  return stored;
}

/** From the start of navigation, in a new profile with nothing cached. */
async function timeLoad(browser: Browser, { running, key }: Postrider, address: string): Promise<number> {
  const page = await browser.newPage({
    viewport: { width: 1360, height: 900 },
    extraHTTPHeaders: { authorization: `Bearer ${key}` },
  });
  await page.addInitScript(WATCH);
  await page.goto(running.url + address, { waitUntil: 'commit' });
  const limit = `new Promise((_, reject) => setTimeout(() => reject(new Error('the page never loaded')), 60000))`;
  const ms = await page.evaluate<number>(`Promise.race([usable, ${limit}])`);
  if ((await page.locator('.load-error').count()) > 0) throw new Error(`${address} showed an error`);
  await page.close();
  return ms;
}

export const consolePages: Scenario = {
  name: 'console',
  summary: `messages stored; the time until each page is usable, with an empty cache, as the median of ${LOADS} loads`,
  defaultCount: 1_000_000,
  async measure(run) {
    const postrider = await startPostrider(run);
    await postrider.addChannel('main', await startCarrier(run));
    const figures: Figure[] = [{ name: 'messages stored', value: await fill(run, postrider), unit: '' }];
    const browser = await launchBrowser();
    run.defer(() => browser.close());
    run.versions.Chromium = browser.version();
    for (const [name, address] of Object.entries(PAGES)) {
      const times: number[] = [];
      while (times.length < LOADS && !run.signal.aborted) times.push(await timeLoad(browser, postrider, address));
      times.sort((one, other) => one - other);
      const note = `slowest ${Math.round(times.at(-1) ?? 0)} ms`;
      figures.push({ name, value: times[Math.floor(LOADS / 2)], unit: 'ms', target: { under: 1000 }, note });
    }
    return figures;
  },
};
