import type { z } from 'zod';
import { Refusal } from '../domain/refusal';
import { MAX_VERSIONS, Templates, type StoredTemplate, type templateSchema } from '../domain/template';
import { audit } from '../store/audit';
import { beginSettingsChange } from '../store/settings';
import { readTemplate, writeTemplate } from '../store/templates';
import type { Core } from './core';

export const noSuchTemplate = (reference: string): Refusal =>
  new Refusal('not_found', `There is no template "${reference}"`);

/** Writes the versions that `change` makes of those that exist. Every process then reads them with its settings. */
async function changeTemplate(
  core: Core,
  { actor, action, name }: { actor: string; action: string; name: string },
  change: (versions: StoredTemplate[]) => StoredTemplate[],
): Promise<void> {
  await core.db.transaction(async (tx) => {
    beginSettingsChange(tx);
    const versions = await readTemplate(tx, name);
    for (const after of change(versions)) {
      const before = versions.find(({ version }) => version === after.version);
      writeTemplate(tx, after);
      audit(tx, { actor, action: `templates.${action}`, subject: `${name}@${after.version}`, before, after });
    }
  });
  await core.cache.refresh();
}

/** Adds a draft version, unless the newest has these very words and is not retired. */
export function putTemplate(
  core: Core,
  actor: string,
  name: string,
  { text, signature = null, description = null }: z.output<typeof templateSchema>,
): Promise<void> {
  return changeTemplate(core, { actor, action: 'put', name }, (versions) => {
    const newest = versions.at(-1);
    if (newest?.text === text && newest.signature === signature && newest.state !== 'retired') {
      return newest.description === description ? [] : [{ ...newest, description }];
    }
    if (versions.length >= MAX_VERSIONS) throw Refusal.of('name', `has ${MAX_VERSIONS} versions; use a new name`);
    return [{ name, version: versions.length + 1, text, signature, description, state: 'draft' }];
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
  await changeTemplate(core, { actor, action, name }, (all) =>
    new Templates(all)
      .versionsOf(reference)
      .slice(action === 'approve' ? -1 : 0)
      .filter((template) => template.state !== state)
      .map(({ wording, ...template }) => ({ ...template, state })),
  );
}
