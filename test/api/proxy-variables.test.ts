import { expect, test } from "bun:test";
import { join } from "node:path";
import { pdfSaying } from "../gotenberg/listeners";
import { file, startGotenberg } from "../gotenberg/rig";
import { ok, order } from "../support/client";
import { inputPath, tempDir } from "../support/folders";
import { hasMinio, MINIO_BINARY } from "../support/minio";
import { runBinary } from "../support/service";
import { tool, until } from "../support/tools";

function certificate() {
  const [key, cert] = ["key", "cert"].map((name) => join(tempDir("tls"), name));
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  tool("openssl", ...request.split(" "), "-keyout", key, "-out", cert);
  return { path: cert, tls: { key: Bun.file(key), cert: Bun.file(cert) } };
}

test("the server sends nothing to a proxy that the environment names, and the command line does", async () => {
  let proxied = 0;
  function open(socket) {
    proxied++;
    socket.end("HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\n\r\n");
  }
  using proxy = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { open, data() {} } });
  const names = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].flatMap((name) => [name, name.toLowerCase()]);
  const proxies = Object.fromEntries(names.map((name) => [name, `http://127.0.0.1:${proxy.port}`]));

  const pdf = await pdfSaying("one");
  const paths = [];
  function fetch(request) {
    paths.push(new URL(request.url).pathname);
    return new Response(pdf, { headers: { "content-disposition": 'attachment; filename="a.pdf"' } });
  }
  const trusted = certificate();
  const serve = (tls) => Bun.serve({ hostname: "127.0.0.1", port: 0, tls, fetch });
  using plain = serve();
  using secure = serve(trusted.tls);
  using untrusted = serve(certificate().tls);

  const hosts = 'allowed_hosts = ["127.0.0.1"]\n';
  const minio = hasMinio ? { CONVERTD_STORAGE_DRIVER: "minio", CONVERTD_STORAGE_MINIO_BINARY: MINIO_BINARY } : {};
  const env = { ...proxies, ...minio, NODE_USE_ENV_PROXY: "1", NODE_EXTRA_CA_CERTS: trusted.path };
  const port = await startGotenberg({ toml: `[webhooks]\n${hosts}[fetch]\n${hosts}`, env });
  await using service = port.service;
  const user = service.admin();
  const input = await user.upload();
  const urls = [`${plain.url}plain`, `${secure.url}secure`, `${untrusted.url}untrusted`];
  const items = urls.map((webhook_url) => order(input, "jpg", { webhook_url }));
  ok(await user.post("/v2/conversions/bulk", { items }), 202);
  const form = { files: file("b.pdf", pdf), downloadFrom: JSON.stringify([{ url: `${plain.url}source` }]) };
  const headers = { "gotenberg-webhook-url": `${secure.url}result`, "gotenberg-webhook-error-url": urls[0] };
  expect((await port.post("/forms/pdfengines/merge", form, headers)).status).toBe(204);

  const failures = async () => JSON.stringify(ok(await user.get("/v2/webhook-deliveries")));
  await until(
    async () => proxied > 0 || (paths.length >= 4 && /SELF_SIGNED|CERT|VERIFY/.test(await failures())),
    "the requests",
  );
  ok(await user.get("/readyz"));
  expect(proxied).toBe(0);
  expect(paths.sort()).toEqual(["/plain", "/result", "/secure", "/source"]);

  const args = ["convert", inputPath("quadrants.png"), "--to", "jpg", "-o", "a.jpg", "--server", service.url];
  await runBinary(args, { env: { ...proxies, CONVERTD_API_KEY: "any" } });
  expect(proxied).toBeGreaterThan(0);
});
