// Each operation is a JSON route under another spelling, so keys, rights, limits and checks are the same by construction.
import type { IncomingMessage } from 'node:http';
import type { PublicEvent } from '../../core/domain/event';
import { Refusal } from '../../core/domain/refusal';
import { authenticate, bearerKey, type Caller } from '../access';
import { xmlReader } from '../body';
import { isHttps } from '../cookies';
import { problemOf } from '../problem';
import type { Call, Route } from '../route';
import { routes } from '../routes';
import { perform, sendText, setRetryAfter } from '../serve';
import { wsdlAt, type Operation } from './wsdl';
import { escape, readCall, writeFault, writeReply, type Fields } from './xml';

const XML = 'text/xml; charset=utf-8';
const ROUTES = new Map(routes.map((route) => [`${route.method} ${route.path}`, route]));
const readXml = xmlReader('16MB');

type Ask = (
  name: string,
  given: { params?: Record<string, string>; query?: Fields; body?: unknown },
) => Promise<Fields>;

/** Generated clients often write a field that was not set as an empty element. */
const filled = (fields: unknown): Fields =>
  Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== '' && value !== null));

function newMessageOf(given: unknown): Fields {
  const { param, ...message } = filled(given);
  const params = (param as ({ name?: string; value?: string } | null)[] | undefined)?.map((one) => [
    one?.name,
    one?.value,
  ]);
  return { ...message, params: params && (Object.fromEntries(params) as Fields) };
}

const FEED_TYPES = ['message.status', 'message.received'];

const OPERATIONS: Record<Operation, (input: Fields, ask: Ask, caller: Caller) => Promise<Fields>> = {
  Send({ message }, ask) {
    if (Array.isArray(message)) throw Refusal.of('message', 'must be given once; SendBatch takes many');
    return ask('POST /v1/messages', { body: newMessageOf(message) });
  },

  async SendBatch({ message = [] }, ask) {
    const { results } = await ask('POST /v1/messages/batch', {
      body: { messages: (message as unknown[]).map(newMessageOf) },
    });
    return { result: results };
  },

  async QueryStatus({ id, reference }, ask, caller) {
    if ((id === undefined) === (reference === undefined))
      throw Refusal.of('id', 'or reference must be given, and not both');
    if (typeof id === 'string') return { message: await ask('GET /v1/messages/{id}', { params: { id } }) };
    const { items } = await ask('GET /v1/messages', { query: { reference: reference ?? id, client: caller.name } });
    const [message] = items as Fields[];
    if (!message) throw new Refusal('not_found', 'There is no message with this reference');
    return { message };
  },

  async ReadEvents({ type = [], ...query }, ask) {
    const given = (type as string[]).filter((one) => one !== '');
    if (given.some((one) => !FEED_TYPES.includes(one)))
      throw Refusal.of('type', `must be one of: ${FEED_TYPES.join(', ')}`);
    const { items, ...page } = await ask('GET /v1/events', {
      query: { ...query, types: given.length > 0 ? given : FEED_TYPES },
    });
    const event = (items as PublicEvent[]).map(({ data, ...head }) => ({
      ...head,
      [head.type === 'message.status' ? 'status' : 'received']: data,
    }));
    return { ...page, event };
  },
};

/** Every SOAP toolkit can send HTTP Basic, and some can send nothing else. The user name is ignored. */
function basicKey({ headers }: IncomingMessage): string | undefined {
  const credentials = /^basic +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  return (
    credentials &&
    Buffer.from(credentials, 'base64')
      .toString()
      .replace(/^[^:]*:/, '')
  );
}

export async function serveSoap(call: Call<unknown, unknown>): Promise<void> {
  const { core, request, response } = call;
  try {
    const caller = await authenticate(core, request, bearerKey(request) ?? basicKey(request));
    const ask: Ask = async (name, { params = {}, query = {}, body }) => {
      const route = ROUTES.get(name) as Route;
      const given = { params, query, readBody: () => body, headers: request.headers, request, response };
      return (await perform(route, call, caller, given)) as Fields;
    };
    const { operation, input } = await readCall(((await readXml(request, response)) as string | undefined) ?? '');
    sendText(response, 200, XML, await writeReply(operation, await OPERATIONS[operation](filled(input), ask, caller)));
  } catch (error) {
    const problem = problemOf(error);
    setRetryAfter(response, problem);
    // SOAP 1.1 sends every fault as a 500, but many toolkits give their password only when challenged.
    if (problem.status === 401) response.setHeader('www-authenticate', 'Basic realm="Postrider"');
    sendText(response, problem.status === 401 ? 401 : 500, XML, await writeFault(problem));
  }
}

/** The service's address is the one that the caller used to reach it. */
export function sendWsdl({ headers, response }: Call<unknown, unknown>): void {
  const scheme = isHttps(response.req) ? 'https' : 'http';
  sendText(response, 200, XML, wsdlAt(escape(`${scheme}://${headers.host ?? 'localhost'}/soap`)));
}
