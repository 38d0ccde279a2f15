import type { CategorySettings } from '../domain/category';
import type { ChannelSettings } from '../domain/channel';
import { durationMs } from '../domain/duration';
import { inboundUse } from '../domain/inbound/checks';
import { Refusal } from '../domain/refusal';
import {
  dutyFault,
  editOf,
  faultOf,
  pipelineFault,
  secretsOf,
  withEdits,
  type Edit,
  type Fault,
} from '../domain/setting-edits';
import type { Setting, SettingKind } from '../domain/settings';
import {
  describeEdit,
  describeTemplateEdit,
  planFile,
  type Plan,
  type SettingChange,
  type SettingsFile,
} from '../domain/settings-file';
import { hashKey } from '../runtime/secrets';
import { audit } from '../store/audit';
import { noteCarrierChange } from '../store/carrier-changes';
import { assignAccount, deleteChannelState } from '../store/channel-states';
import type { Transaction } from '../store/database';
import { forgetPipelineParams } from '../store/pipelines/runs';
import { noteWaitingResends, recallNotes } from '../store/relay-notes';
import {
  beginSettingsChange,
  deleteSetting,
  loadSettings,
  replaceKey,
  secretKey,
  writeSetting,
  type StoredSettings,
} from '../store/settings';
import { noteWaitingReceipts } from '../store/unfinished';
import { followClientEdit } from './client-edits';
import type { Core } from './core';
import { verifyPipelines } from './pipelines/verify';
import { writeVersions } from './templates';

export const ADMIN = 'admin';

export const noSuchSetting = (kind: SettingKind, name: string): Refusal =>
  new Refusal('not_found', `There is no "${name}" in ${kind}`);

/** One change at a time, seen by this process before it returns. */
export async function changeSettings<Result>(
  core: Core,
  work: (tx: Transaction, stored: StoredSettings) => Result | Promise<Result>,
): Promise<Result> {
  const result = await core.db.transaction(async (tx) => {
    beginSettingsChange(tx);
    return work(tx, await loadSettings(tx));
  });
  await core.cache.refresh();
  return result;
}

function write(core: Core, tx: Transaction, actor: string, edit: Edit): void {
  const { kind, name, before, after } = edit;
  if (!after) {
    deleteSetting(tx, kind, name);
    if (kind === 'channels') deleteChannelState(tx, name);
    if (kind === 'pipelines') forgetPipelineParams(tx, name);
    return audit(tx, { actor, action: `${kind}.delete`, subject: name, before });
  }
  if (kind === 'channels') {
    const [old, channel] = [before as ChannelSettings | undefined, after as ChannelSettings];
    // A new address alone keeps the carrier account, so that receipts for earlier submits still match.
    if (old?.account !== channel.account || old.protocol !== channel.protocol) assignAccount(tx, name, channel);
  }
  const secretsAs = (hide: (secret: string) => string): Record<string, string> =>
    Object.fromEntries(secretsOf(edit).map((field) => [field, hide(edit[field] ?? '')]));
  writeSetting(
    tx,
    kind,
    name,
    after,
    secretsAs((secret) => core.vault.seal(secret)),
  );
  const shown = { ...after, ...secretsAs(() => '(set)') };
  audit(tx, { actor, action: `${kind}.put`, subject: name, before, after: shown });
}

function shortensReceiptTimeout({ kind, before, after }: Edit): boolean {
  if (kind !== 'categories' || !before || !after) return false;
  const timeoutMs = (category: unknown): number => durationMs((category as CategorySettings).receiptTimeout);
  return timeoutMs(after) < timeoutMs(before);
}

/** Makes the edits that `plan` returns, in one transaction, and has waiting messages follow them. */
async function edit(
  core: Core,
  actor: string,
  plan: (stored: StoredSettings, tx: Transaction) => Edit[],
): Promise<Edit[]> {
  const edits = await changeSettings(core, async (tx, stored) => {
    const planned = plan(stored, tx);
    for (const one of planned) write(core, tx, actor, one);
    for (const one of planned) await followClientEdit(tx, core.vault, one);
    if (planned.some(({ kind }) => kind === 'prefixes')) noteCarrierChange(tx, null);
    return planned;
  });
  // Workflows sleep on instants that the old rules gave.
  const categories = edits.filter(({ kind }) => kind === 'categories').map(({ name }) => name);
  const hasNewPeriods = edits.some(({ kind }) => kind === 'forbidden-periods');
  if (hasNewPeriods || categories.length > 0) await recallNotes(core.slowDb);
  if (hasNewPeriods) await noteWaitingResends(core.slowDb, undefined);
  else if (categories.length > 0) await noteWaitingResends(core.slowDb, categories);
  const hastened = edits.filter(shortensReceiptTimeout).map(({ name }) => name);
  if (hastened.length > 0) await noteWaitingReceipts(core.slowDb, hastened);
  return edits;
}

function refuse(fault: Fault | undefined): void {
  if (fault) throw Refusal.of(fault.field, fault.message, fault.code);
}

/** Creates or replaces a setting. `next` is given the present value, and runs while no other change can. */
export async function putSetting<Kind extends SettingKind>(
  core: Core,
  actor: string,
  [kind, name]: [Kind, string],
  next: (present: Setting<Kind> | undefined) => Setting<Kind>,
): Promise<Setting<Kind>> {
  if (kind === 'pipelines') {
    await core.cache.refresh();
    const { settings } = core.rules;
    await verifyPipelines(core, [
      editOf(settings, kind, name, next(settings[kind].get(name) as Setting<Kind> | undefined)),
    ]);
  }
  const [put] = await edit(core, actor, ({ settings }) => {
    const one = editOf(settings, kind, name, next(settings[kind].get(name) as Setting<Kind> | undefined));
    const result = withEdits(settings, [one]);
    refuse(faultOf(one, result) ?? dutyFault(result));
    return [one];
  });
  return put?.after as Setting<Kind>;
}

export async function removeSetting(core: Core, actor: string, [kind, name]: [SettingKind, string]): Promise<void> {
  await edit(core, actor, ({ settings }) => {
    const removal = { kind, name, before: settings[kind].get(name) };
    if (!removal.before) throw noSuchSetting(kind, name);
    const result = withEdits(settings, [removal]);
    refuse(dutyFault(result) ?? pipelineFault(settings, result) ?? inboundUse(settings, result));
    return [removal];
  });
}

/** Brings the settings in line with a file: all of it, or none. */
export async function applySettings(
  core: Core,
  actor: string,
  file: SettingsFile,
  { dryRun, prune }: { dryRun: boolean; prune: boolean },
): Promise<SettingChange[]> {
  const plan = ({ settings, secrets }: StoredSettings): Plan =>
    planFile(settings, file, prune, (one, field) => {
      try {
        return core.vault.open(secrets.get(secretKey(one.kind, one.name, field)) ?? '') === one[field];
      } catch {
        // There is none, or it was sealed under another secret and must be set again.
        return false;
      }
    });
  await core.cache.refresh();
  let planned = plan(core.cache.stored);
  await verifyPipelines(core, planned.edits, (name) => `pipelines.${name}.`);
  if (!dryRun && planned.edits.length + planned.templates.length > 0) {
    await edit(core, actor, (stored, tx) => {
      planned = plan(stored);
      for (const { versions } of planned.templates) writeVersions(tx, actor, stored.settings.templates ?? [], versions);
      return planned.edits;
    });
  }
  return [...planned.templates.map(describeTemplateEdit), ...planned.edits.map(describeEdit)];
}

export function setChannelMode(
  core: Core,
  actor: string,
  name: string,
  mode: Pick<ChannelSettings, 'paused' | 'draining'>,
): Promise<ChannelSettings> {
  return putSetting(core, actor, ['channels', name], (channel) => {
    if (!channel) throw noSuchSetting('channels', name);
    return { ...channel, ...mode };
  });
}

/** Makes this the one key with every right. Only its hash is stored. */
export async function setAdminKey(core: Core, key: string): Promise<void> {
  if (core.cache.stored.clients.has(hashKey(key))) return;
  await changeSettings(core, (tx) => {
    replaceKey(tx, ADMIN, hashKey(key));
    audit(tx, { actor: 'system', action: 'keys.put', subject: ADMIN });
  });
}
