import { readFileSync } from 'node:fs';
import path from 'node:path';
import { log } from '../../core/runtime/log';
import { readSettings } from '../../core/runtime/settings';
import { Core } from '../../core/services/core';
import type { Platform } from '../support/platform';

log.level = 'silent';

/** The platform's database as a role sees it, for calling services and activities directly. */
export function openCore({ databaseUrl, dataDir }: Platform) {
  const secret = readFileSync(path.join(dataDir, 'secret'), 'utf8').trim();
  const settings = readSettings({ DATABASE_URL: databaseUrl, TEMPORAL_ADDRESS: 'unused', POSTRIDER_SECRET: secret });
  return Core.open(settings, 'test');
}
