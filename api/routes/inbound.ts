import { z } from 'zod';
import { instantSchema } from '../../core/domain/instant';
import { readInboundParts } from '../../core/store/inbound';
import { route } from '../route';

const partSchema = z.object({
  id: z.string(),
  at: instantSchema,
  channel: z.string(),
  from: z.string(),
  to: z.string(),
  text: z.string(),
  part: z.int().nullable().describe('Its place in a long message, from 1'),
  parts: z.int().nullable(),
});

export const inboundRoutes = [
  route({
    method: 'GET',
    path: '/v1/inbound-parts',
    summary: 'List the latest 200 texts from handsets, part by part as they came',
    reply: z.object({ items: z.array(partSchema) }),
    async handle({ core: { db, zone } }) {
      return { items: (await readInboundParts(db, 200)).map((part) => ({ ...part, at: zone.format(part.at) })) };
    },
  }),
];
