import { STATUS_CODES } from "node:http";
import type { TSchema } from "@sinclair/typebox";
import { ERROR_STATUS, type ErrorCode } from "../core/errors";
import { ErrorBody } from "./api/schemas";
import type { Endpoint } from "./endpoint";

type Json = Record<string, unknown>;

const SECURITY_SCHEMES = {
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
    ...(endpoint.query ? (["invalid_request"] as const) : []),
    ...(endpoint.idempotent ? (["idempotency_conflict"] as const) : []),
    ...(endpoint.scope ? (["insufficient_scope"] as const) : []),
    ...(["unauthorized", "tier_required", "rate_limited", "storage_unavailable"] as const),
    ...endpoint.errors,
  ];
}

function headersNamed(...names: string[]): Json {
  return Object.fromEntries(names.map((name) => [name, { schema: { type: "string" } }]));
}

const ERROR_HEADERS: Record<number, Json> = {
  429: headersNamed("Retry-After", "X-RateLimit-Limit", "X-RateLimit-Remaining", "X-RateLimit-Reset"),
  503: headersNamed("Retry-After"),
};

const IDEMPOTENCY = { "Idempotency-Key": "For 24 hours, a repeat of this request gives the first answer." };

function parametersOf({ path, query, headers, idempotent }: Endpoint): Json[] {
  const text = { type: "string" };
  return [
    ...(path.includes(":id") ? [{ name: "id", in: "path", required: true, schema: text }] : []),
    ...Object.entries(query?.properties ?? {}).map(([name, schema]) => ({
      name,
      in: "query",
      description: schema.description,
      schema: publish(schema, {}),
    })),
    ...Object.entries({ ...headers, ...(idempotent && IDEMPOTENCY) }).map(([name, description]) => ({
      name,
      in: "header",
      description,
      schema: text,
    })),
  ];
}

/** Describes one endpoint, and adds the schemas that it names to `components`. */
function describe(endpoint: Endpoint, version: string, components: Json): Json {
  const json = (schema: TSchema): Json => ({
    content: { "application/json": { schema: publish(schema, components) } },
  });
  const responses: Json = {
    [endpoint.status]: { description: STATUS_CODES[endpoint.status], ...(endpoint.reply && json(endpoint.reply)) },
  };
  if (endpoint.download)
    responses[200] = {
      description: "The file",
      content: { [endpoint.download]: { schema: { type: "string", format: "binary" } } },
    };
  if (endpoint.status === 302) responses[302] = { description: "Found", headers: headersNamed("Location") };
  const form = endpoint.form && {
    required: true,
    content: { "multipart/form-data": { schema: publish(endpoint.form, components) } },
  };
  for (const [status, codes] of Map.groupBy(new Set(errorsOf(endpoint)), (code) => ERROR_STATUS[code])) {
    responses[status] = {
      description: codes.map((code) => `\`${code}\``).join(", "),
      headers: ERROR_HEADERS[status],
      ...json(ErrorBody),
    };
  }
  return {
    operationId: `${endpoint.operation}${version.toUpperCase()}`,
    tags: [version],
    summary: endpoint.summary,
    description: endpoint.scope && `Needs the scope \`${endpoint.scope}\`.`,
    security: Object.keys(SECURITY_SCHEMES).map((scheme) => ({ [scheme]: [] })),
    parameters: parametersOf(endpoint),
    requestBody: endpoint.body ? { required: endpoint.body.required !== undefined, ...json(endpoint.body) } : form,
    responses,
  };
}

/** The paths and components of the OpenAPI document. */
export function describeVersions(versions: Record<string, Endpoint[]>): Json {
  const [paths, schemas]: [Record<string, Json>, Json] = [{}, {}];
  for (const [version, endpoints] of Object.entries(versions)) {
    for (const endpoint of endpoints) {
      const path = `/${version}${endpoint.path.replace(":id", "{id}")}`;
      paths[path] = { ...paths[path], [endpoint.method.toLowerCase()]: describe(endpoint, version, schemas) };
    }
  }
  return { paths, components: { schemas, securitySchemes: SECURITY_SCHEMES } };
}
