import type { Static, TObject, TSchema } from "@sinclair/typebox";
import type { ErrorCode } from "../core/errors";
import type { Scope } from "../core/records";
import type { Caller, Context } from "../service/context";
import type { Scratch } from "../system/scratch";

export type HttpContext = Context & { scratch: Scratch };

/** What a handler is given: a request that has been authenticated, counted and validated. */
export type Call<Body = unknown, Query = unknown> = {
  context: HttpContext;
  caller: Caller;
  /** The endpoint's `operation`. */
  operation: string;
  /** The path's `:id`. */
  id: string;
  body: Body;
  query: Query;
  /** Null if none was sent, or if the endpoint is not idempotent. */
  idempotencyKey: string | null;
  /** The service's root address as this client sees it. */
  baseUrl: string;
  request: Request;
  /** What is put here goes into the request's log line. */
  logFields: Record<string, unknown>;
  /** The signals that end a wait: one aborts when the client goes, and one when the server stops listening. */
  stopSignals(): AbortSignal[];
  /** For an answer that may take longer than the server's idle timeout. */
  liftIdleTimeout(): void;
};

/** One row of an API's table. It gives an endpoint its route, its checks and its part of the OpenAPI document. */
export type Endpoint<
  Body extends TObject = TObject,
  Reply extends TSchema = TSchema,
  Query extends TObject = TObject,
> = {
  method: "GET" | "POST" | "DELETE";
  path: string;
  /** The OpenAPI operation id, without the API's version. */
  operation: string;
  summary: string;
  scope?: Scope;
  /** A JSON body. It may hold unknown fields unless the schema forbids them. */
  body?: Body;
  /** Describes a multipart body, which the handler reads itself. */
  form?: TObject;
  /** Unknown parameters are refused, because ignoring a misspelt filter would answer with the wrong rows. */
  query?: Query;
  /** Optional request headers, with what each does. */
  headers?: Record<string, string>;
  /** Whether it takes an Idempotency-Key. */
  idempotent?: boolean;
  status: number;
  reply?: Reply;
  /** The type of a file that it can answer 200 with. */
  download?: string;
  /** The errors that it can give, beside those that any endpoint can. */
  errors: ErrorCode[];
  handle(call: Call<Static<Body>, Static<Query>>): Promise<Static<NoInfer<Reply>> | Response>;
};

/** Infers the handler's types from the declaration's schemas. */
export function endpoint<Body extends TObject, Reply extends TSchema, Query extends TObject>(
  declared: Endpoint<Body, Reply, Query>,
): Endpoint {
  return declared;
}
