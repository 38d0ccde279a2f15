// The console takes Ant Design's ready-made style sheet, in its zero-runtime mode. This Vite plug-in leaves out what
// that makes idle: the code that would compute the styles in the browser, and the rules of components that are not used.
const postcss = require('postcss');

/** By the start of their class names. */
const UNUSED = (
  'anchor avatar badge breadcrumb calendar carousel cascader col collapse color-picker float-btn image layout list ' +
  'masonry mentions menu qrcode rate slider splitter statistic steps timeline tour transfer tree tree-select'
).split(' ');

/** The sheet also holds the default theme's variables, and every rule again for right-to-left scripts. Forms need the plain `.ant-col`. */
const IDLE_SELECTOR = new RegExp(`\\.css-var-_|-rtl\\b|\\.ant-(?!col(?![\\w-]))(${UNUSED.join('|')})\\b`);
const STYLE_HOOKS = ['genStyleHooks', 'genComponentStyleHook', 'genSubStyleComponent'];

function withoutIdleRules(css) {
  const sheet = postcss.parse(css);
  sheet.walkRules((rule) => {
    const kept = rule.selectors.filter((selector) => !IDLE_SELECTOR.test(selector.replace(/:not\([^)]*\)/g, '')));
    if (kept.length === 0) rule.remove();
    else rule.selectors = kept;
  });
  return sheet.toString();
}

/** A hook's second argument computes the rules. Without it, tree shaking removes all that it calls. */
function withoutStyleCode(code, program) {
  return program.body
    .map((statement) => statement.declaration ?? statement)
    .flatMap((node) => node.declarations?.map(({ init }) => init) ?? [node])
    .filter((node) => STYLE_HOOKS.includes(node?.callee?.name))
    .map((call) => call.arguments[1])
    .reduceRight((text, { start, end }) => `${text.slice(0, start)}undefined${text.slice(end)}`, code);
}

/** A component without its rules would be drawn wrongly, and no test would see that. */
function refuseUnstyled(program) {
  const names = program.body
    .filter(({ type, source }) => type === 'ImportDeclaration' && source.value === 'antd')
    .flatMap(({ specifiers }) => specifiers.map(({ imported }) => imported.name));
  const unstyled = names.find((name) =>
    UNUSED.some((unused) => unused.replace('-', '').replace('btn', 'button') === name.toLowerCase()),
  );
  if (unstyled) throw new Error(`To use ${unstyled}, take it off the list in scripts/antd-styles.js`);
}

const antdStyles = {
  name: 'antd-styles',
  enforce: 'pre',
  transform: {
    filter: { id: /\/antd\/(dist\/antd\.css$|es\/.*\/style\/)|\/console\/.*\.tsx$/ },
    handler(code, id) {
      if (id.endsWith('.tsx')) return refuseUnstyled(this.parse(code, { lang: 'tsx' }));
      return id.endsWith('.css') ? withoutIdleRules(code) : withoutStyleCode(code, this.parse(code));
    },
  },
};

module.exports = { antdStyles };
