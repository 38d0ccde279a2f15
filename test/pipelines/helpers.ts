import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startScenario, type Scenario } from '../support/scenario';
import { freshDatabase, query } from '../support/servers';
import { until } from '../support/until';

// On a loaded machine a worker takes long to start, and these tests start several.
jest.setTimeout(180_000);
const PATIENCE_MS = 90_000;

export const DATE = '2027-01-31';

/** Each pipeline has a `tag` of its own. */
const SOURCE = `
CREATE TABLE done (id serial, tag text, date text, n int, params jsonb);
CREATE TABLE faults (tag text, n int);
CREATE TABLE gates (tag text);

CREATE FUNCTION pass_gate(tag text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  WHILE EXISTS (SELECT FROM gates WHERE gates.tag = pass_gate.tag) LOOP PERFORM pg_sleep(0.02); END LOOP;
END $$;

CREATE PROCEDURE work(params jsonb, INOUT code int, INOUT message text) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('application_name', 'postrider-test ' || (params ->> 'tag'), true);
  INSERT INTO done (tag, date, n, params) VALUES (params ->> 'tag', params ->> 'dataDate', (params ->> 'n')::int, params);
  PERFORM pass_gate(params ->> 'tag');
  message := 'worked';
  IF EXISTS (SELECT FROM faults WHERE tag = params ->> 'tag' AND n IS NOT DISTINCT FROM (params ->> 'n')::int) THEN
    code := 7;
    message := 'out of undo space';
  END IF;
END $$;

CREATE PROCEDURE work_and_commit(params jsonb, INOUT code int, INOUT message text) LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO done (tag) VALUES (params ->> 'tag');
  COMMIT;
  PERFORM set_config('application_name', 'postrider-test ' || (params ->> 'tag'), true);
  PERFORM pass_gate(params ->> 'tag');
END $$`;

export const series = (count: number) => `SELECT n FROM generate_series(1, ${count}) n`;

/** A platform with a second database as its source `billing`. */
export class Site {
  constructor(
    readonly scenario: Scenario,
    readonly url: string,
  ) {}

  call = (method: string, route: string, body?: unknown) => this.scenario.platform.call(method, route, body);
  request = (method: string, route: string, body?: unknown) => this.scenario.platform.request(method, route, body);
  sql = (text: string, values?: unknown[]) => query(this.url, text, values);

  /** Steps are named s1, s2… and have a stage each, unless they say otherwise. */
  define(name: string, steps: object[], rest: Record<string, any> = {}) {
    return this.call('PUT', `/v1/pipelines/${name}`, {
      source: 'billing',
      ...rest,
      params: { tag: name, ...rest.params },
      steps: steps.map((step, index) => ({ name: `s${index + 1}`, stage: index + 1, ...step })),
    });
  }

  async start(name: string, body: object = {}): Promise<string> {
    return (await this.call('POST', `/v1/pipelines/${name}/runs`, { dataDate: DATE, ...body })).id;
  }

  /** Waits until a run has these fields, and returns it. */
  untilRun(id: string, fields: string | object) {
    const check = async () => {
      // Many tests wait at once, and a run is not cheap to read.
      await sleep(75);
      const run = await this.call('GET', `/v1/runs/${id}`);
      expect(run).toMatchObject(typeof fields === 'string' ? { status: fields } : fields);
      return run;
    };
    return until(`run ${id} to be ${JSON.stringify(fields)}`, check, PATIENCE_MS);
  }

  async run(name: string, status = 'succeeded', body?: object) {
    return this.untilRun(await this.start(name, body), status);
  }

  runs = async (name: string) => (await this.call('GET', `/v1/runs?pipeline=${name}`)).items.reverse();

  /** What has committed. */
  done = (tag: string) => this.sql('SELECT * FROM done WHERE tag = $1 ORDER BY id', [tag]);
  numbers = async (tag: string) => (await this.done(tag)).map(({ n }) => n).sort((a, b) => a - b);

  close = (tag: string) => this.sql('INSERT INTO gates VALUES ($1)', [tag]);
  open = (tag: string) => this.sql('DELETE FROM gates WHERE tag = $1', [tag]);
  spoil = (tag: string, n?: number) => this.sql('INSERT INTO faults VALUES ($1, $2)', [tag, n]);
  mend = (tag: string) => this.sql('DELETE FROM faults WHERE tag = $1', [tag]);

  sessions = (tag: string) =>
    this.sql('SELECT pid, state FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1', [
      `postrider-test ${tag}`,
    ]);
  untilAtWork = (tag: string, count = 1) =>
    until(`${count} of ${tag} at work`, async () => (await this.sessions(tag)).length === count, PATIENCE_MS);

  untilAlert(kind: string, subject: string, open = true) {
    return until(`the alert ${kind} on ${subject}`, async () => {
      const { items } = await this.call('GET', '/v1/alerts');
      return items.find(
        (alert: any) => alert.kind === kind && alert.subject.startsWith(subject) && !alert.clearedAt === open,
      );
    });
  }
}

export async function startSite() {
  const [scenario, url] = await Promise.all([startScenario(), freshDatabase()]);
  const site = new Site(scenario, url);
  // Jobs need no rights but those to their own tables.
  const role = `${new URL(url).pathname.slice(1)}_jobs`;
  await site.sql(`CREATE ROLE ${role} LOGIN PASSWORD 'p@ss word';
    ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO ${role}; ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO ${role};
    ${SOURCE}`);
  await site.call('PUT', '/v1/sources/billing', {
    url: Object.assign(new URL(url), { username: role }).href,
    password: 'p@ss word',
  });
  // The platform is ready before its worker has reached Temporal.
  await site.define('warm-up', [{ sql: 'SELECT 1' }]);
  await site.run('warm-up');
  return site;
}

/** A business system that answers jobs over HTTP. A number is a status with no body. */
export async function startJobServer(answer: (path: string, body: any) => object | number) {
  const calls: { path: string; body: any; key: unknown; authorization: unknown }[] = [];
  const server = createServer(async (request, response) => {
    const [path, body] = [request.url!, await json(request)];
    calls.push({ path, body, key: request.headers['idempotency-key'], authorization: request.headers.authorization });
    const reply = answer(path, body);
    if (typeof reply === 'number') response.writeHead(reply).end();
    else response.end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { calls, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}
