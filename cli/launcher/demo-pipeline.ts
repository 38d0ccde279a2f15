// The demo's month end, on a billing database of its own beside the platform's.
import { Client } from 'pg';
import type { ApiClient } from '../client';

const DATABASE = 'demo_billing';

const SAMPLE = `
CREATE TABLE IF NOT EXISTS customers AS
  SELECT (3700000000 + n)::text AS account, (13900100000 + n)::text AS phone,
    (ARRAY['历下', '市中', '槐荫', '天桥', '历城', '长清', '章丘', '济阳'])[n % 8 + 1] AS district
  FROM generate_series(1, 240) n;
CREATE TABLE IF NOT EXISTS readings (account text, month date, kwh int NOT NULL, PRIMARY KEY (account, month));
CREATE TABLE IF NOT EXISTS bills (account text, month date, kwh int, yuan numeric(10, 2), PRIMARY KEY (account, month));
CREATE TABLE IF NOT EXISTS totals (month date PRIMARY KEY, yuan numeric);

-- The pauses stand for the work that a real district would be.
CREATE OR REPLACE PROCEDURE read_meters(params jsonb, INOUT code int, INOUT message text) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_sleep(1.5);
  INSERT INTO readings SELECT account, (params ->> 'dataDate')::date, 60 + random() * 300 FROM customers
  ON CONFLICT DO NOTHING;
END $$;

CREATE OR REPLACE PROCEDURE compute_bills(params jsonb, INOUT code int, INOUT message text) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_sleep(0.5 + random());
  IF params ->> 'district' IS NOT DISTINCT FROM params ->> 'failOnce' AND nextval('tries_' || (params ->> 'district')) % 2 = 1 THEN
    code := 17;
    message := 'The tariff table is locked';
    RETURN;
  END IF;
  INSERT INTO bills SELECT account, month, kwh, kwh * (params ->> 'yuanPerKwh')::numeric
  FROM readings JOIN customers USING (account)
  WHERE month = (params ->> 'dataDate')::date AND district = params ->> 'district'
  ON CONFLICT (account, month) DO UPDATE SET kwh = excluded.kwh, yuan = excluded.yuan;
END $$;
DO $$ DECLARE name text; BEGIN
  FOR name IN SELECT DISTINCT 'tries_' || district FROM customers LOOP
    EXECUTE format('CREATE SEQUENCE IF NOT EXISTS %I', name);
  END LOOP;
END $$;

CREATE OR REPLACE PROCEDURE total_bills(params jsonb, INOUT code int, INOUT message text) LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO totals SELECT month, sum(yuan) FROM bills WHERE month = (params ->> 'dataDate')::date GROUP BY month
  ON CONFLICT (month) DO UPDATE SET yuan = excluded.yuan RETURNING yuan || ' yuan billed' INTO message;
END $$`;

const MONTH_END = {
  description: 'Waits for the readings, computes the bills of each district, totals them and texts the customers',
  source: 'demo-billing',
  params: { yuanPerKwh: 0.5469, failOnce: null },
  schedule: { cron: '0 6 1 * *', dataDate: 'last-month' },
  steps: [
    // It stands in for the metering system, so that there is something to wait for.
    { name: 'meters', stage: 1, call: 'read_meters' },
    {
      name: 'readings',
      stage: 1,
      wait: { query: 'SELECT count(*) FROM readings WHERE month = ${dataDate}', every: '500ms', deadline: '10m' },
    },
    { name: 'bills', stage: 2, call: 'compute_bills', forEach: 'SELECT DISTINCT district FROM customers', parallel: 3 },
    { name: 'total', stage: 3, call: 'total_bills' },
    {
      name: 'notices',
      stage: 4,
      campaign: {
        query: `SELECT account, phone, to_char(month, 'FMMM') AS month, kwh, yuan FROM bills JOIN customers USING (account) WHERE bills.month = \${dataDate}`,
        key: 'account',
        category: 'demo-bill',
        text: '尊敬的客户，户号${account}，${month}月用电${kwh}度，电费${yuan}元。',
        rows: { min: 200, max: 300 },
      },
    },
  ],
};

export async function runSql(url: string, work: (client: Client) => Promise<unknown>): Promise<void> {
  const client = new Client(url);
  await client.connect();
  await work(client).finally(() => client.end());
}

/** Returns the billing database's address. */
export async function configureDemoPipeline(api: ApiClient, databaseUrl: string): Promise<string> {
  await runSql(databaseUrl, async (client) => {
    const { rowCount } = await client.query('SELECT FROM pg_database WHERE datname = $1', [DATABASE]);
    if (rowCount === 0) await client.query(`CREATE DATABASE ${DATABASE}`);
  });
  const url = Object.assign(new URL(databaseUrl), { pathname: DATABASE }).href;
  await runSql(url, (client) => client.query(SAMPLE));
  await api.call('PUT', `/v1/sources/${MONTH_END.source}`, { url });
  await api.call('PUT', '/v1/categories/demo-bill', { priority: 'medium', description: '全天账单 All-day bill' });
  await api.call('PUT', '/v1/pipelines/month-end', MONTH_END);
  return url;
}
