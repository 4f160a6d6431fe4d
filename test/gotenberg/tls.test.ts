import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../support/folders";
import { BINARY } from "../support/service";
import { freePort, tool, until } from "../support/tools";
import { formOf, sample } from "./rig";

test("with a certificate, this port and the main port's storage URLs answer over HTTPS", async () => {
  const folder = tempDir("tls");
  const [certificate, key, config] = ["certificate", "key", "convertd.toml"].map((name) => join(folder, name));
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
  tool("openssl", ...options.split(" "), "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate);
  const [main, second] = [freePort(), freePort()].map((port) => `127.0.0.1:${port}`);
  const server = `[server]\nlisten = "${main}"\ntls_certificate = "certificate"\ntls_key = "key"\n`;
  writeFileSync(config, `${server}[antivirus]\nmode = "off"\n[gotenberg]\nlisten = "${second}"\naccount = "admin"\n`);
  await using _service = Bun.spawn([BINARY, "serve", "--config", config], { stdout: "ignore", stderr: "ignore" });
  const send = (url, init) => fetch(url, { ...init, tls: { ca: readFileSync(certificate, "utf8") } });
  await until(() => send(`https://${main}/healthz`).catch(() => null), "convertd");

  const body = formOf({ files: sample("report.pdf") });
  const merged = await send(`https://${second}/forms/pdfengines/merge`, { method: "POST", body });
  expect(await merged.text()).toStartWith("%PDF");

  const presigned = await send(`https://${main}/v1/files/presign-upload`, {
    method: "POST",
    headers: {
      "x-api-key": readFileSync(join(folder, "data/initial-key"), "utf8").trim(),
      "content-type": "application/json",
    },
    body: JSON.stringify({ filename: "a.txt", size: 5, mime: "text/plain" }),
  });
  const upload = { method: "PUT", body: "hello", headers: { "content-type": "text/plain" } };
  expect((await send((await presigned.json()).upload_url, upload)).status).toBe(200);
  expect(`${tool("curl", "-sS", "--cacert", certificate, `https://${main}/healthz?unencoded=Ü`)}`).toContain('"ok"');
});
