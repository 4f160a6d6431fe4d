import { STATUS_CODES } from "node:http";
import { join } from "node:path";
import { openapi } from "@elysiajs/openapi";
import { type TObject, type TSchema, Type } from "@sinclair/typebox";
import { type AnyElysia, Elysia } from "elysia";
import styles from "swagger-ui-dist/swagger-ui.css" with { type: "file" };
import bundle from "swagger-ui-dist/swagger-ui-bundle.js" with { type: "file" };
import { ERROR_STATUS, type ErrorCode } from "../core/errors";
import { ErrorBody, WEBHOOK_EVENTS } from "./api/schemas";
import { stepSchema } from "./api/schemas/steps";
import type { Endpoint } from "./endpoint";
import { pageWithRoot } from "./page";

// The OpenAPI plugin writes the document from the routes: their paths, parameters, headers and JSON bodies.
// This file tells it what a route's schemas cannot say, and serves the page that shows the document.

type Json = Record<string, unknown>;

const SECURITY_SCHEMES = {
  bearer: { type: "http", scheme: "bearer" },
  apiKey: { type: "apiKey", in: "header", name: "X-API-Key" },
} as const;

const IDEMPOTENCY_HEADER = { "Idempotency-Key": "For 24 hours, a repeat of this request gives the first answer." };

export function headersSchema({ headers, idempotent }: Endpoint): TObject | undefined {
  const described = Object.entries({ ...headers, ...(idempotent && IDEMPOTENCY_HEADER) });
  if (described.length === 0) return undefined;
  const properties = described.map(([name, description]) => [name, Type.Optional(Type.String({ description }))]);
  return Type.Object(Object.fromEntries(properties), { additionalProperties: true });
}

function errorsOf(endpoint: Endpoint): Set<ErrorCode> {
  const errors = new Set<ErrorCode>();
  if (endpoint.body || endpoint.query || endpoint.form) errors.add("invalid_request");
  if (endpoint.body) errors.add("body_too_large");
  if (endpoint.idempotent) errors.add("idempotency_conflict");
  if (endpoint.scope) errors.add("insufficient_scope");
  return new Set([
    ...errors,
    "unauthorized",
    "tier_required",
    "rate_limited",
    "storage_unavailable",
    ...endpoint.errors,
  ]);
}

const RESPONSE_HEADERS: Record<number, string[]> = {
  302: ["Location"],
  429: ["Retry-After", "X-RateLimit-Limit", "X-RateLimit-Remaining", "X-RateLimit-Reset"],
  503: ["Retry-After"],
};

function response(status: number, description?: string, schema?: TSchema, type = "application/json"): Json {
  const headers = RESPONSE_HEADERS[status]?.map((name) => [name, { schema: Type.String() }]);
  return {
    description,
    headers: headers && Object.fromEntries(headers),
    content: schema && { [type]: { schema } },
  };
}

/** These are not given to Elysia as `response` schemas, since the plugin cannot describe a download or an empty body. */
function responsesOf(endpoint: Endpoint): Json {
  const { status, reply, download } = endpoint;
  const responses: Json = { [status]: response(status, STATUS_CODES[status], reply) };
  if (download) responses[200] = response(200, "The file", Type.String({ format: "binary" }), download);
  for (const [errorStatus, codes] of Map.groupBy(errorsOf(endpoint), (code) => ERROR_STATUS[code])) {
    responses[errorStatus] = response(errorStatus, codes.map((code) => `\`${code}\``).join(", "), ErrorBody);
  }
  return responses;
}

/** The route's `detail`. */
export function describeEndpoint(endpoint: Endpoint, version: string): Json {
  const { operation, summary, scope, form } = endpoint;
  return {
    operationId: `${operation}${version.toUpperCase()}`,
    tags: [version],
    summary,
    description: scope && `Needs the scope \`${scope}\`.`,
    security: Object.keys(SECURITY_SCHEMES).map((scheme) => ({ [scheme]: [] })),
    requestBody: form && { required: true, content: { "multipart/form-data": { schema: form } } },
    responses: responsesOf(endpoint),
  };
}

function describeWebhooks(): Record<string, Json> {
  const signature = ["webhook-id", "webhook-timestamp", "webhook-signature"];
  const webhooks = WEBHOOK_EVENTS.flatMap((schema) => {
    const post = {
      description: "Signed as Standard Webhooks, with the secret of `GET /v2/webhook-secret`.",
      parameters: signature.map((name) => ({ name, in: "header", required: true, schema: Type.String() })),
      requestBody: { required: true, content: { "application/json": { schema } } },
      responses: { "2XX": { description: "Received" }, 410: { description: "Do not send it again" } },
    };
    return schema.properties.type?.enum.map((type: string) => [type, { post }]);
  });
  return Object.fromEntries(webhooks);
}

/** Moves each schema that has a title into `named` and leaves a reference, so that generated clients get named types. */
function nameSchemas(value: unknown, named: Json): unknown {
  if (Array.isArray(value)) return value.map((item) => nameSchemas(item, named));
  if (typeof value !== "object" || value === null) return value;
  // `expected` words our validation errors, and is no keyword of JSON Schema.
  const entries = Object.entries(value).filter(([key]) => key !== "expected");
  const copy: Json = Object.fromEntries(entries.map(([key, inner]) => [key, nameSchemas(inner, named)]));
  // The plugin leaves a parameter's description inside its schema, where Swagger UI does not show it.
  if (typeof copy.in === "string") copy.description = (copy.schema as Json).description;
  if (typeof copy.title !== "string") return copy;
  named[copy.title] ??= copy;
  return { $ref: `#/components/schemas/${copy.title}` };
}

function withNamedSchemas(document: Json): Json {
  const schemas: Json = {};
  // The first schema of a name stands, so the full description of a step replaces the open one that routes validate.
  nameSchemas(stepSchema(), schemas);
  const paths = nameSchemas(document.paths, schemas);
  const webhooks = nameSchemas(document.webhooks, schemas);
  return { ...document, paths, webhooks, components: { schemas, securitySchemes: SECURITY_SCHEMES } };
}

/** Serves `/openapi.json`, which describes the routes under /v1 and /v2. */
export function openApiRoutes(version: string, publicUrl: string): AnyElysia {
  const plugin = openapi({
    provider: null,
    specPath: "/openapi.json",
    exclude: { paths: [/^(?!\/v[12]\/)/] },
    documentation: {
      info: {
        title: "convertd",
        version,
        description: "Upload files, convert them or run steps on them, and download the results.",
      },
      webhooks: describeWebhooks(),
      servers: publicUrl ? [{ url: publicUrl }] : undefined,
    },
  });
  return new Elysia().onAfterHandle(({ responseValue }) => withNamedSchemas(responseValue as Json)).use(plugin);
}

const PAGE_POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

/**
 * Serves Swagger UI from files inside the executable, with relative addresses so that it works under a path prefix.
 * The plugin's own page has an inline script, which our content security policy forbids.
 */
export function docsRoutes(folder: string): AnyElysia {
  function headers(type: string): Record<string, string> {
    return { "content-type": `${type}; charset=utf-8`, "content-security-policy": PAGE_POLICY };
  }
  function file(path: string, type: string): () => Response {
    return () => new Response(Bun.file(path), { headers: headers(type) });
  }
  async function page({ path }: { path: string }): Promise<Response> {
    // The route also answers /docs/, which to a browser is one folder further down.
    const html = await pageWithRoot(join(folder, "index.html"), path.endsWith("/") ? "../" : "");
    return new Response(html, { headers: headers("text/html") });
  }
  return new Elysia()
    .get("/docs", page)
    .get("/docs/start.js", file(join(folder, "start.js"), "text/javascript"))
    .get("/docs/swagger-ui-bundle.js", file(bundle, "text/javascript"))
    .get("/docs/swagger-ui.css", file(styles, "text/css"));
}
