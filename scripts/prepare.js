// npm runs this to pack, and to install from git, which both need a build. It also runs it after a plain `npm ci` or
// `npm install` in a checkout, where whatever comes next builds for itself.
const path = require('node:path');
const { ROOT } = require('./sources');

const { npm_command: command, npm_config_global: isGlobal, INIT_CWD: calledFrom = ROOT } = process.env;
const isInCheckout = !path.relative(ROOT, calledFrom).startsWith('..');
const onlyInstalls =
  isInCheckout && isGlobal !== 'true' && command !== 'pack' && command !== 'publish' && command !== 'link';

if (!onlyInstalls) {
  // What was asked of the outer npm is not meant for the one that fetches our build tools.
  for (const name of ['global', 'prefix', 'location', 'dry_run', 'json']) delete process.env[`npm_config_${name}`];
  require('./set-up');
}
