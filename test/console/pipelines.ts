import { freshDatabase, query } from '../support/servers';
import type { Stage } from './browser';

const SOURCE = `
CREATE TABLE done (district int);
CREATE TABLE locked AS SELECT 2 AS district;
CREATE PROCEDURE bill(params jsonb, INOUT code int, INOUT message text) LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO done VALUES ((params ->> 'district')::int);
  IF EXISTS (SELECT FROM locked WHERE district = (params ->> 'district')::int) THEN
    code := 17;
    message := 'The <b>tariff</b> table is locked';
  END IF;
END $$`;

const STEPS = [
  { name: 'bills', stage: 1, call: 'bill', forEach: 'SELECT generate_series(1, 3) AS district' },
  { name: 'total', stage: 2, sql: 'SELECT 1' },
];

export function pipelineSuite(stage: Stage) {
  test('a failed run shows its error, and resumes with fewer at a time; a refused edit names its step', async () => {
    const { platform } = stage;
    const url = await freshDatabase();
    await query(url, SOURCE);
    await platform.call('PUT', '/v1/sources/books', { url });
    const saved = await platform.call('PUT', '/v1/pipelines/billing', {
      source: 'books',
      params: { rate: 0.5, note: null },
      steps: STEPS,
    });
    const { id } = await platform.call('POST', '/v1/pipelines/billing/runs', { dataDate: '2027-01-31' });

    await stage.visit('/pipelines', async (page) => {
      await page.getByRole('link', { name: '2027-01-31', exact: true }).click();
      await page.getByRole('row', { name: 'district = 2 Failed 17 The <b>tariff</b> table is locked' }).waitFor();
      await query(url, 'DELETE FROM locked');
      await page.getByRole('button', { name: 'Resume' }).click();
      await page.getByLabel('Units at a time').fill('1');
      await page.getByRole('dialog').getByRole('button', { name: 'Resume' }).click();
      await page.getByRole('button', { name: 'total Succeeded' }).waitFor();

      await page.getByRole('link', { name: 'billing' }).click();
      await page.getByRole('button', { name: 'Edit' }).click();
      await page.getByRole('textbox', { name: 'Procedure' }).fill('bil');
      await page.getByRole('button', { name: 'Save' }).click();
      await page.getByRole('alert').getByText('bills › call names bil,').waitFor();
      await page.getByRole('textbox', { name: 'Procedure' }).fill('bill');
      await page.getByLabel('Description').fill('Month end');
      await page.getByRole('button', { name: 'Save' }).click();
      await page.getByRole('heading', { name: 'billing', exact: true }).waitFor();
    });

    expect((await platform.call('GET', `/v1/runs/${id}`)).steps[0]).toMatchObject({
      parallel: 1,
      byStatus: { succeeded: 3 },
    });
    expect(await query(url, 'SELECT district FROM done ORDER BY 1')).toEqual(
      [1, 2, 3].map((district) => ({ district })),
    );
    expect(await platform.call('GET', '/v1/pipelines/billing')).toEqual({ ...saved, description: 'Month end' });
  });
}
