// Makes one file that installs and runs on a machine with no network: `npm run bundle [-- DIR]`.
// It is for machines like this one, since it takes this one's Node.js and Temporal.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { provideTemporal } = require('../dist/cli/embedded/temporal-program');
const { version } = require('../package.json');
const { ROOT } = require('./sources');

const NAME = `postrider-${version}-${process.platform}-${process.arch}`;
const BRIDGE = { x64: 'x86_64-unknown-linux-gnu', arm64: 'aarch64-unknown-linux-gnu' }[process.arch];

const run = (program, args, cwd) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 2] });

function refuseUnfitMachine() {
  if (process.platform !== 'linux' || !BRIDGE) throw new Error('A bundle is made on Linux, on x64 or arm64.');
  const { node_shared, node_shared_openssl, node_shared_libuv } = process.config.variables;
  if (node_shared || node_shared_openssl || node_shared_libuv) {
    throw new Error('This Node.js needs libraries that another machine may lack. Use a build from nodejs.org.');
  }
}

/** The package as npm would publish it, with the versions of its dependencies that are tested. */
function addApp(app) {
  fs.mkdirSync(app);
  const packed = path.join(app, run('npm', ['pack', '--silent', '--pack-destination', app], ROOT).trim());
  run('tar', ['-xzf', packed, '--strip-components=1'], app);
  fs.rmSync(packed);
  fs.copyFileSync(path.join(ROOT, 'package-lock.json'), path.join(app, 'package-lock.json'));
  run('npm', ['ci', '--omit=dev', '--ignore-scripts', '--no-audit', '--no-fund'], app);
  const bridges = path.join(app, 'node_modules/@temporalio/core-bridge/releases');
  for (const target of fs.readdirSync(bridges)) {
    if (target !== BRIDGE) fs.rmSync(path.join(bridges, target), { recursive: true });
  }
}

async function addPrograms(dir) {
  const temporal = await provideTemporal(new AbortController().signal);
  if (temporal.startsWith('/snap/'))
    throw new Error("A snap cannot be copied. Put Temporal's own build first on PATH.");
  fs.mkdirSync(dir);
  fs.copyFileSync(process.execPath, path.join(dir, 'node'));
  fs.copyFileSync(temporal, path.join(dir, 'temporal'));
  const notice = [
    `Node.js ${process.version}: MIT and other licences, https://github.com/nodejs/node/blob/${process.version}/LICENSE`,
    `${run(temporal, ['--version']).trim()}: MIT licence, https://github.com/temporalio/cli/blob/main/LICENSE`,
  ];
  fs.writeFileSync(path.join(dir, 'NOTICE'), `${notice.join('\n')}\n`);
}

async function bundle(outDir) {
  refuseUnfitMachine();
  process.umask(0o022);
  const stage = fs.mkdtempSync(path.join(os.tmpdir(), 'postrider-bundle-'));
  const [top, file] = [path.join(stage, NAME), `${NAME}.tgz`];
  try {
    fs.cpSync(path.join(ROOT, 'packaging'), top, { recursive: true });
    addApp(path.join(top, 'app'));
    await addPrograms(path.join(top, 'programs'));
    fs.mkdirSync(outDir, { recursive: true });
    const owners = ['--owner=0', '--group=0', '--mode=a+rX,go-w'];
    run('tar', [...owners, '--use-compress-program=gzip -1', '-cf', file, '-C', stage, NAME], outDir);
    fs.writeFileSync(path.join(outDir, `${file}.sha256`), run('sha256sum', [file], outDir));
  } finally {
    fs.rmSync(stage, { recursive: true, force: true });
  }
  console.log(path.join(outDir, file));
}

bundle(path.resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.')).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
