import { z } from 'zod';
import { nameSchema } from '../../core/domain/names';
import { previewer, previewOn } from '../../core/domain/preview';
import { checked, Refusal } from '../../core/domain/refusal';
import {
  fillWithParams,
  paramsSchema,
  requireOneWording,
  TEMPLATE_STATES,
  templateReferenceSchema,
  templateSchema,
  Wording,
  wordingSchema,
  type Template,
} from '../../core/domain/template';
import type { Core } from '../../core/services/core';
import { moveTemplate, noSuchTemplate, putTemplate } from '../../core/services/templates';
import { route } from '../route';

const versionSchema = z.object({
  version: z.int(),
  state: z.enum(TEMPLATE_STATES),
  text: z.string(),
  signature: z.string().optional(),
  description: z.string().optional(),
  variables: z.array(z.string()),
});

const viewSchema = z.object({
  name: z.string(),
  ...versionSchema.shape,
  inUse: z.int().optional().describe('The version that a send by name gets'),
  versions: z.array(versionSchema),
});

export const previewSchema = z.object({
  text: z.string().describe('As the handset shows it'),
  encoding: z.enum(['gsm', 'ascii', 'ucs2', 'gbk']),
  characters: z.int(),
  parts: z.int(),
});

function versionView(template: Template): z.output<typeof versionSchema> {
  const { version, state, text, signature, description, wording } = template;
  const { variables } = wording;
  return { version, state, text, signature: signature ?? undefined, description: description ?? undefined, variables };
}

/** Headed by the version that the reference names, or else by the newest. */
function viewOf({ rules: { templates } }: Core, reference: string): z.output<typeof viewSchema> {
  const shown = templates.versionsOf(reference).at(-1);
  if (!shown) throw noSuchTemplate(reference);
  const { name } = shown;
  const inUse = templates.inUse(name)?.version;
  return { name, ...versionView(shown), inUse, versions: templates.versionsOf(name).map(versionView) };
}

const MOVES = [
  ['approve', 'Approve the newest version of a template, or the one of `name@3`'],
  ['retire', 'Retire every version of a template, or the one of `name@3`'],
] as const;

export const templateRoutes = [
  route({
    method: 'GET',
    path: '/v1/templates',
    summary: 'List the templates',
    reply: z.object({ items: z.array(viewSchema) }),
    async handle({ core }) {
      await core.cache.refresh();
      return { items: [...core.rules.templates.byName.keys()].sort().map((name) => viewOf(core, name)) };
    },
  }),

  route({
    method: 'GET',
    path: '/v1/templates/{name}',
    summary: 'Read a template, with its versions',
    reply: viewSchema,
    async handle({ core, params }) {
      await core.cache.refresh();
      return viewOf(core, params.name ?? '');
    },
  }),

  route({
    method: 'PUT',
    path: '/v1/templates/{name}',
    summary: 'Create a template, or add a draft version to it',
    body: templateSchema,
    reply: viewSchema,
    async handle({ core, client, params, body }) {
      const name = checked(nameSchema, params.name, 'name');
      await putTemplate(core, client, name, body);
      return viewOf(core, name);
    },
  }),

  ...MOVES.map(([action, summary]) =>
    route({
      method: 'POST',
      path: `/v1/templates/{name}/${action}`,
      summary,
      reply: viewSchema,
      async handle({ core, client, params: { name = '' } }) {
        await moveTemplate(core, client, name, action);
        return viewOf(core, name);
      },
    }),
  ),

  route({
    method: 'POST',
    path: '/v1/preview',
    summary: 'See the final text, its encoding and its parts. Sends nothing',
    body: z
      .strictObject({
        text: wordingSchema.nullish(),
        template: templateReferenceSchema.nullish(),
        params: paramsSchema.nullish(),
      })
      .superRefine(requireOneWording),
    reply: previewSchema
      .extend({ channels: z.array(previewSchema.extend({ name: z.string() })) })
      .describe('On the channel that needs the most parts, and then on each'),
    async handle({ core, body }) {
      await core.cache.refresh();
      const { templates, settings } = core.rules;
      const source = body.template == null ? { wording: new Wording(body.text ?? '') } : templates.find(body.template);
      const text = source instanceof Refusal ? source : fillWithParams(source.wording, body.params);
      if (text instanceof Refusal) throw text;
      const channels = [...settings.channels].map(([name, channel]) => ({ name, ...previewOn(channel, text) }));
      return { ...previewer(settings.channels.values())(text), channels };
    },
  }),
];
