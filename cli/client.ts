import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { CliError, EXIT } from './exit';
import { readIfPresent } from './files';
import { DEFAULT_DATA_DIRS, readRunning, type RunningPlatform } from './launcher/data-dir';
import type { ClientOptions } from './options';
import { pinnedFetch } from './pinned-fetch';

const REPLY_TIMEOUT_MS = 30_000;

export interface Problem {
  code?: string;
  detail?: string;
  errors?: { field: string; message: string }[];
}

/** The API's answer was a problem document. */
export class ApiError extends CliError {
  constructor(
    readonly status: number,
    readonly problem: Problem,
  ) {
    const summary = `${problem.detail ?? `The API answered ${status}`}${problem.code ? ` (${problem.code})` : ''}`;
    const fields = (problem.errors ?? [])
      .filter(({ field, message }) => problem.detail !== `${field} ${message}`)
      .map(({ field, message }) => `  ${field}: ${message}`);
    super([summary, ...fields].join('\n'), status >= 500 ? EXIT.unreachable : EXIT.failed);
  }
}

function parseObject(text: string): object | undefined {
  try {
    const parsed: unknown = JSON.parse(text);
    return typeof parsed === 'object' && parsed !== null ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** A query string, without the fields that are undefined. */
export const queryOf = (fields: Record<string, string | number | undefined>): string =>
  String(
    new URLSearchParams(
      Object.entries(fields).flatMap(([name, value]): [string, string][] =>
        value === undefined ? [] : [[name, String(value)]],
      ),
    ),
  );

type Request = Omit<RequestInit, 'headers'> & { headers?: Record<string, string> };

export class ApiClient {
  constructor(
    readonly url: string,
    private readonly key: string,
    /** The certificate of a platform on this machine that serves HTTPS. */
    private readonly certificateFile?: string,
  ) {}

  call<Reply>(method: string, path: string, body?: unknown): Promise<Reply> {
    const signal = AbortSignal.timeout(REPLY_TIMEOUT_MS);
    const content = body ? { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } } : {};
    return this.#json(path, { method, signal, ...content });
  }

  /** For following something that outlasts a restart of the API. Undefined while that is away. */
  poll<Reply>(path: string): Promise<Reply | undefined> {
    return this.call<Reply>('GET', path).catch((error: unknown) => {
      if (error instanceof CliError && error.exitCode === EXIT.unreachable) return undefined;
      throw error;
    });
  }

  /** For a call that takes as long as there are messages. */
  wait<Reply>(method: string, path: string): Promise<Reply> {
    return this.#json(path, { method });
  }

  /** Streams a file, for as long as that takes. */
  upload<Reply>(path: string, file: Readable, method = 'PUT'): Promise<Reply> {
    // Unless it need never follow a redirect, fetch keeps a copy of the whole body.
    return this.#json(path, { method, body: file, duplex: 'half', redirect: 'error', window: null });
  }

  /** `open` is called only once the API has agreed, so a refusal overwrites no file. */
  async download(path: string, open: () => Writable): Promise<void> {
    const { body } = await this.#fetch(path, {});
    await pipeline(body ?? [], open()).catch((error: Error) => {
      if ('syscall' in error) throw error;
      this.#noAnswer(error);
    });
  }

  async #json<Reply>(path: string, request: Request): Promise<Reply> {
    const text = await (await this.#fetch(path, request)).text().catch(this.#noAnswer);
    const reply = parseObject(text || '{}');
    if (!reply) throw new CliError(`${this.url} does not answer like Postrider.`, EXIT.unreachable);
    return reply as Reply;
  }

  async #fetch(path: string, request: Request): Promise<Response> {
    const headers = { authorization: `Bearer ${this.key}`, ...request.headers };
    const send = this.certificateFile ? pinnedFetch(this.certificateFile) : fetch;
    const reply = await send(this.url + path, { redirect: 'manual', ...request, headers }).catch(this.#noAnswer);
    if (reply.ok) return reply;
    throw new ApiError(reply.status, parseObject(await reply.text().catch(this.#noAnswer)) ?? {});
  }

  readonly #noAnswer = (error: Error): never => {
    const why = (error.cause instanceof Error && error.cause.message) || error.message;
    throw new CliError(`No answer from ${this.url}: ${why}`, EXIT.unreachable);
  };
}

function findLocal(dataDir: string | undefined): RunningPlatform {
  const dirs = dataDir ? [dataDir] : Object.values(DEFAULT_DATA_DIRS);
  const [found, another] = dirs.flatMap((dir) => readRunning(dir) ?? []);
  if (!found) {
    const advice = 'Start it, or give --data-dir, or --url and --key.';
    throw new CliError(`Postrider is not running on ${dirs.join(' or ')}. ${advice}`, EXIT.unreachable);
  }
  // A guess could send a trial message to a real handset.
  if (another) throw new CliError(`Both ${dirs.join(' and ')} are running. Choose one with --data-dir.`, EXIT.usage);
  return found;
}

/** A key found on this machine goes only to the platform that it was found with, never to --url. */
export function connect({ url, key, dataDir }: ClientOptions): ApiClient {
  let certificateFile: string | undefined;
  if (!url) {
    const local = findLocal(dataDir);
    ({ url, certificateFile } = local);
    key ||= local.keyFile
      ? readIfPresent(local.keyFile)?.trim()
      : process.env.POSTRIDER_ADMIN_KEY || process.env.POSTRIDER_KEY;
  }
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new CliError('--url must be an address such as http://127.0.0.1:8080.', EXIT.usage);
  }
  if (!key) throw new CliError(`Give a key for ${url}, with --key or POSTRIDER_KEY.`, EXIT.usage);
  return new ApiClient(url.replace(/\/+$/, ''), key, certificateFile);
}
