import fc from 'fast-check';
import { cronSchema } from '../../core/domain/pipelines/cron';
import { dataDateAt, datesBetween } from '../../core/domain/pipelines/data-date';
import { pipelineSchema } from '../../core/domain/pipelines/definition';
import { bind } from '../../core/domain/pipelines/job';
import { groupsOf, nextSteps, stepsFrom } from '../../core/domain/pipelines/run';
import { check } from '../../core/domain/refusal';

test('every step is in one group, stages keep their order, and a serial step is alone', () => {
  const step = fc.record({ stage: fc.integer({ min: 0, max: 3 }), serial: fc.boolean() });
  const property = fc.property(fc.array(step), (steps) => {
    const groups = groupsOf(steps);
    expect(groups.flat().sort((a, b) => a - b)).toEqual([...steps.keys()]);
    expect(groups.flat().map((position) => steps[position]!.stage)).toEqual(steps.map(({ stage }) => stage).sort());
    for (const group of groups.filter(({ length }) => length > 1)) {
      expect(group.map((position) => steps[position])).toEqual(
        group.map(() => ({ ...steps[group[0]!], serial: false })),
      );
    }
  });
  fc.assert(property, { seed: 6 });
});

test('a failure lets its stage finish, and stops the next', () => {
  const steps = [1, 1, 2].map((stage) => ({ stage, serial: false }));
  expect(nextSteps(steps, ['failed', 'running', 'pending'])).toEqual({ due: [1], failed: [] });
  expect(nextSteps(steps, ['failed', 'succeeded', 'pending'])).toEqual({ due: [], failed: [0] });
  expect(nextSteps(steps, ['skipped', 'succeeded', 'pending'])).toEqual({ due: [2], failed: [] });
  expect(stepsFrom(steps, 0)).toEqual([0, 2]);
});

test("data dates follow the platform's zone and the calendar", () => {
  const at = Date.parse('2028-02-29T16:30:00Z');
  const rules = ['today', 'yesterday', 'this-month', 'last-month'] as const;
  expect(rules.map((rule) => dataDateAt(rule, at, 'Asia/Shanghai'))).toEqual([
    '2028-03-01',
    '2028-02-29',
    '2028-03-31',
    '2028-02-29',
  ]);
  expect(datesBetween('2027-01-31', '2027-03-01', 'month', 9)).toEqual(['2027-01-31', '2027-02-28', '2027-03-31']);
});

test.each([
  ['30 2 * * *', true],
  ['*/15 0-6,22 * JAN-mar mon-fri', true],
  ['60 2 * * *', false],
  ['0 2 * *', false],
  ['0 2 1 * mon', false],
  ['0 5-2 * * *', false],
  ['*/0 * * * *', false],
  ['0 0 31 2,4 *', false],
  ['0 0 29 feb *', true],
])('the cron expression %s is valid: %s', (cron, valid) => expect(cronSchema.safeParse(cron).success).toBe(valid));

test('a value never becomes SQL', () => {
  const bound = bind('SELECT ${a}, ${ b }', { a: '${b}$1', b: null });
  expect(bound).toEqual({ text: 'SELECT $1, $2', values: ['${b}$1', null] });
  expect(() => bind('SELECT ${constructor}', {})).toThrow('no parameter');
});

test.each([
  ['steps.1.name', { name: 'first', call: 'work' }],
  ['steps.1', {}],
  ['steps.1', { call: 'work', sql: 'SELECT 1' }],
  ['steps.1.call', { call: 'work(); DROP TABLE bills' }],
  ['steps.1.sql', { sql: 'SELECT ${dataDtae}' }],
  ['steps.1.sql', { sql: "SELECT '${dataDate}'" }],
  ['steps.1.retries', { call: 'work', commitsItself: true, retries: 1 }],
  ['steps.1.http', { http: 'https://li:secret@billing.example/job' }],
  ['steps.1.http', { http: 'http://169.254.7.7/job' }],
  ['steps.1.wait.http', { wait: { http: 'http://[fe80::1]/ready' } }],
  ['steps.1.campaign.http', { campaign: { http: 'http://169.254.7.7/', key: 'id', category: 'bill', text: 'Hi' } }],
  ['steps.1.wait', { wait: {} }],
  ['steps.1.forEach', { wait: { query: 'SELECT 1' }, forEach: 'SELECT 1' }],
  ['steps.1.paralel', { call: 'work', paralel: 2 }],
])('a mistake in %s is named', (field, step) => {
  const steps = [
    { name: 'first', stage: 1, call: '计费.compute' },
    { name: 'second', stage: 2, ...step },
  ];
  expect(check(pipelineSchema, { source: 'billing', steps })).toMatchObject({ errors: [{ field }] });
});
