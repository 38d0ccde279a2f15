// Builds the console into dist/console, unless that is up to date.
const fs = require('node:fs');
const path = require('node:path');
const { gzipSync } = require('node:zlib');
const { ROOT, fingerprint } = require('./sources');

const OUT = path.join(ROOT, 'dist', 'console');
const STAMP = path.join(OUT, '.built-from');

async function buildConsole() {
  const sources = fingerprint(['console', 'scripts/build-console.js', 'package-lock.json']);
  if (fs.existsSync(STAMP) && fs.readFileSync(STAMP, 'utf8') === sources) return;
  // Vite would bundle React's development build under any other value, such as a test run's.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  await build({
    root: path.join(ROOT, 'console'),
    configFile: false,
    logLevel: 'error',
    build: { outDir: OUT, emptyOutDir: true, reportCompressedSize: false, assetsInlineLimit: 0, license: true },
  });
  for (const name of fs.readdirSync(path.join(OUT, 'assets'))) {
    const file = path.join(OUT, 'assets', name);
    fs.writeFileSync(`${file}.gz`, gzipSync(fs.readFileSync(file)));
  }
  fs.writeFileSync(STAMP, sources);
}

void buildConsole();
