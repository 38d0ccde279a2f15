// Writes the types that the console is checked against, from the built API's OpenAPI document.
const fs = require('node:fs');
const path = require('node:path');
const { default: typesOf, astToString } = require('openapi-typescript');
const { openApiDocument } = require('../dist/api/openapi');
const { routes } = require('../dist/api/routes');
const { ROOT } = require('./sources');

void typesOf(JSON.stringify(openApiDocument(routes)), { defaultNonNullable: false }).then((types) =>
  fs.writeFileSync(path.join(ROOT, 'dist', 'api-types.d.ts'), astToString(types)),
);
