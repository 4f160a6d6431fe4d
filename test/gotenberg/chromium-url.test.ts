import { beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { HtmlConverter, UrlConverter, UrlScreenshot } from "chromiumly";
import { ok } from "../support/client";
import { tool } from "../support/tools";
import { html, redirect, startWebSite } from "../support/web-site";
import { pagesOf, pixelOf, saved } from "./chromium-support";
import { startGotenberg } from "./rig";

setDefaultTimeout(60_000);

const URL_ROUTE = "/forms/chromium/convert/url";
const css = (text) => new Response(text, { headers: { "content-type": "text/css" } });
const sheet = (href) => `<link rel="stylesheet" href="${href}">`;
const forwarding = (_, url) => redirect(url.searchParams.get("to"));

const unlisted = startWebSite();
const other = startWebSite({ "/plain.css": () => css(""), "/scoped.css": () => css(""), "/moved.css": () => css("") });
const broken = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data: (socket) => void socket.end() } });
broken.unref();
const site = startWebSite({
  "/login": () => redirect("/app/", { "set-cookie": "visit=first; Path=/" }),
  "/app/": () =>
    html(`${sheet("look.css")}${sheet(other.at("/plain.css"))}${sheet(other.at("/scoped.css"))}
      ${sheet(`/go?to=${other.at("/moved.css")}`)}<img src="${unlisted.at("/pixel.png")}" alt="">
      <a href="next">Link</a> <p></p><script>
        document.cookie = "sign=€; path=/";
        fetch("data", { method: "POST", body: "Größe" }).then((answer) => answer.text()).then((text) => {
          document.querySelector("p").textContent = [text, location.host, document.cookie, navigator.userAgent].join(" ");
        })</script>`),
  "/app/look.css": () => css('a::after { content: " styled" }'),
  "/app/data": async (request) => new Response(`posted:${await request.text()}`),
  "/go": forwarding,
  "/loop": () => redirect("/loop"),
  "/script-moves": () => html("Leaving<script>location.replace('/meta-moves')</script>"),
  "/meta-moves": () => html('<meta http-equiv="refresh" content="0; url=/red">Still leaving'),
  "/red": () => html('<body style="background: red">Arrived'),
  "/empty-error": () => new Response(null, { status: 500 }),
  "/download": () => new Response("PK", { headers: { "content-type": "application/zip" } }),
  "/lacking": () => html('Lacking<img src="/gone.png" alt="">'),
  "/telling": () => html("<script>throw new Error(document.cookie)</script>"),
  "/polling": () =>
    html(
      `Polling<script>fetch("/endless"); setTimeout(async () => document.body.append(await (await fetch("/word")).text()), 200)</script>`,
    ),
  "/endless": () => new Response(new ReadableStream({ start: (body) => body.enqueue(" ") })),
  "/word": () => new Response(" done"),
});

let port;
beforeAll(async () => {
  const hosts = JSON.stringify([site.host, other.host, `127.0.0.1:${broken.port}`]);
  // No request ends by itself within a test's time, so a test fails if it waits for the endless one.
  port = await startGotenberg({ toml: `[fetch]\nallowed_hosts = ${hosts}\ntimeout_seconds = 300\n` });
});

const print = async (path, settings) => saved(await new UrlConverter().convert({ url: site.at(path), ...settings }));

const CREDENTIALS = {
  userAgent: "Tester/1",
  cookies: [
    { name: "session", value: "cookie-secret", domain: "127.0.0.1", httpOnly: true, sameSite: "None" },
    { name: "foreign", value: "foreign-secret", domain: "page.localhost" },
  ],
  extraHttpHeaders: {
    "X-Token": "header-secret",
    "X-User": "Иван",
    "X-Scoped": `scoped-secret;scope=(?i)${other.host}/SCOPED`,
  },
};

test("a page has its own origin, and each secret goes only where it is meant to", async () => {
  const pdf = await print("/login", { ...CREDENTIALS, skipNetworkIdleEvent: false });
  expect(pagesOf(pdf)).toEqual([`Link styled posted:Größe ${site.host} visit=first; sign=€ Tester/1`]);
  expect(tool("pdfinfo", "-url", pdf)).toContain(site.at("/app/next"));

  const own = { "user-agent": "Tester/1", "x-token": "header-secret" };
  expect(site.headersOf("/login")).toMatchObject({ ...own, cookie: "session=cookie-secret" });
  expect(site.headersOf("/app/data")).toMatchObject(own);
  expect(Buffer.from(site.headersOf("/login")["x-user"], "latin1").toString()).toBe("Иван");
  const sentCookies = Buffer.from(site.headersOf("/app/data").cookie, "latin1").toString();
  expect(sentCookies).toBe("session=cookie-secret; visit=first; sign=€");
  expect(other.headersOf("/scoped.css")["x-scoped"]).toBe("scoped-secret");
  const sentTo = (server) => JSON.stringify(server.requests.filter(({ path }) => path !== "/scoped.css"));
  expect(sentTo(site)).not.toMatch(/scoped-secret|foreign-secret/);
  expect(sentTo(other)).toContain("/moved.css");
  expect(sentTo(other)).not.toMatch(/header-secret|scoped-secret|foreign-secret/);
  expect(unlisted.requests).toEqual([]);
});

test("an uploaded page sends them to a host that it names, but not on through a redirect", async () => {
  const page = `${sheet(site.at("/app/look.css"))}${sheet(site.at(`/go?to=${other.at("/moved.css")}`))}<a>Link</a>
    <script>document.write(crypto.randomUUID().length)</script>`;
  other.requests.length = 0;
  const pdf = saved(await new HtmlConverter().convert({ html: Buffer.from(page), ...CREDENTIALS }));
  expect(pagesOf(pdf)).toEqual(["Link styled 36"]);
  expect(site.headersOf("/app/look.css")).toMatchObject({
    "x-token": "header-secret",
    cookie: "session=cookie-secret",
  });
  expect(JSON.stringify(other.headersOf("/moved.css"))).not.toContain("secret");
});

test("a screenshot follows the page's own moves, with a login from the address and no earlier cookie", async () => {
  const png = await new UrlScreenshot().capture({ url: site.at("/script-moves").replace("//", "//ann:p%40ss@") });
  expect(await pixelOf(png, 400, 300)).toEqual([255, 0, 0, 255]);
  expect(site.headersOf("/red").authorization).toBe(`Basic ${btoa("ann:p@ss")}`);
  expect(site.headersOf("/red").cookie).toBeUndefined();
});

test("a request that never ends holds up no other", async () => {
  expect(pagesOf(await print("/polling", { skipNetworkAlmostIdleEvent: false }))).toEqual(["Polling done"]);
});

test.each([
  [unlisted.at("/?token=hidden"), {}, "403 The form field 'url'"],
  [site.at(`/go?to=${unlisted.at("/")}`), {}, "403 The form field 'url'"],
  [`http://127.0.0.1:${broken.port}/`, {}, "400 The form field 'url'"],
  [site.at("/loop"), {}, /^400 .*fetch\.max_redirects/],
  [site.at("/download"), {}, /^400 .*nothing that a browser can show/],
  [site.at("/gone"), {}, /^409 The form field 'failOnHttpStatusCodes'.* 404/],
  [
    site.at("/lacking"),
    { failOnResourceHttpStatusCodes: "[499]" },
    /^409 .*'failOnResourceHttpStatusCodes'.*gone\.png/,
  ],
])("case %# is refused", async (url, fields, expected) => {
  const refusal = await port.refusal(URL_ROUTE, { url, ...fields });
  expect(refusal).toMatch(expected);
  expect(refusal).not.toContain("hidden");
  expect(unlisted.requests).toEqual([]);
});

test("statuses that the form does not list, or lists an exception for, pass", async () => {
  expect(pagesOf(await print("/gone", { failOnHttpStatusCodes: [599] }))).toEqual(["No such page"]);
  expect(pagesOf(await print("/empty-error", { failOnHttpStatusCodes: [] }))).toEqual([""]);
  const excepted = { failOnResourceHttpStatusCodes: [404], ignoreResourceHttpStatusDomains: [site.at("/any")] };
  expect(pagesOf(await print("/lacking", { ...excepted, failOnResourceLoadingFailed: true }))).toEqual(["Lacking"]);
});

test("a /v2 job shows no secret, even one that the page throws, and none is logged or stored", async () => {
  const user = port.service.admin();
  const shortcut = `[InternetShortcut]\r\nURL=${site.at("/telling")}\r\n`;
  const input = await user.upload({ name: "link.url", mime: "text/plain", bytes: Buffer.from(shortcut) });
  const step = {
    op: "browse",
    fail_on_console: "exception",
    cookies: JSON.stringify([{ name: "session", value: "cookie-secret", domain: "127.0.0.1" }]),
    request_headers: JSON.stringify([{ name: "X-Token", value: "header-secret" }]),
  };
  const { id } = ok(await user.post("/v2/jobs", { inputs: [input.id], steps: [step] }), 202);
  const job = ok(await user.get(`/v2/jobs/${id}?wait=60`));
  expect(job).toMatchObject({ error_code: "page_check_failed", error_message: expect.stringContaining("=[secret]") });
  expect(job.steps).toEqual([{ op: "browse", fail_on_console: "exception" }]);
  expect(site.headersOf("/telling")["x-token"]).toBe("header-secret");

  const { dataDir, log } = port.service;
  const stored = [...new Bun.Glob("*.{db,sqlite}*").scanSync(dataDir)].map((name) => readFileSync(join(dataDir, name)));
  expect(Buffer.concat(stored).includes("fail_on_console")).toBe(true);
  expect(/(cookie|header|scoped)-secret|p%40ss/.test([log(), ...stored].join())).toBe(false);
});
