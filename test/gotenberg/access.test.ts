import { afterAll, beforeAll, expect, test } from "bun:test";
import { join } from "node:path";
import { Chromiumly, PDFEngines } from "chromiumly";
import { checkGotenberg } from "../../src/app/doctor/gotenberg";
import { loadConfig } from "../../src/config/load";
import { inputPath } from "../support/folders";
import { until } from "../support/tools";
import { sample, startGotenberg } from "./rig";

const LIMITS = `
[limits]
requests_per_minute = 1
conversions_per_minute = 1
open_uploads = 1
[tiers.pro]
daily_conversions = 1
[metrics]
token = "scraper"
`;
let port;

const merge = (headers) => port.refusal("/forms/pdfengines/merge", { files: sample("report.pdf") }, headers);
const basic = (password) => ({ authorization: `Basic ${btoa(`anyone:${password}`)}` });
const newKey = (...flags) => port.service.cli("key", "create", "--account", "admin", ...flags);

async function doctor(changes = {}) {
  const { config } = loadConfig(join(port.service.folder, "convertd.toml"));
  const findings = await checkGotenberg({ ...config, gotenberg: { ...config.gotenberg, ...changes } }, true);
  return findings.map(({ status, message, fix }) => `${status}: ${message} ${fix}`).join("\n");
}

beforeAll(async () => {
  port = await startGotenberg({ account: "robot", toml: LIMITS });
});
afterAll(() => port.service.stop("SIGKILL"));

test("an account that cannot serve is explained at the start, by the doctor and in the answer", async () => {
  const advice = "convertd account create robot --tier max";
  expect(port.service.log()).toContain(advice);
  expect(await doctor()).toMatch(/fault: .*does not exist/);
  expect(await merge()).toMatch(new RegExp(`^401 .*${advice}`));
  await port.service.cli("account", "create", "robot", "--tier", "free");
  expect(await doctor()).toMatch(/fault: .*free tier.*account set robot --tier max/);
  await port.service.cli("account", "set", "robot", "--tier", "pro");
  expect(await doctor()).toMatch(/^ok: .*$/);
});

test("the doctor warns of a port that strangers can use with no key", async () => {
  for (const listen of ["0.0.0.0:3000", "[::]:3000", "127.example.org:3000"]) {
    expect(await doctor({ listen })).toStartWith("warning: Anyone who can reach");
  }
  expect(await doctor({ listen: "[::1]:3000" })).toStartWith("ok");
  expect(await doctor({ listen: "0.0.0.0:3000", account: "" })).toStartWith("ok");
});

test("requests with no key meet no rate, daily or upload limit, until the account is disabled", async () => {
  const answers = await Promise.all([merge(), merge(), merge(), merge(basic("its password for Gotenberg"))]);
  expect(answers).toEqual(Array(4).fill("200 "));
  expect(await merge(basic("cvd_unknown"))).toStartWith("401");
  await port.service.cli("account", "disable", "robot");
  expect(await merge()).toMatch(/^401 .*is disabled/);
  expect(await doctor()).toMatch(/fault: .*is disabled/);
});

test("its requests are counted in the metrics, which keep their token", async () => {
  const scrape = (headers) => fetch(`${port.url}/prometheus/metrics`, { headers });
  expect((await scrape()).status).toBe(401);
  const line = 'convertd_http_requests_total{route="/forms/pdfengines/merge",status="200"} 4';
  await until(
    async () => (await (await scrape({ authorization: "Bearer scraper" })).text()).includes(line),
    line,
    5000,
  );
});

test("with no such account in the config, a key is needed, and its scopes and rates hold", async () => {
  await port.service.stop("SIGKILL");
  await port.service.start({ CONVERTD_GOTENBERG_ACCOUNT: "" });
  const refused = await port.post("/forms/pdfengines/merge", {});
  expect([refused.status, refused.headers.get("www-authenticate")]).toEqual([401, 'Basic realm="convertd"']);
  expect(await merge(basic("wrong"))).toStartWith("401");
  expect((await fetch(`${port.url}/health`)).status).toBe(200);

  Chromiumly.configure({ username: "anyone", password: port.service.admin().key });
  const merged = PDFEngines.merge({ files: [inputPath("report.pdf")] });
  expect(`${await merged.finally(() => Chromiumly.configure({ username: "", password: "" }))}`).toStartWith("%PDF");

  const [narrow, slow] = await Promise.all([newKey("--scopes", "convert:write"), newKey()]);
  expect(await merge({ authorization: `Bearer ${narrow}` })).toMatch(/^403 .*files:write/);
  expect(await merge({ authorization: `Bearer ${slow}` })).toBe("200 ");
  expect(await merge({ authorization: `Bearer ${slow}` })).toStartWith("429");
});
