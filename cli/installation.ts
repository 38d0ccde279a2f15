// An installation as the commands that look after it find it: in the environment first, then in its data directory.
import fs from 'node:fs';
import path from 'node:path';
import { Database, DatabaseUnavailable } from '../core/store/database';
import { startPostgres } from './embedded/postgres';
import { CliError, EXIT } from './exit';
import { readIfPresent } from './files';
import { DEFAULT_DATA_DIRS, readRunning, type RunningPlatform } from './launcher/data-dir';
import { Supervisor } from './processes/supervisor';

export class Installation {
  readonly dataDir: string;
  readonly running: RunningPlatform | undefined;

  constructor(dataDir?: string) {
    this.dataDir = path.resolve(dataDir || DEFAULT_DATA_DIRS.live);
    this.running = readRunning(this.dataDir);
  }

  /** One of the data directory's small files. */
  read(name: 'secret' | 'kind'): string | undefined {
    return readIfPresent(path.join(this.dataDir, name))?.trim() || undefined;
  }

  get secret(): string | undefined {
    return process.env.POSTRIDER_SECRET || this.read('secret');
  }

  get archiveDir(): string {
    return process.env.POSTRIDER_ARCHIVE_DIR || path.join(this.dataDir, 'archives');
  }

  /** Undefined if the database is an embedded one that is not running. */
  get databaseUrl(): string | undefined {
    return this.running?.databaseUrl || process.env.DATABASE_URL || undefined;
  }

  get hasEmbeddedData(): boolean {
    return fs.existsSync(path.join(this.dataDir, 'postgres'));
  }

  requireDatabase(): void {
    if (this.databaseUrl || this.hasEmbeddedData) return;
    throw new CliError(`${this.dataDir} holds no database. Give --data-dir, or set DATABASE_URL.`, EXIT.usage);
  }

  /** Starts the embedded PostgreSQL for the while, if need be. Nothing else starts, so nothing is sent. */
  async withDatabase<Result>(work: (db: Database, url: string) => Promise<Result>): Promise<Result> {
    if (this.databaseUrl) return connected(this.databaseUrl, work);
    const supervisor = await Supervisor.open(fs.realpathSync(this.dataDir));
    try {
      return await connected((await startPostgres(supervisor)).url, work);
    } finally {
      await supervisor.close();
    }
  }
}

async function connected<Result>(url: string, work: (db: Database, url: string) => Promise<Result>): Promise<Result> {
  const db = new Database(url, 'postrider-cli', 'slow');
  try {
    return await work(db, url);
  } catch (error) {
    throw error instanceof DatabaseUnavailable ? new CliError(error.message) : error;
  } finally {
    await db.close();
  }
}
