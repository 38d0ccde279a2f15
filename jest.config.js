const swc = {
  jsc: { target: 'es2023', parser: { syntax: 'typescript' } },
  // Half a second to load for each file, and most never call it.
  module: { lazy: ['@temporalio/client'] },
};

const common = {
  testEnvironment: 'node',
  roots: ['<rootDir>/test'],
  transform: { '\\.ts$': ['@swc/jest', swc] },
};

const NEEDS_NO_SERVERS = ['domain', 'carriers'].map((folder) => `<rootDir>/test/${folder}/`);

/** They start and kill whole installations again and again, so they are left to `npm run test:all`. */
const SLOW = ['cli/up', 'cli/recovery', 'faults/limits', 'shipping/restore', 'shipping/installation'];
const LEFT_OUT = process.env.TEST_ALL ? [] : SLOW.map((name) => `<rootDir>/test/${name}.test.ts`);

module.exports = {
  // Tests wait for a good part of their time, so three keep two cores busy. More only make Temporal's timers late.
  maxWorkers: 3,
  testSequencer: '<rootDir>/test/support/sequencer.js',
  testTimeout: 180_000,
  // Jest runs a project's global set-up only when one of its tests is chosen.
  projects: [
    { ...common, displayName: 'unit', testMatch: NEEDS_NO_SERVERS.map((folder) => `${folder}**/*.test.ts`) },
    {
      ...common,
      displayName: 'servers',
      testMatch: ['**/*.test.ts'],
      testPathIgnorePatterns: [...NEEDS_NO_SERVERS, ...LEFT_OUT],
      globalSetup: '<rootDir>/test/support/global-setup.ts',
      globalTeardown: '<rootDir>/test/support/global-teardown.ts',
    },
  ],
};
