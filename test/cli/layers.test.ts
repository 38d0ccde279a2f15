import { execFileSync } from 'node:child_process';
import path from 'node:path';

const CASES = [
  ['workflows/a.ts', "import { a } from '../core/domain/plan'", true],
  ['workflows/a.ts', "import { a } from './contract'", true],
  ['workflows/a.ts', "import type { A } from '../activities/message'", true],
  ['workflows/a.ts', "import { a, type A } from '../activities/message'", false],
  ['workflows/a.ts', "import type { A } from '../core/store/messages'", false],
  ['activities/a.ts', "import { a } from '../workers/relay'", false],
  ['workers/a.ts', "import { a } from '../core/store/messages'", true],
  ['api/routes/a.ts', "import { a } from '../../core/services/accept'", true],
  ['api/a.ts', "export * from '../cli/client'", false],
  ['core/domain/a.ts', "import { a } from 'zod'", true],
  ['core/domain/a.ts', "import { a } from '../runtime/log'", false],
  ['core/store/a.ts', "void import('../carriers/link')", false],
  ['core/carriers/a.ts', "type A = import('../store/messages').A", false],
  ['core/services/a.ts', "import { a } from '../../workflows/contract'", true],
  ['core/services/a.ts', "import { a } from '../../workflows/message'", false],
  ['cli/a.ts', "import { a } from '../workers/worker'", true],
] as const;

// In a process of its own, because ESLint loads its configuration in a way that Jest's sandbox does not allow.
const LINT = `
  const { ESLint } = require('eslint');
  const eslint = new ESLint({ overrideConfig: require('typescript-eslint').configs.disableTypeChecked });
  Promise.all(JSON.parse(process.argv[1]).map(([filePath, code]) => eslint.lintText(code, { filePath })))
    .then((all) => console.log(JSON.stringify(all.map(([{ messages }]) => messages.map(({ ruleId }) => ruleId)))));
`;

test('the linter holds each folder to what it may import', () => {
  const cwd = path.join(__dirname, '../..');
  const fired = JSON.parse(
    execFileSync(process.execPath, ['-e', LINT, JSON.stringify(CASES)], { cwd, encoding: 'utf8' }),
  );
  expect(CASES.map(([file, code], at) => [file, code, !fired[at].includes('postrider/layers')])).toEqual(CASES);
});
