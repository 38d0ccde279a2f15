import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import net from 'node:net';
import { identify, isRunning, type ProcessId } from '../../cli/processes/identity';
import { cleanEnv, MAIN, startPlatform, tempDir, type Platform, type PlatformOptions } from '../support/platform';

/** Runs the built command to its end. */
export function postrider(args: string[], env: Record<string, string> = {}, cwd?: string) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(process.execPath, [MAIN, ...args], { env: cleanEnv(env), cwd }, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}

/** A process and everything below it. */
export function family(root: number) {
  const rows = execFileSync('ps', ['-e', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const parents = rows.map((row) => row.trim().split(/\s+/).map(Number));
  const found = [root];
  for (const parent of found) found.push(...parents.filter(([, ppid]) => ppid === parent).map(([pid]) => pid));
  return found.flatMap((pid) => identify(pid) ?? []);
}

export const survivors = (processes: ProcessId[]) => processes.filter(isRunning);

export function killAll(processes: ProcessId[]) {
  for (const { pid } of survivors(processes)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It went with its parent.
    }
  }
}

export async function listenOnFreePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: (server.address() as net.AddressInfo).port, close: () => once(server.close(), 'close') };
}

/** Makes directories and platforms that are cleared away after each test. */
export function scratch() {
  const dirs: string[] = [];
  const platforms: Platform[] = [];
  afterEach(async () => {
    await Promise.all(platforms.splice(0).map((platform) => platform.stop()));
    for (const dir of dirs.splice(0)) rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });
  return {
    dir() {
      dirs.push(tempDir());
      return dirs.at(-1)!;
    },
    async platform(options?: PlatformOptions) {
      const platform = await startPlatform(options);
      platforms.push(platform);
      return platform;
    },
  };
}

export const NOTICE = { to: '13900000001', category: 'power-restored', text: 'Power is back.' };
