import { STATUS_CODES } from "node:http";
import type { TSchema } from "@sinclair/typebox";
import type { DocumentDecoration } from "elysia";
import { ERROR_STATUS, type ErrorCode } from "../core/errors";
import { ErrorBody } from "./api/schemas";
import type { Endpoint } from "./endpoint";

type Json = Record<string, unknown>;

export const SECURITY_SCHEMES = {
  bearer: { type: "http", scheme: "bearer" },
  apiKey: { type: "apiKey", in: "header", name: "X-API-Key" },
} as const;

/** Plain JSON Schema, in which every titled schema has moved to `components` and left a reference. */
function publish(schema: unknown, components: Json): unknown {
  if (Array.isArray(schema)) return schema.map((item) => publish(item, components));
  if (typeof schema !== "object" || schema === null) return schema;
  const entries = Object.entries(schema).filter(([key]) => key !== "expected");
  const plain: Json = Object.fromEntries(entries.map(([key, value]) => [key, publish(value, components)]));
  if (typeof plain.title !== "string") return plain;
  components[plain.title] = plain;
  return { $ref: `#/components/schemas/${plain.title}` };
}

function errorsOf(endpoint: Endpoint): ErrorCode[] {
  return [
    ...(endpoint.body ? (["invalid_request", "body_too_large"] as const) : []),
    ...(endpoint.scope ? (["insufficient_scope"] as const) : []),
    ...(["unauthorized", "tier_required", "rate_limited", "storage_unavailable"] as const),
    ...endpoint.errors,
  ];
}

/** Describes one endpoint, and adds the schemas that it names to `components`. */
export function describe(endpoint: Endpoint, version: string, components: Json): DocumentDecoration {
  const json = (schema: TSchema): Json => ({
    content: { "application/json": { schema: publish(schema, components) } },
  });
  const responses: Json = {
    [endpoint.status]: { description: STATUS_CODES[endpoint.status], ...(endpoint.reply && json(endpoint.reply)) },
  };
  for (const [status, codes] of Map.groupBy(new Set(errorsOf(endpoint)), (code) => ERROR_STATUS[code])) {
    responses[status] = { description: codes.map((code) => `\`${code}\``).join(", "), ...json(ErrorBody) };
  }
  return {
    operationId: `${endpoint.operation}${version.toUpperCase()}`,
    tags: [version],
    summary: endpoint.summary,
    description: endpoint.scope && `Needs the scope \`${endpoint.scope}\`.`,
    security: Object.keys(SECURITY_SCHEMES).map((scheme) => ({ [scheme]: [] })),
    requestBody: endpoint.body && { required: true, ...json(endpoint.body) },
    responses,
  } as DocumentDecoration;
}
