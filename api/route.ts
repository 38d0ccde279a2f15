import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { z } from 'zod';
import type { Intake } from '../core/services/accept';
import type { Core } from '../core/services/core';
import type { Caller } from './access';

export interface Services {
  core: Core;
  intake: Intake;
}

export interface Call<Query, Body> extends Services {
  /** The name of the user, key or client that calls. access.ts and roles.ts say who can. */
  client: string;
  /** An open route has none. */
  caller?: Caller;
  params: Record<string, string>;
  headers: IncomingHttpHeaders;
  query: Query;
  body: Body;
  /** For a route that reads its body, or writes its reply, itself. */
  request: IncomingMessage;
  response: ServerResponse;
}

/** One description of a route gives its validation, its types and its entry in the OpenAPI document. */
export interface Route<
  Query extends z.ZodType = z.ZodType,
  Body extends z.ZodType = z.ZodType,
  Reply extends z.ZodType = z.ZodType,
> {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** With parameters as `{name}`. */
  path: string;
  summary: string;
  /** Needs no key or session. */
  open?: true;
  /** Request headers that it reads, with what each means. */
  headers?: Record<string, string>;
  query?: Query;
  body?: Body;
  /** What the document shows, where the handler checks the body's items itself. */
  documentedBody?: z.ZodType;
  /** The media types of a body that the handler reads itself. */
  consumes?: string[];
  /** 1 MB unless given. */
  bodyLimit?: string;
  /** 200 unless given. */
  status?: number;
  /** Without it the reply is empty, or is the handler's own in the media type `produces`. */
  reply?: Reply;
  produces?: string;
  handle(call: Call<z.output<Query>, z.output<Body>>): Promise<z.output<Reply>> | z.output<Reply>;
}

export function route<Query extends z.ZodType, Body extends z.ZodType, Reply extends z.ZodType>(
  definition: Route<Query, Body, Reply>,
): Route {
  return definition;
}
