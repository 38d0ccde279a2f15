import { z } from 'zod';
import { instantSchema } from '../../core/domain/instant';
import { endHold, readHeld } from '../../core/services/restores';
import { route, type Route } from '../route';

const heldSchema = z.object({
  messages: z.int().describe('Their `reason` is `restored` while they are held'),
  campaigns: z.array(z.uuid()),
  runs: z.array(z.uuid()),
});
export type HeldView = z.output<typeof heldSchema>;

const restoreSchema = z.object({
  held: heldSchema
    .extend({ since: instantSchema, cause: z.string() })
    .optional()
    .describe('Absent if there is no hold'),
});
export type RestoreView = z.output<typeof restoreSchema>;

const endRoute = (how: 'release' | 'cancel', summary: string): Route =>
  route({
    method: 'POST',
    path: `/v1/restore/${how}`,
    summary,
    // Ignoring a filter or a `dryRun` would do what the caller meant to prevent.
    query: z.strictObject({}),
    body: z.strictObject({}).optional(),
    reply: heldSchema,
    handle: ({ core, client }) => endHold(core, client, how),
  });

export const restoreRoutes = [
  route({
    method: 'GET',
    path: '/v1/restore',
    summary: 'What is held because the database was restored',
    reply: restoreSchema,
    async handle({ core }) {
      const held = await readHeld(core);
      if (!held) return {};
      const { at, cause, messages, campaigns, runs } = held;
      return { held: { since: core.zone.format(at), cause, messages, campaigns, runs } };
    },
  }),
  endRoute('release', 'Let all go that is held after a restore, though some of it may have gone already'),
  endRoute('cancel', 'Cancel all that is held after a restore, though some of it may never have gone'),
];
