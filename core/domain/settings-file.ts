// All settings as one document, to be kept in version control. It holds nothing that an operator sets in an emergency,
// so applying an old one can neither lift a brake nor put one back.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { nameSchema } from './names';
import { MAX_ERRORS, Refusal, type FieldError } from './refusal';
import type { SettingsAndMore } from './rules';
import { editOf, faultOf, withEdits, secretsOf, type SecretField, type Edit } from './setting-edits';
import { SETTING_KINDS, SETTING_SCHEMAS, type SettingKind } from './settings';
import { Templates } from './template';
import {
  exportTemplates,
  filedTemplateSchema,
  planTemplates,
  type FiledTemplate,
  type TemplateEdit,
} from './template-file';

export type SettingsFile = Partial<Record<SettingKind, Record<string, object>>> & {
  templates?: Record<string, FiledTemplate>;
};

const FILE_KINDS = SETTING_KINDS.filter((kind) => kind !== 'holds');
const LIVE_FIELDS = ['paused', 'draining'];
const LIVE = 'is live state, which a settings file never changes';

/** They are made in one transaction, which other changes of settings wait for. */
const MAX_CHANGES = 10_000;

export const SETTINGS_FILE_SCHEMA = z.strictObject({
  ...Object.fromEntries(FILE_KINDS.map((kind) => [kind, z.record(nameSchema, SETTING_SCHEMAS[kind]).optional()])),
  templates: z.record(nameSchema, filedTemplateSchema).optional(),
  holds: z.never({ error: `${LIVE}: use /v1/holds` }).optional(),
}) as z.ZodType<SettingsFile>;

export const settingChangeSchema = z.object({
  action: z.enum(['create', 'update', 'remove']),
  kind: z.enum([...SETTING_KINDS, 'templates']),
  name: z.string(),
  fields: z
    .array(z.object({ field: z.string(), before: z.unknown().optional(), after: z.unknown().optional() }))
    .describe('What an update changes. A password is only named'),
});
export type SettingChange = z.output<typeof settingChangeSchema>;

export function exportSettings(settings: SettingsAndMore): SettingsFile {
  const lasting = (kind: SettingKind, value: object): object =>
    Object.fromEntries(Object.entries(value).filter(([field]) => kind !== 'channels' || !LIVE_FIELDS.includes(field)));
  const sections = FILE_KINDS.map((kind): [string, object] => [
    kind,
    Object.fromEntries([...settings[kind]].map(([name, value]) => [name, lasting(kind, value)])),
  ]);
  return { ...Object.fromEntries(sections), templates: exportTemplates(new Templates(settings.templates)) };
}

const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function differences(before: unknown, after: unknown, path: string[] = []): SettingChange['fields'] {
  if (!isMapping(before) || !isMapping(after)) {
    return isDeepStrictEqual(before, after) ? [] : [{ field: path.join('.'), before, after }];
  }
  return Object.keys({ ...before, ...after }).flatMap((key) => differences(before[key], after[key], [...path, key]));
}

export function describeEdit(edit: Edit): SettingChange {
  const { kind, name, before, after } = edit;
  if (!before || !after) return { action: after ? 'create' : 'remove', kind, name, fields: [] };
  const secret = secretsOf(edit).map((field) => ({ field }));
  return { action: 'update', kind, name, fields: [...differences(before, after), ...secret] };
}

export function describeTemplateEdit({ name, before, versions: [after] }: TemplateEdit): SettingChange {
  const action = before ? 'update' : after?.state === 'retired' ? 'remove' : 'create';
  return { action, kind: 'templates', name, fields: before ? differences(before, after) : [] };
}

/** What the edits would break: in themselves, or in a setting that they leave alone. */
function faultsOf(settings: SettingsAndMore, edits: Edit[], templates: TemplateEdit[]): FieldError[] {
  const versions = [...(settings.templates ?? []), ...templates.flatMap((edit) => edit.versions)];
  const result = { ...withEdits(settings, edits), templates: versions };
  const untouched = SETTING_KINDS.flatMap((kind) =>
    [...settings[kind]]
      .filter(([name, value]) => result[kind].get(name) === value)
      .map(([name, value]): Edit => ({ kind, name, before: value, after: value })),
  );
  return [...edits, ...untouched.filter((edit) => !faultOf(edit, settings))].flatMap((edit) => {
    const fault = faultOf(edit, result);
    return fault ? { field: `${edit.kind}.${edit.name}.${fault.field}`, message: fault.message } : [];
  });
}

export interface Plan {
  edits: Edit[];
  templates: TemplateEdit[];
}

/** The edits that make the settings agree with a file. Throws a refusal that names every bad field. */
export function planFile(
  settings: SettingsAndMore,
  file: SettingsFile,
  prune: boolean,
  keepsSecret: (edit: Edit, field: SecretField) => boolean,
): Plan {
  const templates = file.templates ? planTemplates(settings.templates ?? [], file.templates, prune) : [];
  const edits: Edit[] = [];
  for (const kind of FILE_KINDS) {
    const section = file[kind];
    if (!section) continue;
    for (const [name, value] of Object.entries(section)) {
      const edit = editOf(settings, kind, name, value);
      for (const field of secretsOf(edit)) if (keepsSecret(edit, field)) edit[field] = undefined;
      if (!edit.before || describeEdit(edit).fields.length > 0) edits.push(edit);
    }
    if (!prune) continue;
    for (const [name, before] of settings[kind]) if (!Object.hasOwn(section, name)) edits.push({ kind, name, before });
  }
  if (edits.length + templates.length > MAX_CHANGES)
    throw Refusal.of('body', `makes over ${MAX_CHANGES} changes: apply it in parts`);

  const live = Object.entries(file.channels ?? {}).flatMap(([name, channel]) =>
    LIVE_FIELDS.filter((field) => field in channel).map((field) => ({
      field: `channels.${name}.${field}`,
      message: `${LIVE}: use the channel's /pause, /drain and /resume`,
    })),
  );
  const errors = [...live, ...faultsOf(settings, edits, templates)].slice(0, MAX_ERRORS);
  if (errors.length === 0) return { edits, templates };
  throw Refusal.ofAll(errors);
}
