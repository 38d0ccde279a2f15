import { z } from 'zod';
import { LOGIN_PROBLEMS } from '../../core/carriers/login-trial';
import { testChannel } from '../../core/services/test-channel';
import { route } from '../route';

export const channelTestRoute = route({
  method: 'POST',
  path: '/v1/channels/{name}/test',
  summary: 'Find out whether a channel can log in to its carrier, and if not, why. No message is sent',
  reply: z.object({
    ok: z.boolean(),
    problem: z.enum(LOGIN_PROBLEMS).optional(),
    message: z.string(),
    through: z.enum(['gateway', 'login']).describe('The link that a gateway holds, or else a login of its own'),
    warnings: z.array(z.string()),
  }),
  handle: ({ core, client, params }) => testChannel(core, client, params.name ?? ''),
});
