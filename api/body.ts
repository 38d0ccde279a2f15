import { isUtf8 } from 'node:buffer';
import type { IncomingMessage, ServerResponse } from 'node:http';
import express from 'express';
import { HttpError } from './problem';

export type BodyReader = (request: IncomingMessage, response: ServerResponse) => Promise<unknown>;

function refuseBadUtf8(_request: unknown, _response: unknown, bytes: Buffer, charset: string): void {
  // Decoding would turn GBK into question marks, and a customer would read them.
  if (/^utf-?8$/.test(charset) && !isUtf8(bytes)) throw new Error('it is not UTF-8');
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
        if (error) reject(refusalOf(error));
        else resolve((request as IncomingMessage & { body?: unknown }).body);
      });
    });
}

export const jsonReader = (limit: string): BodyReader =>
  reader(express.json({ ...ANY_TYPE, limit, strict: false }), limit, 'JSON');

/** Gives text, decoded by the Content-Type's charset. */
export const xmlReader = (limit: string): BodyReader => reader(express.text({ ...ANY_TYPE, limit }), limit, 'XML');
