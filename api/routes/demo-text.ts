// The console's handset. The demo's carriers live in its launcher, which a page cannot reach.
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { textSchema } from '../../core/domain/names';
import { phoneSchema } from '../../core/domain/phone';
import { Refusal } from '../../core/domain/refusal';
import { post } from '../../core/services/http-caller';
import { readNumber } from '../../core/store/number-records';
import { viewNumber } from '../number-view';
import { route } from '../route';

export const demoTextRoute = route({
  method: 'POST',
  path: '/v1/demo/texts',
  summary: 'In the demo: text the platform as a customer, through a simulated carrier',
  body: z.strictObject({ from: phoneSchema, text: textSchema(500) }),
  async handle({ core, body: { from, text } }) {
    const { handsetFile } = core.settings;
    if (!handsetFile) throw new Refusal('wrong_state', 'Only the demo has a handset');
    const { url, key } = JSON.parse(await readFile(handsetFile, 'utf8')) as { url: string; key: string };
    const { servedBy: carrier } = viewNumber(await readNumber(core.db, from, Date.now()), core.rules);
    const reply = await post(url, {
      headers: { authorization: `Bearer ${key}` },
      body: JSON.stringify({ from, text, carrier, waitMs: 0 }),
      signal: AbortSignal.timeout(10_000),
    });
    if (reply.status !== 200) throw new Refusal('wrong_state', 'The simulated carrier did not take the text');
  },
});
