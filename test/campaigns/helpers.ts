import { request } from 'node:http';
import { parse } from 'csv-parse/sync';
import type { Scenario, TestChannel } from '../support/scenario';
import { until } from '../support/until';

export const csv = (...lines: string[]) => Buffer.from(lines.join('\n'));

/** A campaign, as a client of the API sees it. */
export function campaignOf(scenario: Scenario, id: string) {
  const path = `/v1/campaigns/${id}`;
  const { platform } = scenario;
  const campaign = {
    id,
    path,
    read: () => platform.call('GET', path),
    post: (action: string, body?: unknown, key = platform.key) =>
      platform
        .request('POST', `${path}/${action}`, body, { authorization: `Bearer ${key}` })
        .then((reply) => reply.body),
    upload: (file: Buffer, query = '') =>
      platform
        .request('PUT', `${path}/recipients${query}`, file, { 'content-type': 'text/csv' })
        .then((reply) => reply.body),

    /** An upload that the test writes and ends itself. */
    beginUpload() {
      const headers = { authorization: `Bearer ${platform.key}` };
      const sending = request(`${platform.url}${path}/recipients`, { method: 'PUT', headers });
      const status = new Promise((resolve) => {
        sending.on('response', (reply) => resolve(reply.resume().statusCode)).on('error', () => resolve('broken'));
      });
      return Object.assign(sending, { status });
    },

    download: async (name: string): Promise<Record<string, string>[]> =>
      parse(await platform.call('GET', `${path}/${name}`), { columns: true, bom: true }),

    until: (fields: object, limitMs?: number) =>
      until(
        `the campaign to have ${JSON.stringify(fields)}`,
        async () => {
          const found = await campaign.read();
          expect(found).toMatchObject(fields);
          return found;
        },
        limitMs,
      ),

    async workflow() {
      const handle = platform.temporal().workflow.getHandle(`campaign-${id}`);
      await until('the workflow', () => handle.describe());
      return handle;
    },

    /** In all of its lists, whole or not. */
    async storedRows(): Promise<number> {
      const sql = 'SELECT count(*)::int FROM campaign_rows JOIN campaign_lists ON list = id WHERE campaign = $1';
      return (await scenario.sql(sql, [id]))[0].count;
    },
  };
  return campaign;
}

/** A draft for some fresh numbers, or for none. */
export async function draft(scenario: Scenario, fields: object, count = 0) {
  const body = { name: 'Notice', text: 'template' in fields ? undefined : 'Power is off tomorrow', ...fields };
  const campaign = campaignOf(scenario, (await scenario.platform.call('POST', '/v1/campaigns', body)).id);
  const numbers = Array.from({ length: count }, () => scenario.number());
  if (count > 0) expect(await campaign.upload(csv('phone', ...numbers))).toMatchObject({ accepted: count });
  return { ...campaign, numbers };
}

export function submitsTo(carrier: TestChannel, numbers: string[]) {
  const wanted = new Set(numbers);
  return carrier.log.filter(({ to }) => wanted.has(`+${to}`)).length;
}
