const { default: Sequencer } = require('@jest/test-sequencer');

/** Files that kill things or drive a browser take longest. Those that need no servers fill the last gaps. */
const RANKS = [
  /test\/(faults\/|console\/|cli\/(recovery|up|demo))/,
  /crash|takeover|test\/routing\/|alerts|running|behaviour/,
  /test\/(?!domain|carriers|runtime)[^/]+\/[^/]+$/,
  /./,
];

const rank = ({ path }) => RANKS.findIndex((pattern) => pattern.test(path));

/** Longest first, so that no worker is left alone with a long file. Without timings Jest would go by file size. */
module.exports = class extends Sequencer {
  sort(tests) {
    const sorted = super.sort(tests);
    return sorted.every(({ duration }) => duration) ? sorted : sorted.sort((a, b) => rank(a) - rank(b));
  }
};
