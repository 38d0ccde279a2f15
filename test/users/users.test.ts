import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { startScenario, type Scenario } from '../support/scenario';
import { roleTests, SECRET } from './roles.suite';
import { sessionTests } from './sessions.suite';

let scenario: Scenario;

/** Stands in for Temporal's UI, and tells what reached it. */
const ui = createServer(({ url, headers: { cookie } }, response) => {
  response.writeHead(200, { 'content-type': 'application/json', 'access-control-allow-origin': '*' });
  response.end(JSON.stringify({ url, cookie }));
});

beforeAll(async () => {
  await once(ui.listen(0, '127.0.0.1'), 'listening');
  const POSTRIDER_TEMPORAL_UI = `http://127.0.0.1:${(ui.address() as AddressInfo).port}`;
  scenario = await startScenario({ env: { POSTRIDER_TEMPORAL_UI, POSTRIDER_SECRET: SECRET } });
});

afterAll(async () => {
  await scenario.stop();
  ui.close();
});

describe('sessions', () => sessionTests(() => scenario));
describe('roles', () => roleTests(() => scenario));
