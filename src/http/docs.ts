import { join } from "node:path";
import styles from "swagger-ui-dist/swagger-ui.css" with { type: "file" };
import bundle from "swagger-ui-dist/swagger-ui-bundle.js" with { type: "file" };
import type { Router } from "./router";

const POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

/** Swagger UI, from files inside the executable. Its addresses are relative, so it works under a path prefix. */
export function mountDocs(router: Router, folder: string): void {
  const files: Record<string, [path: string, type: string]> = {
    "/docs": [join(folder, "index.html"), "text/html"],
    "/docs/start.js": [join(folder, "start.js"), "text/javascript"],
    "/docs/swagger-ui-bundle.js": [bundle, "text/javascript"],
    "/docs/swagger-ui.css": [styles, "text/css"],
  };
  for (const [route, [path, type]] of Object.entries(files)) {
    const headers = { "content-type": `${type}; charset=utf-8`, "content-security-policy": POLICY };
    router.add("GET", route, () => new Response(Bun.file(path), { headers }));
  }
}
