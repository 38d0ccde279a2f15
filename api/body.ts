import { isUtf8 } from 'node:buffer';
import type { IncomingMessage, ServerResponse } from 'node:http';
import express from 'express';
import { HttpError } from './problem';

export type BodyReader = (request: IncomingMessage, response: ServerResponse) => Promise<unknown>;

function refuseBadUtf8(_request: unknown, _response: unknown, bytes: Buffer, charset: string): void {
  // Decoding would turn GBK into question marks, and a customer would read them.
  if (/^utf-?8$/.test(charset) && !isUtf8(bytes)) throw new Error('it is not UTF-8');
}

/** A hundred for each message of a full batch. Parsed, 32 MB of `{},` would take 700 MB. */
const MAX_JSON_VALUES = 1_000_000;
const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

function refuseTooManyValues(bytes: Buffer): void {
  if (bytes.length <= 2 * MAX_JSON_VALUES) return;
  let values = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      while (++at < bytes.length && bytes[at] !== QUOTE) if (bytes[at] === BACKSLASH) at++;
    } else if ((byte === COMMA || byte === BRACKET || byte === BRACE) && ++values > MAX_JSON_VALUES) {
      throw new HttpError(413, 'too_large', `The body holds over ${MAX_JSON_VALUES} values; send it in parts`);
    }
  }
}

/** Whatever the Content-Type says, since curl's default is a form. */
const ANY_TYPE = { type: () => true, verify: refuseBadUtf8 };

function reader(parse: ReturnType<typeof express.json>, limit: string, format: 'JSON' | 'XML'): BodyReader {
  const refusalOf = ({ status, message }: Error & { status?: number }): HttpError =>
    status === 413
      ? new HttpError(413, 'too_large', `The body is over the limit of ${limit}`)
      : new HttpError(
          status === 415 ? 415 : 400,
          `bad_${format.toLowerCase()}`,
          `The body cannot be read as ${format}: ${message}`,
        );
  return (request, response) =>
    new Promise((resolve, reject) => {
      parse(request, response, (error?: Error) => {
        if (error) reject(error instanceof HttpError ? error : refusalOf(error));
        else resolve((request as IncomingMessage & { body?: unknown }).body);
      });
    });
}

const verifyJson: typeof refuseBadUtf8 = (request, response, bytes, charset) => {
  refuseBadUtf8(request, response, bytes, charset);
  refuseTooManyValues(bytes);
};

export const jsonReader = (limit: string): BodyReader =>
  reader(express.json({ ...ANY_TYPE, verify: verifyJson, limit, strict: false }), limit, 'JSON');

/** Gives text, decoded by the Content-Type's charset. */
export const xmlReader = (limit: string): BodyReader => reader(express.text({ ...ANY_TYPE, limit }), limit, 'XML');
