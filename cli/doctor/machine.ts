// Checks of this machine, which need no server.
import { X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { DAY_MS } from '../../core/domain/duration';
import { readCertificate } from '../../core/runtime/certificate';
import type { Settings } from '../../core/runtime/settings';
import { postgresAccount } from '../embedded/account';
import { majorOf } from '../embedded/postgres-cluster';
import { findPostgres, OLDEST_MAJOR } from '../embedded/postgres-program';
import { findTemporal, OLDEST_SERVER } from '../embedded/temporal-program';
import { nearestExisting } from '../files';
import type { Installation } from '../installation';
import { PACKAGE } from '../package';
import { failure, gigabytes, ok, warning, type Finding } from './finding';

/** The embedded PostgreSQL's write-ahead log alone grows to 4 GB. */
const DISK = { failsBelow: 1e9, warnsBelow: 10e9 };
const RENEW_WITHIN_DAYS = 14;

export function checkNode(version = process.versions.node): Finding {
  const oldest = PACKAGE.engines.node.replace('>=', '');
  return version.localeCompare(oldest, 'en', { numeric: true }) < 0
    ? failure('node', `Node.js ${version} is too old`, `Install Node.js ${oldest} or later.`)
    : ok('node', `Node.js ${version}`);
}

/** Those of the embedded servers that this installation uses. */
export function checkPrograms({ dataDir, running }: Installation): Finding[] {
  const findings: Finding[] = [];
  const report = (title: string, found: string | undefined, variable: string): void => {
    const advice = `Install it, or set ${variable}. Given a network and micromamba, \`postrider up\` installs it.`;
    findings.push(found ? ok('programs', `${title}: ${found}`) : failure('programs', `${title} was not found`, advice));
  };
  const embeds = (child: string, variable: string): boolean =>
    running ? child in running.pids : !process.env[variable];
  if (embeds('postgres', 'DATABASE_URL')) {
    const major = majorOf(path.join(dataDir, 'postgres'));
    report(`PostgreSQL ${major ?? `${OLDEST_MAJOR} or later`}`, findPostgres(major, postgresAccount()), 'DATABASE_URL');
  }
  if (embeds('temporal', 'TEMPORAL_ADDRESS')) {
    report(`Temporal ${OLDEST_SERVER} or later`, findTemporal(), 'TEMPORAL_ADDRESS');
    const advice = 'For production, move to a Temporal cluster: see docs/running.md.';
    findings.push(warning('temporal', "The embedded Temporal is its makers' development server", advice));
  }
  return findings;
}

export function checkDisks({ dataDir, archiveDir }: Installation): Finding[] {
  const byDevice = new Map([archiveDir, dataDir].map(nearestExisting).map((dir) => [fs.statSync(dir).dev, dir]));
  return [...byDevice.values()].map((dir) => {
    const { bavail, bsize } = fs.statfsSync(dir);
    const free = bavail * bsize;
    const found = `${gigabytes(free)} free at ${dir}`;
    if (free >= DISK.warnsBelow) return ok('disk', found);
    return (free < DISK.failsBelow ? failure : warning)(
      'disk',
      found,
      'Make room: on a full disk, no message is accepted.',
    );
  });
}

export function checkValidity(title: string, pem: Buffer, now = Date.now()): Finding {
  const { validFrom, validTo } = new X509Certificate(pem);
  const daysLeft = (Date.parse(validTo) - now) / DAY_MS;
  if (Date.parse(validFrom) > now)
    return failure('certificate', `${title} is not valid until ${validFrom}`, "Check this machine's clock.");
  if (daysLeft <= 0) return failure('certificate', `${title} expired on ${validTo}`, 'Renew it.');
  const found = `${title} expires in ${Math.round(daysLeft)} days`;
  return daysLeft < RENEW_WITHIN_DAYS ? warning('certificate', found, 'Renew it.') : ok('certificate', found);
}

export function checkCertificates({ certificate, temporal }: Settings, { running }: Installation): Finding[] {
  const readServed = (): Buffer | undefined => {
    if (certificate) return readCertificate(certificate).cert;
    return running?.certificateFile ? fs.readFileSync(running.certificateFile) : undefined;
  };
  const readers = {
    POSTRIDER_TLS_CERT: readServed,
    TEMPORAL_TLS_CERT: (): Buffer | undefined => temporal.tls?.clientCertPair?.crt,
  };
  return Object.entries(readers).flatMap(([title, read]) => {
    try {
      const pem = read();
      return pem ? checkValidity(title, pem) : [];
    } catch (error) {
      return failure('certificate', (error as Error).message, `Correct the file that ${title} names, or its key.`);
    }
  });
}
