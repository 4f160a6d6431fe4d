import { join } from "node:path";
import { type AnyElysia, Elysia } from "elysia";
import { ConvertdError } from "../../core/errors";
import type { IdentityProvider } from "../../core/identity";
import type { Caller } from "../../service/context";
import { callerWithSession } from "../../service/sign-in";
import { V2 } from "../api/v2";
import type { Endpoint } from "../endpoint";
import { apiRoutes, type Site } from "../endpoint-routes";
import { pageWithRoot } from "../page";
import { ADMIN_ACCOUNTS } from "./admin-accounts";
import { ADMIN_AUDIT } from "./admin-audit";
import { ADMIN_JOBS } from "./admin-jobs";
import { ADMIN_KEYS } from "./admin-keys";
import { type Diagnosis, overviewEndpoints } from "./admin-overview";
import { BATCH } from "./batch";
import { requireCsrfToken, sessionToken } from "./cookie";
import { DOWNLOADS } from "./downloads";
import { HISTORY } from "./history";
import { KEYS } from "./keys";
import { PAGE_THUMBNAILS } from "./page-thumbnails";
import { RECIPES } from "./recipes";
import { SESSION, signInRoutes } from "./session";
import { singleSignOnRoutes } from "./single-sign-on";

export type ConsoleSettings = Diagnosis & { folder: string; identityProvider?: IdentityProvider };

const PAGE_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-cache",
};

const ASSETS = {
  "/console/app.js": "app.js",
  "/console/app.css": "app.css",
  "/console/icon.svg": "icon.svg",
};

/** The endpoints of /v2 that the console does not get, so that a cookie is no way around a tier's `api_access`. */
const FOR_SCRIPTS = ["convert", "run", "getWebhookSecret", "listDeliveries"];

/** The endpoints of /v2 of which the console has its own version. */
const REPLACED = ["getContent"];

type Order = { webhook_url?: string | null; items?: Order[] };

/** Webhooks are for scripts too, and make the service call another host. */
function withoutWebhooks(shared: Endpoint): Endpoint {
  if (!["createConversion", "createBulk", "createJob"].includes(shared.operation)) return shared;
  return {
    ...shared,
    handle(call) {
      const order = call.body as Order;
      const orders = shared.operation === "createBulk" ? [order, ...(order.items ?? [])] : [order];
      if (orders.every(({ webhook_url }) => !webhook_url)) return shared.handle(call);
      throw new ConvertdError("invalid_request", "A webhook_url needs an API key and /v2.", { field: "webhook_url" });
    },
  };
}

function requireAdmin({ account }: Caller): void {
  if (!account.admin) throw new ConvertdError("admin_required", "Only an admin may do this.");
}

function pageRoutes({ publicUrl }: Site, folder: string): AnyElysia {
  // A proxy that strips its prefix sends "/" for both /convert and /convert/, so no redirect could add the slash that
  // relative addresses need. The page names its files by their whole path instead.
  const prefix = publicUrl && new URL(publicUrl).pathname.replace(/\/$/, "");
  const root = prefix && `${prefix}/`;
  const headers = { ...PAGE_HEADERS, "content-type": "text/html; charset=utf-8" };
  const routes = new Elysia();
  routes.get("/", async () => new Response(await pageWithRoot(join(folder, "index.html"), root), { headers }));
  for (const [path, name] of Object.entries(ASSETS)) {
    routes.get(path, () => new Response(Bun.file(join(folder, name)), { headers: PAGE_HEADERS }));
  }
  return routes;
}

export function consoleRoutes(site: Site, settings: ConsoleSettings): AnyElysia[] {
  async function authenticate(request: Request): Promise<Caller> {
    const token = sessionToken(request);
    const caller = await callerWithSession(site.context, token);
    requireCsrfToken(request, token ?? "");
    return caller;
  }

  const fromV2 = V2.filter(({ operation }) => ![...FOR_SCRIPTS, ...REPLACED].includes(operation)).map(withoutWebhooks);
  const forUsers = [...fromV2, ...BATCH, ...DOWNLOADS, ...HISTORY, ...KEYS, ...RECIPES, PAGE_THUMBNAILS, ...SESSION];
  const forAdmins = [...ADMIN_ACCOUNTS, ...ADMIN_JOBS, ...ADMIN_KEYS, ...ADMIN_AUDIT, ...overviewEndpoints(settings)];
  return [
    pageRoutes(site, settings.folder),
    signInRoutes(site),
    ...(settings.identityProvider ? [singleSignOnRoutes(site, settings.identityProvider)] : []),
    apiRoutes(site, { prefix: "/api/v1", authenticate, endpoints: forUsers }),
    apiRoutes(site, { prefix: "/api/v1/admin", authenticate, authorize: requireAdmin, endpoints: forAdmins }),
  ];
}
