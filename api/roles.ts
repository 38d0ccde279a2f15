// What viewers and operators may call. A route that is not listed here is for administrators alone.
import type { Role } from '../core/domain/user';
import type { Route } from './route';

const readSettings = (...kinds: string[]): string[] =>
  kinds.flatMap((kind) => [`GET /v1/${kind}`, `GET /v1/${kind}/{name}`]);

const actions = (path: string, ...names: string[]): string[] => names.map((name) => `POST ${path}/${name}`);

/** These change nothing but the caller's own password, and their replies are masked. */
export const VIEWER_ROUTES = [
  'GET /v1/me',
  'PUT /v1/me/password',
  'GET /v1/system',
  'GET /v1/alerts',
  'GET /v1/archives',
  'GET /v1/archives/{month}',
  'GET /v1/messages',
  'GET /v1/messages/{id}',
  'GET /v1/stats',
  'GET /v1/stats/breakdown',
  'GET /v1/stats/export',
  'GET /v1/stats/live',
  'GET /v1/campaigns',
  'GET /v1/campaigns/{id}',
  'GET /v1/campaigns/{id}/recipients',
  'POST /v1/preview',
  'GET /v1/inbound',
  'GET /v1/inbound/{id}',
  'GET /v1/inbound/{id}/conversation',
  'GET /v1/subscriptions',
  'GET /v1/opt-outs',
  'GET /v1/opt-outs/{number}',
  'GET /v1/consents',
  'GET /v1/runs',
  'GET /v1/runs/{id}',
  'GET /v1/runs/{id}/steps/{step}/units',
  'GET /v1/pipelines/{name}/state',
  'GET /v1/numbers',
  'GET /v1/numbers/{number}',
  'GET /v1/numbers/report',
  ...readSettings('channels', 'categories', 'forbidden-periods', 'templates', 'receipt-codes', 'prefixes', 'holds'),
  ...readSettings('alert-rules', 'inbound-rules', 'keywords', 'pipelines', 'clients', 'retention'),
];

/**
 * The day's work: all that sends or stops messages, and nothing that sets rules or runs new SQL. Nor a batch, which
 * would be a campaign without its approval.
 */
export const OPERATOR_ROUTES = [
  'POST /v1/messages',
  'GET /v1/messages/export',
  'GET /v1/proof',
  ...actions('/v1/messages', '{id}/cancel', 'cancel', 'retry', 'release', 'drop'),
  'PUT /v1/holds/{name}',
  'DELETE /v1/holds/{name}',
  ...actions('/v1/channels/{name}', 'pause', 'drain', 'resume', 'test'),
  'PUT /v1/templates/{name}',
  'POST /v1/campaigns',
  'PUT /v1/campaigns/{id}',
  'DELETE /v1/campaigns/{id}',
  'PUT /v1/campaigns/{id}/recipients',
  'PUT /v1/campaigns/{id}/recipients/pages/{page}',
  'GET /v1/campaigns/{id}/rejects',
  'GET /v1/campaigns/{id}/report',
  ...actions('/v1/campaigns/{id}', 'recipients', 'test', 'approve', 'schedule', 'start'),
  ...actions('/v1/campaigns/{id}', 'pause', 'resume', 'cancel', 'follow-up'),
  'POST /v1/demo/texts',
  'POST /v1/subscriptions',
  'DELETE /v1/subscriptions',
  'POST /v1/subscriptions/import',
  'PUT /v1/opt-outs/{number}',
  'DELETE /v1/opt-outs/{number}',
  ...actions('/v1/pipelines/{name}', 'runs', 'backfill'),
  ...actions('/v1/runs/{id}', 'resume', 'cancel', 'approve', 'steps/{step}/skip', 'steps/{step}/changes/send'),
  'GET /v1/runs/{id}/steps/{step}/changes',
  'PUT /v1/numbers/{number}',
  'DELETE /v1/numbers/{number}',
  'GET /v1/numbers/barred.csv',
  'GET /v1/numbers/report.csv',
  ...actions('/v1/numbers', 'block-list', 'answers', 'review', '{number}/lift'),
];

const LEAST_ROLES = new Map<string, Role>([
  ...VIEWER_ROUTES.map((name) => [name, 'viewer'] as const),
  ...OPERATOR_ROUTES.map((name) => [name, 'operator'] as const),
]);

export const leastRole = ({ method, path }: Route): Role => LEAST_ROLES.get(`${method} ${path}`) ?? 'admin';
