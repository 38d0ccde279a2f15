import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { Refusal } from '../domain/refusal';
import { Templates, versionToPut, type StoredTemplate, type templateSchema } from '../domain/template';
import { audit } from '../store/audit';
import type { Transaction } from '../store/database';
import { beginSettingsChange } from '../store/settings';
import { readTemplate, writeTemplate } from '../store/templates';
import type { Core } from './core';

export const noSuchTemplate = (reference: string): Refusal =>
  new Refusal('not_found', `There is no template "${reference}"`);

const ACTIONS = { draft: 'put', approved: 'approve', retired: 'retire' };

/** `known` holds at least these templates' present versions. */
export function writeVersions(
  tx: Transaction,
  actor: string,
  known: StoredTemplate[],
  versions: StoredTemplate[],
): void {
  for (const after of versions) {
    const before = known.find(({ name, version }) => name === after.name && version === after.version);
    const action = before?.state === after.state ? 'put' : ACTIONS[after.state];
    writeTemplate(tx, after);
    audit(tx, { actor, action: `templates.${action}`, subject: `${after.name}@${after.version}`, before, after });
  }
}

/** Writes the versions that `change` makes of those that exist. Every process then reads them with its settings. */
async function changeTemplate(
  core: Core,
  actor: string,
  name: string,
  change: (versions: StoredTemplate[]) => StoredTemplate[],
): Promise<void> {
  await core.db.transaction(async (tx) => {
    beginSettingsChange(tx);
    const versions = await readTemplate(tx, name);
    writeVersions(tx, actor, versions, change(versions));
  });
  await core.cache.refresh();
}

export function putTemplate(
  core: Core,
  actor: string,
  name: string,
  given: z.output<typeof templateSchema>,
): Promise<void> {
  return changeTemplate(core, actor, name, (versions) => {
    const after = versionToPut(versions, name, given);
    return isDeepStrictEqual(after, versions.at(-1)) ? [] : [after];
  });
}

/** Without a version in the reference, approving means the newest and retiring means all. */
export async function moveTemplate(
  core: Core,
  actor: string,
  reference: string,
  action: 'approve' | 'retire',
): Promise<void> {
  await core.cache.refresh();
  const name = core.rules.templates.versionsOf(reference)[0]?.name;
  if (!name) throw noSuchTemplate(reference);
  const state = action === 'approve' ? 'approved' : 'retired';
  await changeTemplate(core, actor, name, (all) =>
    new Templates(all)
      .versionsOf(reference)
      .slice(action === 'approve' ? -1 : 0)
      .filter((template) => template.state !== state)
      .map(({ wording, ...template }) => ({ ...template, state })),
  );
}
