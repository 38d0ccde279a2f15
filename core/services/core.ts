import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR_MS } from '../domain/duration';
import type { Rules } from '../domain/rules';
import { Zone } from '../domain/zone';
import { log } from '../runtime/log';
import { Loop } from '../runtime/loop';
import { Vault } from '../runtime/secrets';
import type { Settings } from '../runtime/settings';
import { Database, DatabaseUnavailable } from '../store/database';
import { MessageChanges } from '../store/message-changes';
import { migrate } from '../store/migrate';
import { Notifications } from '../store/notifications';
import { ensurePartitions } from '../store/partitions';
import { NOTICE_RESTORE } from '../store/restores';
import { SettingsCache } from './settings-cache';

const DATABASE_WAIT_S = 20;

/** What every role stands on: the database, the settings and the time zone. */
export class Core {
  /** Names this process in the database's sessions, and as a channel's holder. */
  readonly name: string;
  /** For short statements that follow keys. */
  readonly db: Database;
  /** For searches, reports and upkeep. */
  readonly slowDb: Database;
  readonly zone: Zone;
  readonly vault: Vault;
  readonly cache: SettingsCache;
  notifications!: Notifications;
  readonly #loops: Loop[] = [];

  private constructor(
    readonly settings: Settings,
    role: string,
  ) {
    this.name = `postrider-${role}@${hostname().slice(0, 24)}:${process.pid}:${randomBytes(3).toString('hex')}`;
    this.db = new Database(settings.databaseUrl, this.name, 'quick', NOTICE_RESTORE);
    this.slowDb = new Database(settings.databaseUrl, this.name, 'slow');
    this.zone = new Zone(settings.timeZone);
    this.vault = new Vault(settings.secret);
    this.cache = new SettingsCache(this.db, this.zone);
  }

  /** Waits a little for the database, which may be starting too, and brings its schema up to date. */
  static async open(settings: Settings, role: string): Promise<Core> {
    const core = new Core(settings, role);
    for (let waited = 0; ; waited++) {
      try {
        await migrate(core.slowDb);
        break;
      } catch (error) {
        if (!(error instanceof DatabaseUnavailable) || waited === DATABASE_WAIT_S) throw error;
        if (waited === 0) log.warn(`${error.message}. Trying for ${DATABASE_WAIT_S} s`);
        await sleep(1000);
      }
    }
    const makePartitions = (): Promise<void> => ensurePartitions(core.slowDb, Date.now());
    await Promise.all([makePartitions(), core.cache.refresh()]);

    const refreshing = new Loop('reading the settings', { everyMs: 1000 }, core.cache.refresh);
    core.#loops.push(refreshing, new Loop('making partitions', { everyMs: HOUR_MS }, makePartitions));
    core.notifications = new Notifications(settings.databaseUrl, core.name);
    core.notifications.on('settings', refreshing.wake);
    return core;
  }

  get rules(): Rules {
    return this.cache.rules;
  }

  /** One transaction over some messages. `work` may run again after a deadlock. */
  changeMessages<Result>(work: (changes: MessageChanges) => Promise<Result>): Promise<Result> {
    return this.db.transaction(async (tx) => {
      const changes = new MessageChanges(tx, this.rules);
      const result = await work(changes);
      changes.save();
      return result;
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#loops.map((loop) => loop.stop()), this.notifications.close()]);
    await Promise.all([this.db.close(), this.slowDb.close()]);
  }
}
