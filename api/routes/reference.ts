// The interactive API reference. All that it loads comes from here, so it works without the internet.
import { readFile } from 'node:fs/promises';
import { Refusal } from '../../core/domain/refusal';
import { route } from '../route';
import { sendText } from '../serve';

// Addresses are relative, for a platform that is served below a path.
const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Postrider API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="reference"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>`;

const START = `SwaggerUIBundle({
  url: 'openapi.json', dom_id: '#reference', deepLinking: true, tryItOutEnabled: true, validatorUrl: null,
});`;

async function readAsset(file: string): Promise<string> {
  if (file === 'start.js') return START;
  if (file !== 'swagger-ui.css' && file !== 'swagger-ui-bundle.js')
    throw new Refusal('not_found', 'There is no such file');
  return readFile(require.resolve(`swagger-ui-dist/${file}`), 'utf8');
}

export const referenceRoutes = [
  route({
    method: 'GET',
    path: '/docs',
    summary: 'This reference, as a page',
    open: true,
    produces: 'text/html',
    handle({ request, response }) {
      if (request.url?.split('?')[0]?.endsWith('/')) return void response.writeHead(308, { location: '../docs' }).end();
      sendText(response, 200, 'text/html; charset=utf-8', PAGE);
    },
  }),

  route({
    method: 'GET',
    path: '/docs/{file}',
    summary: "That page's scripts and styles",
    open: true,
    produces: 'text/*',
    async handle({ params: { file = '' }, response }) {
      const asset = await readAsset(file);
      response.setHeader('cache-control', 'max-age=3600');
      sendText(response, 200, `text/${file.endsWith('.css') ? 'css' : 'javascript'}; charset=utf-8`, asset);
    },
  }),
];
