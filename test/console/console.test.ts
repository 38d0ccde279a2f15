// One platform and one browser, since starting them costs more than the tests do.
import { launchBrowser } from '../../bench/browser';
import { startPlatform } from '../support/platform';
import { Stage } from './browser';
import { campaignsSuite } from './campaigns';
import { messagesSuite } from './messages';
import { settingsSuite } from './settings';
import { customerSuite } from './customers';
import { pipelineSuite } from './pipelines';
import { shellSuite } from './shell';
import { signInSuite } from './sign-in';

const stage = new Stage();

beforeAll(() =>
  Promise.all([
    startPlatform().then((platform) => (stage.platform = platform)),
    launchBrowser().then((browser) => (stage.browser = browser)),
  ]),
);
afterAll(() => Promise.all([stage.browser?.close(), stage.platform?.stop()]));

describe('signing in', () => signInSuite(stage));
describe('settings', () => settingsSuite(stage));
describe('the shell', () => shellSuite(stage));
describe('messages', () => messagesSuite(stage));
describe('campaigns', () => campaignsSuite(stage));
describe('pipelines', () => pipelineSuite(stage));
describe('the inbox and numbers', () => customerSuite(stage));
