import type { Static, TObject, TSchema } from "@sinclair/typebox";
import type { ErrorCode } from "../core/errors";
import type { Scope } from "../core/records";
import type { Caller, Context } from "../service/context";
import type { Scratch } from "../system/scratch";

export type HttpContext = Context & { scratch: Scratch };

export type Call<Body, Query = unknown> = {
  context: HttpContext;
  caller: Caller;
  operation: string;
  /** The path's `:id`. */
  id: string;
  body: Body;
  query: Query;
  /** Null too for an endpoint that does not take one. */
  idempotencyKey: string | null;
  /** The service's root address as this client sees it. */
  baseUrl: string;
  request: Request;
  /** Goes into the request's log line. */
  note: Record<string, unknown>;
  /** One aborts when the client goes, and one when the server stops listening. */
  signals(): AbortSignal[];
  /** Lifts the idle timeout. */
  allowSlow(): void;
};

/** One declaration gives an endpoint its route, its checks and its part of the OpenAPI document. */
export type Endpoint<
  Body extends TSchema = TSchema,
  Reply extends TSchema = TSchema,
  Query extends TObject = TObject,
> = {
  method: "GET" | "POST" | "DELETE";
  path: string;
  operation: string;
  summary: string;
  scope?: Scope;
  body?: Body;
  /** Describes a multipart body, which the handler reads itself. */
  form?: TSchema;
  query?: Query;
  /** Request headers, with what each does. */
  headers?: Record<string, string>;
  idempotent?: boolean;
  status: number;
  reply?: Reply;
  /** The type of a file that it can answer 200 with. */
  download?: string;
  /** Beside those that any endpoint can give. */
  errors: ErrorCode[];
  handle(call: Call<Static<Body>, Static<Query>>): Promise<Static<NoInfer<Reply>> | Response>;
};

export function endpoint<Body extends TSchema, Reply extends TSchema, Query extends TObject>(
  declared: Endpoint<Body, Reply, Query>,
): Endpoint {
  return declared;
}
