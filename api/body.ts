import { isUtf8 } from 'node:buffer';
import type { IncomingMessage, ServerResponse } from 'node:http';
import express from 'express';
import { HttpError } from './problem';

export type BodyReader = (request: IncomingMessage, response: ServerResponse) => Promise<unknown>;

function refuseBadUtf8(_request: unknown, _response: unknown, bytes: Buffer, charset: string): void {
  // Decoding would turn GBK into question marks, and a customer would read them.
  if (charset === 'utf-8' && !isUtf8(bytes)) throw new Error('it is not UTF-8');
}

/** Reads JSON whatever the Content-Type says, since curl's default is a form. */
export function jsonReader(limit: string): BodyReader {
  const parse = express.json({ limit, type: () => true, strict: false, verify: refuseBadUtf8 });
  return (request, response) =>
    new Promise((resolve, reject) => {
      parse(request, response, (error?: Error & { status?: number }) => {
        if (!error) resolve((request as IncomingMessage & { body?: unknown }).body);
        else if (error.status === 413)
          reject(new HttpError(413, 'too_large', `The body is over the limit of ${limit}`));
        else
          reject(
            new HttpError(
              error.status === 415 ? 415 : 400,
              'bad_json',
              `The body cannot be read as JSON: ${error.message}`,
            ),
          );
      });
    });
}
