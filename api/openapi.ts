import { z } from 'zod';
import { eventSchema } from '../core/domain/event';
import { scopeOf } from './access';
import { problemSchema } from './problem';
import { leastRole } from './roles';
import type { Route } from './route';

const schemaOf = (schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.BaseSchema => ({
  ...z.toJSONSchema(schema, { io }),
  $schema: undefined,
});

function parametersOf({ path, query, headers = {} }: Route): object[] {
  const { properties = {}, required = [] } = query ? schemaOf(query, 'input') : {};
  const text = { type: 'string' };
  return [
    ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: 'path', required: true, schema: text })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
    ...Object.entries(headers).map(([name, description]) => ({ name, in: 'header', description, schema: text })),
  ];
}

function rightsOf(route: Route): string {
  const scope = scopeOf(route);
  const staff = `Needs an administrator's key, or a user with the role \`${leastRole(route)}\`.`;
  if (scope === 'subscriptions') return `${staff} A client with \`subscriptions\` may call it for its own categories.`;
  return scope ? `${staff} A client's key may call it for the client's own messages and campaigns.` : staff;
}

const tagOf = ({ path }: Route): string => /^\/v1\/([^/]+)/.exec(path)?.[1] ?? 'other';

function deliveryOperation(): object {
  const schema = schemaOf(z.object({ events: z.array(eventSchema) }), 'output');
  return {
    summary: 'What a webhook is sent, signed as Standard Webhooks describes',
    security: [],
    requestBody: { content: { 'application/json': { schema } } },
    responses: { '2XX': { description: 'Taken. Any other answer is retried' } },
  };
}

function operationOf(route: Route): object {
  const { summary, open, reply, produces, status = reply || produces ? 200 : 204 } = route;
  const body = route.documentedBody ?? route.body;
  const consumed = body
    ? { 'application/json': { schema: schemaOf(body, 'input') } }
    : route.consumes && Object.fromEntries(route.consumes.map((type) => [type, {}]));
  const content = reply
    ? { 'application/json': { schema: schemaOf(reply, 'output') } }
    : produces && { [produces]: {} };
  return {
    tags: [tagOf(route)],
    summary,
    description: open ? undefined : rightsOf(route),
    security: open && [],
    parameters: parametersOf(route),
    requestBody: consumed && { required: true, content: consumed },
    responses: { [status]: { description: 'Done', content }, default: { $ref: '#/components/responses/Problem' } },
  };
}

export function openApiDocument(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) (paths[route.path] ??= {})[route.method.toLowerCase()] = operationOf(route);
  const problem = { 'application/problem+json': { schema: schemaOf(problemSchema, 'output') } };
  return {
    openapi: '3.1.0',
    info: { title: 'Postrider', version: '1', license: { name: 'MIT', identifier: 'MIT' } },
    security: [{ key: [] }],
    paths,
    webhooks: { events: { post: deliveryOperation() } },
    components: {
      securitySchemes: { key: { type: 'http', scheme: 'bearer' } },
      responses: { Problem: { description: 'What went wrong', content: problem } },
    },
  };
}
