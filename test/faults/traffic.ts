// A billing system, an outage system and a campaign, all at work at once.
import { setTimeout as sleep } from 'node:timers/promises';
import { csv } from '../campaigns/helpers';
import { until } from '../support/until';
import type { Cluster } from './cluster';

export interface Notice {
  to: string;
  text: string;
  isUrgent: boolean;
  /** Both are known once a 2xx reply has come. A campaign's rows have neither. */
  id?: string;
  acceptedAt?: number;
}

const SINGLES = 12;
const BATCHES = 3;
const BATCH = 20;
const URGENT = 6;
const CAMPAIGN_ROWS = 30;
const REPLY_MS = 15_000;

export class Traffic {
  readonly notices: Notice[] = [];
  readonly campaigns: string[] = [];
  /** Requests that a listening API took and did not answer with a 2xx. */
  readonly failures: string[] = [];
  #turn = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly categories: { bulk: string; urgent: string },
  ) {}

  /** About a hundred messages over `ms`, each offered again until it is accepted. */
  async flow(ms: number) {
    const spread = (count: number, send: () => Promise<unknown>) =>
      Array.from({ length: count }, (_, index) => sleep((index * ms) / count).then(send));
    await Promise.all([
      ...spread(BATCHES, () => this.batch()),
      ...spread(SINGLES, () => this.single(false)),
      ...spread(URGENT, () => this.single(true)),
      this.#campaign(),
    ]);
  }

  async single(isUrgent: boolean) {
    const notice = this.#notice(isUrgent);
    const { id } = await this.#insist('POST', '/v1/messages', this.#bodyOf(notice));
    return Object.assign(notice, { id, acceptedAt: Date.now() });
  }

  async batch(size = BATCH) {
    const notices = Array.from({ length: size }, () => this.#notice(false));
    const messages = notices.map((notice) => this.#bodyOf(notice));
    const { results } = await this.#insist('POST', '/v1/messages/batch', { messages });
    notices.forEach((notice, index) => Object.assign(notice, { id: results[index].id, acceptedAt: Date.now() }));
  }

  /** A request that is cheap enough to make all the time. */
  look() {
    return this.#insist('GET', '/v1/system');
  }

  async #campaign() {
    const rows = Array.from({ length: CAMPAIGN_ROWS }, () => this.#notice(false));
    const draft = { name: 'Bills', category: this.categories.bulk, text: '${words}' };
    const { id } = await this.#insist('POST', '/v1/campaigns', draft);
    this.campaigns.push(id);
    const list = csv('phone,words', ...rows.map(({ to, text }) => `${to},${text}`));
    await this.#insist('PUT', `/v1/campaigns/${id}/recipients`, list);
    await this.#insist('POST', `/v1/campaigns/${id}/start`);
  }

  /** One in ten has three parts. */
  #notice(isUrgent: boolean) {
    const index = this.notices.length;
    const text = `Bill ${index}${index % 10 === 0 ? '电费'.repeat(75) : ''}`;
    this.notices.push({ to: this.cluster.scenario.number(), text, isUrgent });
    return this.notices[index];
  }

  #bodyOf({ to, text, isUrgent }: Notice) {
    return { to, text, reference: to, category: isUrgent ? this.categories.urgent : this.categories.bulk };
  }

  /** Takes the APIs in turn, as a load balancer does, and so passes over one that refuses the connection. */
  #insist(method: string, route: string, body?: object): Promise<any> {
    const attempt = async () => {
      const { urls, scenario } = this.cluster;
      const reply = await fetch(urls[this.#turn++ % urls.length] + route, {
        method,
        headers: { authorization: `Bearer ${scenario.platform.key}` },
        body: Buffer.isBuffer(body) ? body : JSON.stringify(body),
        signal: AbortSignal.timeout(REPLY_MS),
      });
      if (!reply.ok) throw new Error(`${reply.status} ${await reply.text()}`);
      return reply.json();
    };
    const noteFailure = async (error: any) => {
      if (error.cause?.code !== 'ECONNREFUSED')
        this.failures.push(`${method} ${route}: ${error.cause ?? error.message}`);
      await sleep(200);
      throw error;
    };
    return until(`${method} ${route} to be accepted`, () => attempt().catch(noteFailure), 120_000);
  }
}
