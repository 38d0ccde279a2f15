const common = {
  testEnvironment: 'node',
  roots: ['<rootDir>/test'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', parser: { syntax: 'typescript' } } }] },
};

const NEEDS_NO_SERVERS = ['domain', 'carriers', 'runtime'].map((folder) => `<rootDir>/test/${folder}/`);

module.exports = {
  maxWorkers: 2,
  testTimeout: 180_000,
  // Jest runs a project's global set-up only when one of its tests is chosen.
  projects: [
    { ...common, displayName: 'unit', testMatch: NEEDS_NO_SERVERS.map((folder) => `${folder}**/*.test.ts`) },
    {
      ...common,
      displayName: 'servers',
      testMatch: ['**/*.test.ts'],
      testPathIgnorePatterns: NEEDS_NO_SERVERS,
      globalSetup: '<rootDir>/test/support/global-setup.ts',
      globalTeardown: '<rootDir>/test/support/global-teardown.ts',
    },
  ],
};
