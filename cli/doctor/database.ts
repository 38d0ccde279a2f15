import fs from 'node:fs';
import path from 'node:path';
import { readOpenAlerts } from '../../core/store/alerts';
import { isWhole } from '../../core/store/archives/files';
import { readFolders } from '../../core/store/archives/records';
import { readChannelStates } from '../../core/store/channel-states';
import type { Queryable } from '../../core/store/database';
import { listMigrations, readApplied } from '../../core/store/migrate';
import { readConnectedRoles, readServerFacts, type ServerFacts } from '../../core/store/server-facts';
import { loadSettings } from '../../core/store/settings';
import { countUnreadable } from '../backup/secret';
import { findPostgresTool, OLDEST_MAJOR } from '../embedded/postgres-program';
import type { Installation } from '../installation';
import { failure, gigabytes, ok, warning, type Finding } from './finding';

const ROLES = ['api', 'worker', 'gateway'];
/** The two pools of a process, and its listener. */
const CONNECTIONS_EACH = 26;
const SKEW_MS = { warns: 500, fails: 2000 };

function checkServer({ major, encoding, isStandby, unsafe, bytes }: ServerFacts): Finding[] {
  const faults = [
    major < OLDEST_MAJOR &&
      failure('database', `PostgreSQL ${major} is too old`, `Upgrade it to ${OLDEST_MAJOR} or later.`),
    encoding !== 'UTF8' && failure('database', `It is in ${encoding}`, "Make a database with ENCODING 'UTF8'."),
    isStandby && failure('database', 'The server is a standby', 'Point DATABASE_URL at the primary.'),
  ].filter((fault) => fault !== false);
  return [
    ...(faults.length > 0 ? faults : [ok('database', `PostgreSQL ${major}, holding ${gigabytes(bytes)}`)]),
    unsafe.length > 0
      ? failure(
          'durability',
          `Off: ${unsafe.join(', ')}`,
          'Turn it on, or a crash can lose messages or send them twice.',
        )
      : ok('durability', 'Commits reach the disk'),
    findPostgresTool('pg_dump', major)
      ? ok('back-up', 'pg_dump is installed')
      : warning(
          'back-up',
          `There is no pg_dump ${major} or later`,
          'Install it, if `postrider backup` is to run here.',
        ),
  ];
}

/** The server read its clock between our two readings, so a slow answer is not taken for a difference. */
export function checkClock(before: number, theirs: number, after: number): Finding {
  const skewMs = Math.max(before - theirs, theirs - after, 0);
  if (skewMs < SKEW_MS.warns) return ok('clock', "It agrees with the database's");
  const found = `It is ${(skewMs / 1000).toFixed(1)} s ${theirs > after ? 'behind' : 'ahead of'} the database's`;
  return (skewMs < SKEW_MS.fails ? warning : failure)('clock', found, 'Run NTP on every host.');
}

async function checkMigrations(db: Queryable, { hasMigrations }: ServerFacts): Promise<Finding> {
  const [known, applied] = [await listMigrations(), hasMigrations ? await readApplied(db) : []];
  const unknown = applied.find((file) => !known.includes(file));
  if (unknown) return failure('migrations', `A newer Postrider has applied ${unknown}`, 'Upgrade this one.');
  const pending = known.length - applied.length;
  return pending > 0
    ? warning('migrations', `${pending} are not applied`, 'Start this version, which applies them, and check again.')
    : ok('migrations', `All ${known.length} are applied`);
}

async function checkSecret(db: Queryable, secret: string | undefined): Promise<Finding> {
  if (!secret)
    return failure('secret', 'POSTRIDER_SECRET is not set', 'Set it as the roles have it, or give --data-dir.');
  const unreadable = await countUnreadable(db, secret);
  const advice = 'Put back the POSTRIDER_SECRET that they were saved under, or set those passwords again.';
  return unreadable > 0
    ? failure('secret', `It does not open ${unreadable} of the stored passwords`, advice)
    : ok('secret', 'It opens every stored password');
}

async function checkRoles(db: Queryable, { maxConnections }: ServerFacts): Promise<Finding[]> {
  const connected = await readConnectedRoles(db);
  const findings = ROLES.map((role) => {
    const copies = connected.filter((one) => one === role).length;
    return copies > 0
      ? ok('roles', `${role}: ${copies} running`)
      : failure('roles', `No ${role} is connected to the database`, `Start \`postrider ${role}\`, or read its log.`);
  });
  const wanted = connected.length * CONNECTIONS_EACH;
  if (wanted <= maxConnections) return findings;
  const found = `The roles can open ${wanted} connections, and max_connections is ${maxConnections}`;
  return [...findings, warning('database', found, 'Raise max_connections.')];
}

async function checkChannels(db: Queryable): Promise<Finding[]> {
  const [{ settings }, states] = await Promise.all([loadSettings(db), readChannelStates(db)]);
  if (settings.channels.size === 0) {
    return [warning('channels', 'There is no channel, so nothing can be sent', 'Add one: see docs/channels.md.')];
  }
  return [...settings.channels].map(([name, { paused }]) => {
    const { state = 'down', details } = states.find((one) => one.name === name) ?? {};
    if (paused) return warning('channels', `${name} is paused`, 'Resume it when it should send.');
    if (state === 'up') return ok('channels', `${name} is up`);
    const found = `${name} is ${state}${details?.lastError ? `: ${details.lastError.message}` : ''}`;
    return failure('channels', found, `Run \`postrider channel test ${name}\`.`);
  });
}

async function checkArchives(db: Queryable, dir: string): Promise<Finding[]> {
  const folders = await readFolders(db);
  if (folders.length === 0) return [];
  // A host that has only gateways needs none.
  if (!fs.existsSync(dir)) {
    return [warning('archives', `There is no ${dir}`, 'Set POSTRIDER_ARCHIVE_DIR, if an API or a worker runs here.')];
  }
  const lacking: string[] = [];
  for (const folder of folders) if (!(await isWhole(path.join(dir, folder)))) lacking.push(folder);
  if (lacking.length === 0) return [ok('archives', `Every archived month is in ${dir}`)];
  const advice = 'Mount the directory, or put those folders back from a back-up.';
  return [failure('archives', `Not whole in ${dir}: ${lacking.join(', ')}`, advice)];
}

/** Only reads. */
export async function checkDatabase(db: Queryable, { secret, archiveDir }: Installation): Promise<Finding[]> {
  await db.query('SELECT');
  const before = Date.now();
  const facts = await readServerFacts(db);
  const clock = checkClock(before, facts.clock, Date.now());
  const migrations = await checkMigrations(db, facts);
  const findings = [...checkServer(facts), clock, migrations];
  if (migrations.level !== 'ok') return findings;
  const alerts = (await readOpenAlerts(db)).map(({ kind, subject, detail }) =>
    warning('alerts', `${kind} on ${subject}: ${detail}`, 'See docs/monitoring.md.'),
  );
  return [
    ...findings,
    await checkSecret(db, secret),
    ...(await checkArchives(db, archiveDir)),
    ...(await checkRoles(db, facts)),
    ...(await checkChannels(db)),
    ...alerts,
  ];
}
