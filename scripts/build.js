// Builds dist/. Arguments go to the TypeScript compiler.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT, STAMP, fingerprint } = require('./sources');

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

/** A renamed migration must not stay behind under its old name, or it would be applied twice. */
function copyMigrations() {
  const from = 'core/store/migrations';
  const to = path.join('dist', from);
  fs.cpSync(from, to, { recursive: true });
  for (const name of fs.readdirSync(to)) {
    if (!fs.existsSync(path.join(from, name))) fs.rmSync(path.join(to, name));
  }
}

process.chdir(ROOT);
// Taken first, so that a file edited during the build counts as not built.
const sources = fingerprint();
fs.rmSync(STAMP, { force: true });

node(require.resolve('typescript/bin/tsc'), ...process.argv.slice(2));
fs.chmodSync(require('../package.json').bin.postrider, 0o755);
copyMigrations();
node('dist/workers/bundle.js');
node('scripts/build-console.js');

fs.writeFileSync(STAMP, sources);
