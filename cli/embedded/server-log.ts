import fs from 'node:fs';
import path from 'node:path';

const ROTATE_AT_BYTES = 10 * 2 ** 20;

/** The file that takes an embedded server's output, which would drown ours. */
export class ServerLog {
  readonly #file: string;

  constructor(dataDir: string, name: string) {
    this.#file = path.join(dataDir, 'logs', `${name}.log`);
    fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
  }

  /** Lends the open file to `launch`, for a process to inherit. */
  lend<T>(launch: (fd: number) => T): T {
    const size = fs.statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0;
    if (size > ROTATE_AT_BYTES) fs.renameSync(this.#file, `${this.#file}.1`);
    const fd = fs.openSync(this.#file, 'a', 0o600);
    try {
      return launch(fd);
    } finally {
      fs.closeSync(fd);
    }
  }

  lastWords(): string {
    if (!fs.existsSync(this.#file)) return '';
    const lines = fs.readFileSync(this.#file, 'utf8').trimEnd().split('\n');
    return [`${this.#file} ends:`, ...lines.slice(-5)].join('\n');
  }
}
