// Installs and builds, each only when needed. It runs on a bare clone, so it can use nothing but Node itself.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { ROOT, isBuilt } = require('./sources');

function run(notice, command, ...args) {
  console.error(notice);
  const { status, error } = spawnSync(command, args, { stdio: ['ignore', 2, 2] });
  if (error) console.error(error.message);
  if (status !== 0) process.exit(status ?? 1);
}

/** npm writes its record of node_modules last, so an interrupted install has none. */
function isInstalled() {
  if (!fs.existsSync('node_modules/.package-lock.json')) return false;
  const installed = require('../node_modules/.package-lock.json').packages;
  return Object.entries(require('../package-lock.json').packages).every(
    ([name, { version, optional }]) => name === '' || optional || installed[name]?.version === version,
  );
}

const needed = require('../package.json').engines.node.replace('>=', '');
if (process.versions.node.localeCompare(needed, 'en', { numeric: true }) < 0) {
  console.error(`Postrider needs Node.js ${needed} or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

process.chdir(ROOT);
if (!isInstalled()) {
  const install = fs.existsSync('node_modules') ? 'install' : 'ci';
  run('Installing packages…', 'npm', install, '--include=dev', '--no-audit', '--no-fund');
}
// Checking types takes most of a build's time; `npm run build` and `npm run typecheck` do it.
if (!isBuilt()) run('Building…', process.execPath, 'scripts/build.js', '--noCheck');
