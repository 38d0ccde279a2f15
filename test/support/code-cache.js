// Preloaded into the commands that tests start. A run starts hundreds, and each would find and compile the same
// modules, so the first of each kind leaves V8's code for the rest. Node 22's NODE_COMPILE_CACHE can replace this.
// The directory lasts for one run, in which no source changes, so nothing in it goes stale.
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const v8 = require('node:v8');
const vm = require('node:vm');
const { isMainThread, threadId } = require('node:worker_threads');

const MAIN = path.join(__dirname, '../../dist/cli/main.js');

function rememberPaths(paths) {
  const resolve = Module._resolveFilename;
  Module._resolveFilename = function (request, parent, isMain, options) {
    if (!parent || options) return resolve.call(this, request, parent, isMain, options);
    const key = `${parent.path}\0${request}`;
    if (!paths.has(key)) paths.set(key, resolve.call(this, request, parent, isMain));
    return paths.get(key);
  };
}

/** Returns the scripts, which gather as modules load. */
function compileFrom(codes) {
  const scripts = new Map();
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (source, filename, format) {
    // Only Node's own loader can run these.
    if (format === 'module' || /\bimport\(|^(#!|import |export )/m.test(source)) {
      return compile.call(this, source, filename, format);
    }
    const script = new vm.Script(Module.wrap(source), { filename, cachedData: codes.get(filename) });
    scripts.set(filename, script);
    const { exports } = this;
    return script.runInThisContext().call(exports, exports, Module.createRequire(filename), this, filename, this.path);
  };
  return scripts;
}

function useCache(file) {
  const empty = { paths: new Map(), codes: new Map() };
  const { paths, codes } = fs.existsSync(file) ? v8.deserialize(fs.readFileSync(file)) : empty;
  rememberPaths(paths);
  const scripts = compileFrom(codes);
  const save = () => {
    const added = [...scripts].filter(([filename]) => !codes.has(filename));
    if (added.length === 0) return;
    for (const [filename, script] of added) codes.set(filename, script.createCachedData());
    const draft = `${file}.${process.pid}.${threadId}`;
    fs.writeFileSync(draft, v8.serialize({ paths, codes }));
    fs.renameSync(draft, file);
  };
  // Late, so that the code includes functions compiled on their first call. A thread is ended without notice.
  if (isMainThread) process.on('exit', save);
  else setTimeout(save, 1000).unref();
}

const [, entry, command] = process.argv;
const dir = process.env.TEST_CODE_CACHE;
const kind = isMainThread ? entry === MAIN && /^\w+$/.exec(command)?.[0] : 'thread';
if (dir && kind) useCache(path.join(dir, `${kind}-${v8.cachedDataVersionTag()}`));
