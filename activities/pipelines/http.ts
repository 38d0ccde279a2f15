import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { z } from 'zod';
import { addressOf } from '../../core/domain/pipelines/definition';
import { runParamsSchema, type JobInput } from '../../core/domain/pipelines/job';
import { checked } from '../../core/domain/refusal';
import { safeLookup } from '../../core/services/http-caller';
import { secretKey } from '../../core/store/settings';
import type { StepWork } from './step-work';

const MAX_REPLY_BYTES = 16 * 2 ** 20;

const replySchema = z.object({
  code: z.int32(),
  message: z.string().nullish(),
  params: runParamsSchema.nullish(),
  rows: z.array(z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))).nullish(),
  cursor: z.string().max(4096).nullish(),
});
export type HttpReply = z.output<typeof replySchema>;

async function readReply(response: IncomingMessage): Promise<HttpReply> {
  const { statusCode = 0 } = response;
  if (statusCode >= 300) throw new Error(`The answer was HTTP ${statusCode}`);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) throw new Error('The answer is over 16 MB');
    chunks.push(chunk);
  }
  try {
    return checked(replySchema, JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks))));
  } catch (cause) {
    throw new Error(`The answer is not {code, message} in JSON: ${(cause as Error).message}`, { cause });
  }
}

export interface HttpCall {
  url: string;
  input: JobInput;
  /** Tells this call from the step's others. Retries, crashes and resumes keep the key; a rerun changes it. */
  key: string | number;
  cursor?: string;
  limitMs?: number;
}

/** A new password reaches an open run, but only for an address that the pipeline still has. */
function sealedPasswordFor({ core, run }: StepWork, url: string): string | null | undefined {
  const { settings, secrets } = core.cache.stored;
  const name = run.pipeline ?? '';
  const isCurrent = settings.pipelines.get(name)?.steps.some((step) => addressOf(step) === url);
  return isCurrent ? secrets.get(secretKey('pipelines', name)) : run.sealedPassword;
}

/** Not `fetch`, which gives up on an answer after five minutes. Redirects are not followed. */
export function callHttp(work: StepWork, { url, input, key, cursor, limitMs }: HttpCall): Promise<HttpReply> {
  const { core, run, held } = work;
  return work.timed(async (signal, startClock) => {
    startClock();
    const sealed = sealedPasswordFor(work, url);
    const headers = {
      'content-type': 'application/json',
      'idempotency-key': [run.id, held.position, held.generation, key].join('.'),
      ...(sealed && { authorization: `Bearer ${core.vault.open(sealed)}` }),
    };
    const request = (/^https/i.test(url) ? https : http).request(url, {
      method: 'POST',
      headers,
      signal,
      agent: false,
      lookup: safeLookup,
    });
    request.on('error', () => undefined);
    request.end(`{"params":${input.json}${cursor === undefined ? '' : `,"cursor":${JSON.stringify(cursor)}`}}`);
    try {
      const [response] = (await once(request, 'response')) as [IncomingMessage];
      return await readReply(response);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      request.destroy();
    }
  }, limitMs);
}
