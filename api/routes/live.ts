import { z } from 'zod';
import { SECOND_MS } from '../../core/domain/duration';
import { instantSchema } from '../../core/domain/instant';
import { readSamples, SAMPLES_KEPT_MS, takeSample, type Sample } from '../../core/store/traffic';
import { route } from '../route';

/** A shorter span would give a rate that is mostly noise. */
const SHORTEST_MS = 2 * SECOND_MS;

const spanSchema = z.object({
  until: instantSchema,
  seconds: z.number().describe('How long the span is: about 10, and less for the last'),
  accepted: z.int(),
  parts: z.int().describe('Submitted to carriers'),
  delivered: z.int(),
  failed: z.int(),
});

export const liveRoute = route({
  method: 'GET',
  path: '/v1/stats/live',
  summary: 'What happened in each few seconds of the last half hour, oldest first',
  reply: z.object({ items: z.array(spanSchema) }),
  async handle({ core: { db, zone } }) {
    const stored = await readSamples(db, Date.now() - SAMPLES_KEPT_MS);
    const now = await takeSample(db);
    const samples = [...stored.filter(({ at }) => at <= now.at - SHORTEST_MS), now];
    const items = samples.slice(1).map((sample, index) => {
      // A total steps back when a failed message is sent again, or a claimed part is handed back.
      const rise = (of: keyof Sample): number => Math.max(0, sample[of] - (samples[index] as Sample)[of]);
      const [accepted, parts, delivered, failed] = [rise('accepted'), rise('parts'), rise('delivered'), rise('failed')];
      return { until: zone.format(sample.at), seconds: rise('at') / SECOND_MS, accepted, parts, delivered, failed };
    });
    return { items };
  },
});
