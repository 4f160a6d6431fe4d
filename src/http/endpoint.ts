import type { Static, TSchema } from "@sinclair/typebox";
import type { ErrorCode } from "../core/errors";
import type { Scope } from "../core/records";
import type { Caller, Context } from "../service/context";

export type Call<Body> = {
  context: Context;
  caller: Caller;
  /** The path's `:id`. */
  id: string;
  body: Body;
  /** The service's root address as this client sees it. */
  baseUrl: string;
  request: Request;
  /** Goes into the request's log line. */
  note: Record<string, unknown>;
};

/** One declaration gives an endpoint its route, its checks and its part of the OpenAPI document. */
export type Endpoint<Body extends TSchema = TSchema, Reply extends TSchema = TSchema> = {
  method: "GET" | "POST" | "DELETE";
  path: string;
  operation: string;
  summary: string;
  scope?: Scope;
  body?: Body;
  status: number;
  reply?: Reply;
  /** Beside those that any endpoint can give. */
  errors: ErrorCode[];
  handle(call: Call<Static<Body>>): Promise<Static<NoInfer<Reply>> | Response>;
};

export function endpoint<Body extends TSchema, Reply extends TSchema>(declared: Endpoint<Body, Reply>): Endpoint {
  return declared;
}
