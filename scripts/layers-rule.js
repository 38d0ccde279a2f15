// An ESLint rule that keeps imports between our folders to the table in eslint.config.js.
const path = require('node:path');
const { ROOT } = require('./sources');

const fromRoot = (file) => path.relative(ROOT, file).replace(/\.[jt]s$/, '');
const isWithin = (file, place) => file === place || file.startsWith(`${place}/`);

function isTypeOnly(node) {
  if (node.type === 'TSImportType' || node.importKind === 'type' || node.exportKind === 'type') return true;
  return node.specifiers?.length > 0 && node.specifiers.every((one) => (one.importKind ?? one.exportKind) === 'type');
}

module.exports = {
  meta: {
    type: 'problem',
    schema: [{ type: 'object' }],
    messages: {
      forbidden: '{{layer}} may not import {{target}}.',
      typesOnly: '{{layer}} may import only types from {{target}}.',
    },
  },
  create(context) {
    const [layers] = context.options;
    const layer = Object.keys(layers).find((place) => isWithin(fromRoot(context.filename), place));
    if (!layer) return {};
    const { imports, types = [] } = layers[layer];

    function check(node) {
      const specifier = node.source?.value;
      if (typeof specifier !== 'string' || !specifier.startsWith('.')) return;
      const target = fromRoot(path.resolve(path.dirname(context.filename), specifier));
      if ([layer, ...imports].some((place) => isWithin(target, place))) return;
      const allowsTypes = types.some((place) => isWithin(target, place));
      if (allowsTypes && isTypeOnly(node)) return;
      context.report({ node, messageId: allowsTypes ? 'typesOnly' : 'forbidden', data: { layer, target } });
    }

    return { 'ImportDeclaration, ImportExpression, TSImportType, ExportNamedDeclaration, ExportAllDeclaration': check };
  },
};
