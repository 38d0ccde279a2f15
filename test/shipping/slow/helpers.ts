import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onPath } from '../../../cli/embedded/programs';
import { cleanEnv, tempDir } from '../../support/platform';

export const ROOT = path.join(__dirname, '../../..');

/** Runs a shell script as a user would, outside any npm script, and returns what it prints. */
export function sh(script: string, cwd: string, env: Record<string, string> = {}) {
  const outside = Object.entries(cleanEnv()).filter(([name]) => !/^(npm_|INIT_CWD$|NODE_(ENV|OPTIONS)$)/.test(name));
  return new Promise<string>((resolve, reject) => {
    const options = { cwd, env: { ...Object.fromEntries(outside), ROOT, ...env }, maxBuffer: 1e8 };
    execFile('bash', ['-euc', script], options, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
  });
}

/** A directory for one file's checks. */
export function workDir() {
  const dir = tempDir();
  fs.chmodSync(dir, 0o755);
  afterAll(() => fs.rmSync(dir, { recursive: true, force: true }), 120_000);
  return dir;
}

/** A test that is shown as skipped where a program is missing. */
export const testWith = (...programs: string[]) => (programs.every(onPath) ? test : test.skip);

/** Shell that starts `$POSTRIDER up` with some flags, waits until it is ready, and stops it when the script ends. */
export const starting = (flags: string) => `
  $POSTRIDER up --port 0 ${flags} > up.log 2>&1 & up=$!
  trap 'kill $up; wait $up || cat up.log >&2' EXIT
  until grep -q 'is ready' up.log; do kill -0 $up || { cat up.log >&2; exit 1; }; sleep 0.2; done`;

export const SEND = `$POSTRIDER send 13900000001 'Power is back.' --category power-restored --wait`;
