import type { ChannelSettings } from '../domain/channel';
import { Refusal } from '../domain/refusal';
import { MAX_PREFIX_DIGITS } from '../domain/rules';
import type { AllSettings, Setting, SettingKind } from '../domain/settings';
import { liftPassword } from '../domain/source';
import { hashKey } from '../runtime/secrets';
import { audit } from '../store/audit';
import { assignAccount, deleteChannelState } from '../store/channel-states';
import type { Transaction } from '../store/database';
import { noteWaitingResends } from '../store/relay-notes';
import { beginSettingsChange, deleteSetting, loadSettings, replaceKey, writeSetting } from '../store/settings';
import type { Core } from './core';

export const ADMIN = 'admin';

export const noSuchSetting = (kind: SettingKind, name: string): Refusal =>
  new Refusal('not_found', `There is no "${name}" in ${kind}`);

/** One change at a time, seen by this process before it returns. */
async function change(core: Core, work: (tx: Transaction, settings: AllSettings) => void): Promise<void> {
  await core.db.transaction(async (tx) => {
    beginSettingsChange(tx);
    work(tx, (await loadSettings(tx)).settings);
  });
  await core.cache.refresh();
}

/** A misspelt name would make a hold or a period that silently stops nothing. */
function requireCategories(settings: AllSettings, field: string, names: (string | undefined)[] = []): void {
  const unknown = names.find((name) => name !== undefined && !settings.categories.has(name));
  if (unknown) throw Refusal.of(field, `names "${unknown}", which does not exist`, 'unknown_category');
}

/** What is to be stored of a setting, once it has been checked against the others. */
type Prepare<Kind extends SettingKind> = (given: {
  tx: Transaction;
  settings: AllSettings;
  name: string;
  value: Setting<Kind>;
}) => { value: Setting<Kind>; secret?: string };

const PREPARE: { [Kind in SettingKind]?: Prepare<Kind> } = {
  channels({ tx, settings, name, value: { password, ...value } }) {
    const old = settings.channels.get(name);
    if (!old && password === undefined) throw Refusal.of('password', 'is required for a new channel');
    // A new address alone keeps the carrier account, so that receipts for earlier submits still match.
    if (old?.account !== value.account || old.protocol !== value.protocol) assignAccount(tx, name, value);
    const kept = { paused: value.paused ?? old?.paused ?? false, draining: value.draining ?? old?.draining ?? false };
    return { value: { ...value, ...kept }, secret: password };
  },
  sources({ value: given }) {
    const { password, ...value } = liftPassword(given);
    return { value, secret: password };
  },
  'forbidden-periods'({ settings, value }) {
    requireCategories(settings, 'categories', value.categories);
    return { value };
  },
  holds({ settings, value }) {
    requireCategories(settings, 'category', [value.category]);
    return { value };
  },
  prefixes({ name, value }) {
    if (!/^1\d+$/.test(name) || name.length > MAX_PREFIX_DIGITS) {
      throw Refusal.of('name', `must be the first 2 to ${MAX_PREFIX_DIGITS} digits of a mobile number`);
    }
    return { value };
  },
};

/** Workflows sleep on instants that the old rules gave. */
async function replan(core: Core, kind: SettingKind, name: string): Promise<void> {
  if (kind === 'categories') await noteWaitingResends(core.slowDb, [name]);
  if (kind === 'forbidden-periods') await noteWaitingResends(core.slowDb, undefined);
}

/** Creates or replaces a setting. `next` is given the present value, and runs while no other change can. */
export async function putSetting<Kind extends SettingKind>(
  core: Core,
  actor: string,
  [kind, name]: [Kind, string],
  next: (present: Setting<Kind> | undefined) => Setting<Kind>,
): Promise<Setting<Kind>> {
  let stored!: Setting<Kind>;
  await change(core, (tx, settings) => {
    const before = settings[kind].get(name);
    const given = next(before);
    const { value, secret } = PREPARE[kind]?.({ tx, settings, name, value: given }) ?? { value: given };
    writeSetting(tx, kind, name, value, secret === undefined ? undefined : core.vault.seal(secret));
    const after = secret === undefined ? value : { ...value, password: '(set)' };
    audit(tx, { actor, action: `${kind}.put`, subject: name, before, after });
    stored = value;
  });
  await replan(core, kind, name);
  return stored;
}

export async function removeSetting(core: Core, actor: string, [kind, name]: [SettingKind, string]): Promise<void> {
  await change(core, (tx, settings) => {
    const before = settings[kind].get(name);
    if (!before) throw noSuchSetting(kind, name);
    deleteSetting(tx, kind, name);
    if (kind === 'channels') deleteChannelState(tx, name);
    audit(tx, { actor, action: `${kind}.delete`, subject: name, before });
  });
  await replan(core, kind, name);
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
  await change(core, (tx) => {
    replaceKey(tx, ADMIN, hashKey(key));
    audit(tx, { actor: 'system', action: 'keys.put', subject: ADMIN });
  });
}
