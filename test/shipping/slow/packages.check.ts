// Installs with npm outside the checkout, which needs the registry. A git install takes what is committed.
import { ROOT, SEND, sh, starting, workDir } from './helpers';

const dir = workDir();
const SOURCES = {
  tarball: '"$(cd "$ROOT" && npm pack --silent --pack-destination "$OLDPWD" | sed "s|^|$OLDPWD/|")"',
  git: '"git+file://$ROOT"',
};
const PLACES = {
  local: (source: string) =>
    `echo {} > package.json; npm install ${source}; POSTRIDER=$PWD/node_modules/.bin/postrider`,
  global: (source: string) =>
    `npm install --global --install-links --prefix "$PWD/prefix" ${source}; POSTRIDER=$PWD/prefix/bin/postrider`,
};

for (const [from, source] of Object.entries(SOURCES)) {
  for (const [place, install] of Object.entries(PLACES)) {
    test(`a ${place} install from ${from} delivers a message`, async () => {
      const script = `mkdir ${from}-${place}; cd ${from}-${place}; ${install(source)}; ${starting('--demo')}; ${SEND}
        curl --fail --silent "$(node -p 'require("./.postrider/demo/running.json").url')/"`;
      expect(await sh(script, dir, { npm_config_audit: 'false' })).toMatch(/delivered[^]*<!doctype html>/i);
    });
  }
}

test('the package holds what runs and the manual, and nothing of how it was made', async () => {
  const [{ files }] = JSON.parse(await sh('npm pack --dry-run --json --silent', ROOT));
  const names: string[] = files.map(({ path }: any) => path);
  expect(names).toEqual(
    expect.arrayContaining(['dist/workflow-bundle.js', 'docs/running.md', 'monitoring/alerts.yaml']),
  );
  expect(names.filter((name) => /bench\/|\.map$|\.ts$|tsbuildinfo|built-from/.test(name))).toEqual([]);
});

test('npm ci builds nothing', async () => {
  const script = 'git clone --quiet "$ROOT" clone; cd clone; npm ci --no-audit --no-fund >&2; ls';
  expect((await sh(script, dir)).split('\n')).not.toContain('dist');
});
