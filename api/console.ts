// The operators' console, as scripts/build-console.js leaves it. Its files are open; all its data comes through the API.
import path from 'node:path';
import { Router } from 'express';
import compressedFiles from 'express-static-gzip';

const BUILT = path.join(__dirname, '../console');

/** Goes after the API's routes. */
export function serveConsole(): Router {
  return (
    Router()
      // A file's name changes with its content.
      .use(
        '/assets',
        compressedFiles(path.join(BUILT, 'assets'), { index: false, serveStatic: { immutable: true, maxAge: '1y' } }),
      )
      .get(/^\/(?!v1\/|assets\/)/, (request, response, next) => {
        // A program that has mistyped a route is owed a 404, not a page.
        if (request.path !== '/' && !request.headers.accept?.includes('text/html')) return next();
        response.sendFile('index.html', { root: BUILT, headers: { 'cache-control': 'no-cache' } });
      })
  );
}
