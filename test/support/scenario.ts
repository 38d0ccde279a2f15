// A platform with simulated carriers, and the steps that most tests take.
import { numberKey } from '../../core/carriers/simulator/handsets';
import {
  startSimulator,
  type Fate,
  type Script,
  type Simulator,
  type SimulatorOptions,
} from '../../core/carriers/simulator/simulator';
import { startPlatform, type Platform, type PlatformOptions } from './platform';
import { query } from './servers';
import { until } from './until';

export const ALL_DAY = ['00:00-24:00'];

type Settings = Record<string, unknown>;

/** A list gives the fates of a number's submits in turn; those past its end, and gaps, are left to the faults. */
export type NumberScript = (Partial<Fate> | undefined)[] | Script;

export interface Sending extends Settings {
  category: string;
  to?: string;
  text?: string;
  script?: NumberScript;
}

export type TestChannel = Simulator & { name: string; settings: Settings };

export class Scenario {
  #serial = 0;
  readonly #carriers: Simulator[] = [];
  readonly #scripts = new Map<string, Script>();

  constructor(readonly platform: Platform) {}

  /** A number that this scenario has not used, as E.164. */
  number() {
    return `+86139${String(++this.#serial).padStart(8, '0')}`;
  }

  /** A channel to a new simulator, on an account of its own. It takes any category that has no planned channels. */
  async addChannel(settings: Settings & { name?: string } = {}, options: SimulatorOptions = {}): Promise<TestChannel> {
    const { name = `channel${++this.#serial}`, ...rest } = settings;
    const carrier = await startSimulator(options);
    this.#carriers.push(carrier);
    carrier.setScript((part) => this.#scripts.get(numberKey(part.to))?.(part));
    const all = {
      protocol: 'smpp',
      host: '127.0.0.1',
      port: carrier.port,
      account: name,
      password: 'secret',
      sender: '10690001',
      ratePerSecond: 1000,
      window: 32,
      ...rest,
    };
    await this.platform.call('PUT', `/v1/channels/${name}`, all);
    await this.untilChannel(name, rest.paused ? 'paused' : 'up');
    return Object.assign(carrier, { name, settings: all });
  }

  /** Open all day, with prompt resends. The receipt timeout is long, so a test of silence gives its own. Returns the name. */
  async addCategory(settings: Settings & { name?: string; resend?: Settings } = {}) {
    const { name = `category${++this.#serial}`, resend, ...rest } = settings;
    await this.platform.call('PUT', `/v1/categories/${name}`, {
      priority: 'medium',
      hours: ALL_DAY,
      receiptTimeout: '60s',
      resend: { every: '200ms', hours: ALL_DAY, ...resend },
      ...rest,
    });
    return name;
  }

  /** Decides what every carrier of this scenario does with the submits to one number. */
  script(number: string, script: NumberScript) {
    let submits = 0;
    this.#scripts.set(numberKey(number), Array.isArray(script) ? () => script[submits++] : script);
  }

  /** Sends one message, by default to a fresh number. */
  async send({ script, to = this.number(), text = 'Your bill is ready', ...rest }: Sending) {
    if (script) this.script(to, script);
    const { id, status } = await this.platform.call('POST', '/v1/messages', { to, text, ...rest });
    return { id: id as string, status: status as string, to, text };
  }

  /** Sends a batch, to a fresh number each. */
  async sendMany(count: number, sending: Sending | ((index: number) => Sending)) {
    const messages = Array.from({ length: count }, (_, index) => {
      const one = typeof sending === 'function' ? sending(index) : sending;
      const { script, to = this.number(), text = 'Your bill is ready', ...rest } = one;
      if (script) this.script(to, script);
      return { to, text, ...rest };
    });
    const { results } = await this.platform.call('POST', '/v1/messages/batch', { messages });
    return messages.map(({ to, text }, index) => {
      if (results[index].error) throw new Error(`message ${index} was refused: ${results[index].error.detail}`);
      return { id: results[index].id as string, to, text };
    });
  }

  read(id: string) {
    return this.platform.call('GET', `/v1/messages/${id}`);
  }

  /** Waits until a message has these fields, and returns it. */
  untilMessage(id: string, fields: Settings, limitMs?: number) {
    return this.#untilMatch(`/v1/messages/${id}`, fields, limitMs);
  }

  untilStatus(id: string, status: string, limitMs?: number) {
    return this.untilMessage(id, { status }, limitMs);
  }

  untilChannel(name: string, state: string, limitMs?: number) {
    return this.#untilMatch(`/v1/channels/${name}`, { state }, limitMs);
  }

  /** Messages by status, in one category or in all. Unlike `read`, this does not hurry their workflows. */
  async counts(category?: string): Promise<Record<string, number>> {
    const rows = await this.sql(
      'SELECT status, count(*)::int FROM messages WHERE $1::text IS NULL OR category = $1 GROUP BY 1',
      [category],
    );
    return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
  }

  /** Waits for exact counts, such as `{ delivered: 100 }`. */
  async untilCounts(counts: Record<string, number>, category?: string, limitMs?: number) {
    const check = async () => {
      expect(await this.counts(category)).toMatchObject(counts);
      return true;
    };
    await until(`the counts ${JSON.stringify(counts)}`, check, limitMs);
  }

  /** A message's workflow, once it has started. */
  async workflow(id: string) {
    const handle = this.platform.temporal().workflow.getHandle((await this.read(id)).workflowId);
    await until(`the workflow of ${id}`, () => handle.describe());
    return handle;
  }

  sql(text: string, values?: unknown[]) {
    return query(this.platform.databaseUrl, text, values);
  }

  /** Until the relay has nothing left to tell the message's workflow. */
  async untilRelayed(id: string) {
    const NOTES = `SELECT 1 FROM relay_notes WHERE message_id = $1
      UNION ALL SELECT 1 FROM packed_notes WHERE $1 = ANY(message_ids)`;
    await until('the relay to be done', async () => (await this.sql(NOTES, [id])).length === 0);
  }

  async stop() {
    await this.platform.stop();
    await Promise.all(this.#carriers.map((carrier) => carrier.stop()));
  }

  #untilMatch(route: string, fields: Settings, limitMs?: number) {
    const check = async () => {
      const found = await this.platform.call('GET', route);
      expect(found).toMatchObject(fields);
      return found;
    };
    return until(`${route} to have ${JSON.stringify(fields)}`, check, limitMs);
  }
}

export const startScenario = async (options?: PlatformOptions) => new Scenario(await startPlatform(options));
