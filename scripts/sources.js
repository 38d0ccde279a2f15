const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const ROOT = path.join(__dirname, '..');
const STAMP = path.join(ROOT, 'dist', '.built-from');
const SOURCES = [...require('../tsconfig.json').include, 'console', 'scripts', 'tsconfig.json', 'package-lock.json'];

/** Changes whenever a file that goes into the build is edited, added or removed. */
function fingerprint(names = SOURCES) {
  const hash = createHash('sha256');
  const add = (name) => {
    const stats = fs.statSync(path.join(ROOT, name), { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const entry of fs.readdirSync(path.join(ROOT, name))) add(path.join(name, entry));
    else if (stats) hash.update(`${name} ${stats.size} ${stats.mtimeMs}\n`);
  };
  names.forEach(add);
  return hash.digest('hex');
}

function isBuilt() {
  return fs.existsSync(STAMP) && fs.readFileSync(STAMP, 'utf8') === fingerprint();
}

module.exports = { ROOT, STAMP, fingerprint, isBuilt };
