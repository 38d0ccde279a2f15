import { QueryClient } from '@tanstack/react-query';
import type { components, paths } from 'api-types';
import createClient, { createQuerySerializer } from 'openapi-fetch';
import createHooks from 'openapi-react-query';

type Json<Holder> = Holder extends { content: { 'application/json': infer Value } } ? Value : never;
type Method = 'get' | 'post' | 'put' | 'delete';

export type Path = keyof paths;
export type Reply<P extends Path, M extends Method = 'get'> = paths[P][M] extends { responses: infer Replies }
  ? Json<Replies[keyof Replies]>
  : never;
export type Item<P extends Path> = Reply<P> extends { items: (infer One)[] } ? One : never;
export type Body<P extends Path, M extends Method = 'post'> = paths[P][M] extends { requestBody: infer Given }
  ? Json<Given>
  : never;
export type Query<P extends Path, M extends Method = 'get'> = paths[P][M] extends { parameters: { query?: infer Q } }
  ? NonNullable<Q>
  : never;

type Problem = components['responses']['Problem']['content']['application/problem+json'];

export class ApiError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

/** A refusal that the page itself makes, shown as the API's are. */
export const refusalOf = (field: string, message: string): ApiError =>
  new ApiError({ status: 422, title: '', code: 'invalid', detail: message, errors: [{ field, message }] });

export const statusOf = (error: unknown): number | undefined =>
  error instanceof ApiError ? error.problem.status : undefined;

/** A reply's data, or null where it is refused with this status. */
export async function orNull<Data>(status: number, request: Promise<{ data?: Data }>): Promise<Data | null> {
  try {
    return (await request).data!;
  } catch (error) {
    if (statusOf(error) !== status) throw error;
    return null;
  }
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // An intranet can work while the browser believes itself offline.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && (statusOf(error) ?? 500) >= 500 },
    mutations: { networkMode: 'always' },
  },
});

export const ME = ['get', '/v1/me'];

export const queryString = createQuerySerializer({ array: { style: 'form', explode: false } });

/** For changes: `await http.POST(path, {params, body})`. A refusal is thrown as an ApiError. */
export const http = createClient<paths>({ headers: { 'X-Postrider-Console': '1' }, querySerializer: queryString });

/** Longer than the slowest page takes to refresh, so that scrolling it counts too. */
const ATTENDED_MS = 20_000;
/** When the person last did something. Opening the page is the first. */
let actedAt = Date.now();
for (const type of ['pointerdown', 'keydown', 'wheel'])
  addEventListener(type, () => (actedAt = Date.now()), { capture: true, passive: true });

http.use({
  onRequest({ request }) {
    // Or a page that refreshes itself would keep its session alive at an empty desk.
    if (Date.now() - actedAt > ATTENDED_MS) request.headers.set('X-Postrider-Unattended', '1');
  },
  async onResponse({ response, schemaPath }) {
    if (response.ok) return;
    const { status, statusText, headers } = response;
    // The session has ended, and asking who we are brings up the sign-in page.
    if (status === 401 && schemaPath !== ME[1]) void queryClient.invalidateQueries({ queryKey: ME });
    throw new ApiError(
      headers.get('content-type')?.includes('problem+json')
        ? ((await response.json()) as Problem)
        : { status, title: statusText, code: 'proxy', detail: `HTTP ${status} ${statusText}` },
    );
  },
});

export interface FileBody {
  body: never;
  bodySerializer: () => Blob;
  headers: Record<string, string>;
}

/** What makes a request's body of a file: `http.POST(path, { params, ...asBody(file) })`. The API tells its format. */
export const asBody = (file: Blob): FileBody => ({
  body: file as never,
  bodySerializer: () => file,
  headers: { 'Content-Type': 'application/octet-stream' },
});

/** For reading: `api.useQuery('get', path, {params})`. */
export const api = createHooks(http);

/** Reads again everything that is on the screen. */
export const refresh = (): Promise<void> => queryClient.invalidateQueries();
