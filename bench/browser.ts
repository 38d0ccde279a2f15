import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Browser } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** The machine's own browser, headless. */
export async function launchBrowser(): Promise<Browser> {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const executablePath = NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error(`Driving the console needs one of ${NAMES.join(', ')} on PATH`);
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, handleSIGINT: false });
}
