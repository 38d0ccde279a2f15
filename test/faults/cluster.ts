// A platform with servers of its own, and a second copy of each role as on another host.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { freeAddress } from '../support/free-port';
import { tempDir, type Launched } from '../support/platform';
import { startScenario, type Scenario } from '../support/scenario';
import { until } from '../support/until';
import { say } from './run';

export const ROLES = ['api', 'worker', 'gateway'] as const;
export const PROCESSES = [...ROLES, 'postgres', 'temporal'] as const;
type Role = (typeof ROLES)[number];
export type Process = (typeof PROCESSES)[number];

/** Memory is taken only as it is written. */
const DISK = 'size=1g';

function mountDisk(dir: string) {
  try {
    execFileSync('mount', ['-t', 'tmpfs', '-o', `${DISK},mode=755`, 'tmpfs', dir], { stdio: 'pipe' });
    return true;
  } catch (error) {
    say(`The disk will not be filled, since no tmpfs can be mounted: ${(error as Error).message}`);
    return false;
  }
}

export class Cluster {
  readonly #seconds = new Map<Process, Launched>();
  readonly urls: string[];

  private constructor(
    readonly scenario: Scenario,
    /** Whether the data directory is a small file system of its own. */
    readonly hasOwnDisk: boolean,
    private readonly secondPort: number,
    private readonly clearAway: () => void,
  ) {
    this.urls = [scenario.platform.url];
  }

  static async start(wantsOwnDisk: boolean) {
    const dataDir = tempDir();
    const hasOwnDisk = wantsOwnDisk && mountDisk(dataDir);
    const clearAway = () => {
      if (hasOwnDisk) execFileSync('umount', ['--lazy', dataDir]);
      rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 });
    };
    try {
      const { port } = await freeAddress();
      return new Cluster(await startScenario({ embedded: true, dataDir }), hasOwnDisk, port, clearAway);
    } catch (error) {
      clearAway();
      throw error;
    }
  }

  async double() {
    await Promise.all(ROLES.map((role) => this.#startSecond(role)));
    this.urls[1] = `http://127.0.0.1:${this.secondPort}`;
  }

  async halve() {
    this.urls.length = 1;
    await Promise.all([...this.#seconds.values()].map((second) => second.stop()));
    this.#seconds.clear();
  }

  /** Copy 0 is the launcher's. Where there is no copy 1, that stands for it. */
  async pid(name: Process, copy: number) {
    return (copy && this.#seconds.get(name)?.pid) || until(`${name} to run`, () => this.scenario.platform.pid(name));
  }

  /** Ends a process, and resolves once another has been launched. */
  async restart(name: Process, copy: number, signal: NodeJS.Signals) {
    const second = copy ? this.#seconds.get(name) : undefined;
    if (second) {
      await second.stop(signal);
      // As a service manager would, since a role gives up when the database stays away.
      await until(`the second ${name} to start`, () => this.#startSecond(name as Role), 120_000);
    } else {
      const pid = await this.pid(name, 0);
      process.kill(pid, signal);
      await until(`${name} to be restarted`, () => (this.scenario.platform.pid(name) ?? pid) !== pid);
    }
  }

  async stop() {
    await this.scenario.stop();
    this.clearAway();
  }

  async #startSecond(role: Role) {
    const second = await this.scenario.platform.startRole(role, { POSTRIDER_PORT: String(this.secondPort) });
    return this.#seconds.set(role, second);
  }
}
