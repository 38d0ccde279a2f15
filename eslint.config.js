const js = require('@eslint/js');
const { defineConfig } = require('eslint/config');
const reactHooks = require('eslint-plugin-react-hooks');
const globals = require('globals');
const typescript = require('typescript-eslint');
const layers = require('./scripts/layers-rule');

const SHARED = ['core/domain', 'core/runtime'];

/** What each folder may import besides itself. A folder that is not listed may import anything. */
const LAYERS = {
  workflows: { imports: ['core/domain'], types: ['activities'] },
  activities: { imports: ['core'] },
  workers: { imports: ['workflows', 'activities', 'core'] },
  api: { imports: ['core'] },
  'core/domain': { imports: [] },
  'core/runtime': { imports: [] },
  'core/store': { imports: SHARED },
  'core/carriers': { imports: SHARED },
  'core/services': { imports: ['core', 'workflows/contract'] },
  console: { imports: [], types: ['api'] },
};

module.exports = defineConfig(
  { ignores: ['dist/', '.postrider/'] },
  js.configs.recommended,
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.recommended],
    plugins: { postrider: { rules: { layers } } },
    rules: {
      eqeqeq: ['error', 'smart'],
      'postrider/layers': ['error', LAYERS],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: ['test/**'],
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: __dirname } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['console/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': reactHooks },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: '[name=/^(dangerouslySetInnerHTML|innerHTML)$/]',
          message: "A customer's text is only ever shown as text.",
        },
      ],
    },
  },
  // Components all return the same thing.
  { files: ['**/*.tsx'], rules: { '@typescript-eslint/explicit-function-return-type': 'off' } },
  { files: ['test/**/*.ts'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
);
