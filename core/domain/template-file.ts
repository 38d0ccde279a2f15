// The templates of a settings file. It names words, not versions, since each installation numbers its own.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Refusal } from './refusal';
import { templateSchema, versionToPut, Templates, type StoredTemplate } from './template';

export const filedTemplateSchema = templateSchema.safeExtend({
  approved: z.boolean().default(false).describe('Approves these words. False takes no approval back'),
});
export type FiledTemplate = z.output<typeof filedTemplateSchema>;

export interface TemplateEdit {
  name: string;
  /** The version that had these words, or else the newest. */
  before?: StoredTemplate;
  /** The versions to write: one, or for a removal all that are not retired yet. */
  versions: StoredTemplate[];
}

export function exportTemplates(templates: Templates): Record<string, FiledTemplate> {
  const entries = [...templates.byName.keys()].sort().flatMap((name): [string, FiledTemplate][] => {
    const used = templates.inUse(name);
    if (!used) return [];
    const [signature, description] = [used.signature ?? undefined, used.description ?? undefined];
    return [[name, { text: used.text, signature, description, approved: used.state === 'approved' }]];
  });
  return Object.fromEntries(entries);
}

function planTemplate(versions: StoredTemplate[], name: string, filed: FiledTemplate): TemplateEdit[] {
  const { text, signature = null, description = null, approved } = filed;
  const hasWords = (one: StoredTemplate): boolean => one.text === text && one.signature === signature;
  const usedVersion = new Templates(versions).inUse(name)?.version;
  const used = versions.find((one) => one.version === usedVersion && hasWords(one));
  const last = versions.findLast(hasWords);
  // Retiring is a brake, which an old file must not lift.
  if (!used && last?.state === 'retired') {
    const cure = `take it out of the file, or approve ${name}@${last.version} again`;
    throw Refusal.of(`templates.${name}.text`, `is that of a retired version: ${cure}`);
  }
  const put = used ? { ...used, description } : versionToPut(versions, name, filed, `templates.${name}`);
  const after: StoredTemplate = approved ? { ...put, state: 'approved' } : put;
  const before = versions.find(({ version }) => version === after.version) ?? versions.at(-1);
  return isDeepStrictEqual(before, after) ? [] : [{ name, before, versions: [after] }];
}

/** Pruning retires what the section leaves out, since messages and campaigns name their versions for good. */
export function planTemplates(
  stored: StoredTemplate[],
  section: Record<string, FiledTemplate>,
  prune: boolean,
): TemplateEdit[] {
  const templates = new Templates(stored);
  const versionsOf = (name: string): StoredTemplate[] => templates.versionsOf(name).map(({ wording, ...rest }) => rest);
  const edits = Object.entries(section).flatMap(([name, filed]) => planTemplate(versionsOf(name), name, filed));
  for (const name of prune ? templates.byName.keys() : []) {
    if (Object.hasOwn(section, name) || !templates.inUse(name)) continue;
    const live = versionsOf(name).filter(({ state }) => state !== 'retired');
    edits.push({ name, versions: live.map((one) => ({ ...one, state: 'retired' })) });
  }
  return edits;
}
