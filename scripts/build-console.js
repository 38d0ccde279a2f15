// Builds the console into dist/console, unless that is up to date.
const fs = require('node:fs');
const path = require('node:path');
const { gzipSync } = require('node:zlib');
const { antdStyles } = require('./antd-styles');
const { ROOT, fingerprint } = require('./sources');

const OUT = path.join(ROOT, 'dist', 'console');
const STAMP = path.join(OUT, '.built-from');

/** Each takes its modules and all that they import, unless an earlier one has it. Every request costs time, so they are few. */
const SHARED_FILES = [
  { name: 'start', test: /vite\/preload-helper|console\/shell\/page-code/ },
  // Small, so that it runs, and asks who is signed in, while the others are being compiled.
  { name: 'who', test: /console\/shell\/who/ },
  { name: 'shell', test: /console\/main\.tsx/ },
  {
    name: 'kit',
    test: /console\/kit\/(?!index|date-pickers)|antd\/es\/(card|descriptions|drawer|segmented|switch|tag)\//,
  },
];

async function buildConsole() {
  const sources = fingerprint(['console', 'scripts/build-console.js', 'scripts/antd-styles.js', 'package-lock.json']);
  if (fs.existsSync(STAMP) && fs.readFileSync(STAMP, 'utf8') === sources) return;
  // Vite would bundle React's development build under any other value, such as a test run's.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  await build({
    root: path.join(ROOT, 'console'),
    configFile: false,
    logLevel: 'error',
    plugins: [antdStyles],
    build: {
      outDir: OUT,
      emptyOutDir: true,
      reportCompressedSize: false,
      assetsInlineLimit: 0,
      license: true,
      rolldownOptions: {
        // Importing the kit does not bring the parts that are left out of its file.
        treeshake: { moduleSideEffects: [{ test: /\/console\/kit\/[^/]+\.tsx?$/, sideEffects: false }] },
        output: { codeSplitting: { groups: SHARED_FILES } },
      },
    },
  });
  for (const name of fs.readdirSync(path.join(OUT, 'assets'))) {
    const file = path.join(OUT, 'assets', name);
    fs.writeFileSync(`${file}.gz`, gzipSync(fs.readFileSync(file)));
  }
  fs.writeFileSync(STAMP, sources);
}

void buildConsole();
