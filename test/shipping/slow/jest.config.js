// The checks that are too slow for `npm test`, or need more programs: `npm run check:shipping`.
const [{ transform }] = require('../../../jest.config').projects;

module.exports = {
  rootDir: '../../..',
  testMatch: ['<rootDir>/test/shipping/slow/*.check.ts'],
  transform,
  maxWorkers: 1,
  testTimeout: 1_200_000,
};
