import { readFileSync } from 'node:fs';
import path from 'node:path';

/** Read from where the build puts this file: dist/cli. */
export const PACKAGE = JSON.parse(readFileSync(path.join(__dirname, '../../package.json'), 'utf8')) as {
  version: string;
  engines: { node: string };
};
