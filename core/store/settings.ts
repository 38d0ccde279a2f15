import type { Restore } from '../domain/restore';
import type { SettingsAndMore } from '../domain/rules';
import { SETTING_KINDS, SETTING_SCHEMAS, type AllSettings, type SettingKind } from '../domain/settings';
import type { StoredTemplate } from '../domain/template';
import type { Queryable, Transaction } from './database';
import { notify } from './notifications';
import { LATEST_RESTORE } from './restores';

export interface StoredSettings {
  version: number;
  settings: SettingsAndMore;
  /** Sealed, by `secretKey`. */
  secrets: Map<string, string>;
  /** The carrier account of each channel. */
  accounts: Map<string, number>;
  /** The name of each administrator's key, by its hash. */
  clients: Map<string, string>;
  /** The business client of each of the other keys. */
  clientKeys: Map<string, string>;
}

interface Row {
  kind: SettingKind;
  name: string;
  value: unknown;
  sealed: Record<string, string>;
}

export const secretKey = (kind: SettingKind, name: string, field = 'password'): string =>
  field === 'password' ? `${kind}/${name}` : `${kind}/${name}/${field}`;

export async function readSettingsVersion(db: Queryable): Promise<number> {
  const [row] = await db.query<{ version: number }>('SELECT version FROM settings_version', []);
  return row?.version ?? 0;
}

/** One statement, so that the version belongs to the values. */
export async function loadSettings(db: Queryable): Promise<StoredSettings> {
  const [all] = await db.query<{
    version: number;
    rows: Row[] | null;
    templates: StoredTemplate[] | null;
    stopped: Record<string, 'paused' | 'canceled'> | null;
    restore: Restore | null;
    clientNames: string[] | null;
    accounts: Record<string, number> | null;
    clients: Record<string, string> | null;
    clientKeys: Record<string, string> | null;
  }>(
    `SELECT version,
      (SELECT json_agg(settings ORDER BY kind, name) FROM settings) AS rows,
      (SELECT json_agg(templates) FROM templates) AS templates,
      (SELECT json_object_agg(id, status) FROM campaigns WHERE ended_at IS NULL AND status IN ('paused', 'canceled')) AS stopped,
      (${LATEST_RESTORE}) AS restore,
      (SELECT json_agg(name) FROM actors WHERE kind = 'client') AS "clientNames",
      (SELECT json_object_agg(name, account) FROM channel_states) AS accounts,
      (SELECT json_object_agg(hash, client) FROM api_keys) AS clients,
      (SELECT json_object_agg(hash, client) FROM client_keys) AS "clientKeys"
    FROM settings_version`,
  );
  const settings = Object.fromEntries(SETTING_KINDS.map((kind) => [kind, new Map<string, unknown>()]));
  const secrets = new Map<string, string>();
  for (const { kind, name, value, sealed } of all?.rows ?? []) {
    // Parsing fills in defaults. What a newer process wrote during an upgrade may not parse, and is used as it is.
    settings[kind]?.set(name, SETTING_SCHEMAS[kind].safeParse(value).data ?? value);
    for (const [field, secret] of Object.entries(sealed)) secrets.set(secretKey(kind, name, field), secret);
  }
  return {
    version: all?.version ?? 0,
    settings: {
      ...(settings as AllSettings),
      templates: all?.templates ?? [],
      stoppedCampaigns: new Map(Object.entries(all?.stopped ?? {})),
      restore: all?.restore ?? undefined,
      clientNames: new Set(all?.clientNames),
    },
    secrets,
    accounts: new Map(Object.entries(all?.accounts ?? {})),
    clients: new Map(Object.entries(all?.clients ?? {})),
    clientKeys: new Map(Object.entries(all?.clientKeys ?? {})),
  };
}

/** Every password that the settings hold, sealed. */
export async function readSealed(db: Queryable): Promise<string[]> {
  const rows = await db.query<{ sealed: string }>(
    'SELECT one.value AS sealed FROM settings, jsonb_each_text(sealed) AS one',
  );
  return rows.map(({ sealed }) => sealed);
}

/** Comes first in every change. Its row lock makes changes take turns. */
export function beginSettingsChange(tx: Transaction): void {
  tx.send('UPDATE settings_version SET version = version + 1');
  notify(tx, 'settings');
}

/** Keeps the secrets that are not given. */
export function writeSetting(
  tx: Transaction,
  kind: SettingKind,
  name: string,
  value: object,
  sealed: Record<string, string>,
): void {
  tx.send(
    `INSERT INTO settings (kind, name, value, sealed) VALUES ($1, $2, $3, $4)
    ON CONFLICT (kind, name) DO UPDATE SET value = $3, sealed = settings.sealed || $4`,
    [kind, name, JSON.stringify(value), JSON.stringify(sealed)],
  );
}

export function deleteSetting(tx: Transaction, kind: SettingKind, name: string): void {
  tx.send('DELETE FROM settings WHERE kind = $1 AND name = $2', [kind, name]);
}

/** Makes this hash the client's only key. */
export function replaceKey(tx: Transaction, client: string, hash: string): void {
  tx.send('DELETE FROM api_keys WHERE client = $1', [client]);
  tx.send('INSERT INTO api_keys (hash, client) VALUES ($1, $2)', [hash, client]);
}
