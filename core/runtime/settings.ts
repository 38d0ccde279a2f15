import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { IANAZone } from 'luxon';
import { z } from 'zod';
import type { CertificateFiles } from './certificate';

export interface TemporalSettings {
  address: string;
  namespace: string;
  apiKey?: string;
  tls?: { serverRootCACertificate?: Buffer; clientCertPair?: { crt: Buffer; key: Buffer } };
  /** Where the API finds Temporal's UI, which must be served under TEMPORAL_UI_PATH. */
  uiUrl?: string;
}

export const TEMPORAL_UI_PATH = '/temporal';

/** What a process is told at its start. Everything else lives in the database. */
export interface Settings {
  databaseUrl: string;
  temporal: TemporalSettings;
  /** Encrypts carrier passwords at rest. Every process of one platform needs the same one. */
  secret: string;
  adminKey?: string;
  /** Set when `postrider up` runs the process, with or without the demo. */
  launcher?: 'live' | 'demo';
  /** In the demo: the file with the address and the key of its simulated handsets. */
  handsetFile?: string;
  timeZone: string;
  /** Every worker and API process of one platform must see the same files there. */
  archiveDir?: string;
  host: string;
  port: number;
  /** With it, the API serves HTTPS. */
  certificate?: CertificateFiles;
  healthPort?: number;
}

/** Something that has started. `stop` drains it. */
export interface Running {
  stop(): Promise<void>;
}

export interface RunningRole extends Running {
  /** Rejects unless it can reach the servers that it needs. */
  check(): Promise<unknown>;
}

export class SettingsError extends Error {}

const required = z.string({ error: 'is not set' });
const longEnough = required.min(16, 'must be at least 16 characters');

const environmentSchema = z
  .object({
    DATABASE_URL: required,
    TEMPORAL_ADDRESS: required,
    TEMPORAL_NAMESPACE: z.string().default('default'),
    TEMPORAL_API_KEY: z.string().optional(),
    TEMPORAL_TLS: z.stringbool().optional(),
    TEMPORAL_TLS_CA: z.string().optional(),
    TEMPORAL_TLS_CERT: z.string().optional(),
    TEMPORAL_TLS_KEY: z.string().optional(),
    POSTRIDER_TEMPORAL_UI: z.url({ protocol: /^https?$/ }).optional(),
    POSTRIDER_LAUNCHER: z.enum(['live', 'demo']).optional(),
    POSTRIDER_HANDSET_FILE: z.string().optional(),
    POSTRIDER_SECRET: longEnough,
    POSTRIDER_ADMIN_KEY: longEnough.optional(),
    POSTRIDER_TIME_ZONE: z
      .string()
      .refine((zone) => IANAZone.isValidZone(zone), 'must be a time zone such as Asia/Shanghai')
      .default('Asia/Shanghai'),
    POSTRIDER_ARCHIVE_DIR: z.string().optional(),
    POSTRIDER_HOST: z.string().default('127.0.0.1'),
    POSTRIDER_PORT: z.coerce.number().int().min(0).max(65_535).default(8080),
    POSTRIDER_TLS_CERT: z.string().optional(),
    POSTRIDER_TLS_KEY: z.string().optional(),
    POSTRIDER_HEALTH_PORT: z.coerce.number().int().min(1).max(65_535).optional(),
  })
  .refine((env) => !env.POSTRIDER_TLS_CERT === !env.POSTRIDER_TLS_KEY, {
    path: ['POSTRIDER_TLS_CERT'],
    error: 'and POSTRIDER_TLS_KEY go together',
  })
  .refine((env) => !env.TEMPORAL_TLS_CERT === !env.TEMPORAL_TLS_KEY, {
    path: ['TEMPORAL_TLS_CERT'],
    error: 'and TEMPORAL_TLS_KEY go together',
  });

function temporalTls(env: z.output<typeof environmentSchema>): TemporalSettings['tls'] {
  const { TEMPORAL_TLS_CA: ca, TEMPORAL_TLS_CERT: cert, TEMPORAL_TLS_KEY: key } = env;
  if (!(env.TEMPORAL_TLS ?? Boolean(env.TEMPORAL_API_KEY ?? ca ?? cert))) return undefined;
  return {
    serverRootCACertificate: ca ? readFileSync(ca) : undefined,
    clientCertPair: cert && key ? { crt: readFileSync(cert), key: readFileSync(key) } : undefined,
  };
}

export function readSettings(environment: NodeJS.ProcessEnv = process.env): Settings {
  // Compose files and systemd units pass an unset variable as an empty one.
  const parsed = environmentSchema.safeParse(Object.fromEntries(Object.entries(environment).filter(([, set]) => set)));
  if (!parsed.success) {
    throw new SettingsError(parsed.error.issues.map(({ path, message }) => `${path.join('.')} ${message}`).join('; '));
  }
  const env = parsed.data;
  const { POSTRIDER_TLS_CERT: cert, POSTRIDER_TLS_KEY: key } = env;
  return {
    databaseUrl: env.DATABASE_URL,
    temporal: {
      address: env.TEMPORAL_ADDRESS,
      namespace: env.TEMPORAL_NAMESPACE,
      apiKey: env.TEMPORAL_API_KEY,
      tls: temporalTls(env),
      uiUrl: env.POSTRIDER_TEMPORAL_UI,
    },
    secret: env.POSTRIDER_SECRET,
    adminKey: env.POSTRIDER_ADMIN_KEY,
    launcher: env.POSTRIDER_LAUNCHER,
    handsetFile: env.POSTRIDER_HANDSET_FILE,
    timeZone: env.POSTRIDER_TIME_ZONE,
    archiveDir: env.POSTRIDER_ARCHIVE_DIR,
    host: env.POSTRIDER_HOST,
    port: env.POSTRIDER_PORT,
    certificate: cert && key ? { cert: resolve(cert), key: resolve(key) } : undefined,
    healthPort: env.POSTRIDER_HEALTH_PORT,
  };
}
