import { afterAll, afterEach, beforeAll, expect, test } from "bun:test";
import { checkOidc } from "../../src/app/doctor/oidc";
import { configOf } from "../config/rig";
import { newPage } from "../console/browser";
import { consoleClient, firstLink, queryDatabase, redeem, signIn, tokenOf } from "../console/client";
import { apiClient, ok, refused } from "../support/client";
import { startService } from "../support/service";
import { CLIENT_SECRET, startProvider } from "./provider";
import { comeBack, signOn, startReply, visitProvider } from "./visit";

const DISCOVERY = "/.well-known/openid-configuration";
const TOML = `
[oidc]
label = "Example ID"
required_groups = ["staff"]
admin_groups = ["Domain Admins"]
pro_groups = ["design"]
max_groups = ["video"]
[gotenberg]
account = "Paperless"
`;

let provider, service, url, proxy;
let proxied = 0;

beforeAll(async () => {
  // The first start finds the port, which the provider and the sub-path both need.
  const env = {};
  service = await startService({ toml: TOML, env });
  await service.stop("SIGKILL");
  url = `${service.url}/convert`;
  provider = await startProvider([url]);
  const open = (socket) => {
    proxied++;
    socket.end();
  };
  proxy = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { open, data() {} } });
  const proxies = ["HTTP_PROXY", "HTTPS_PROXY", "https_proxy"].map((name) => [name, `http://127.0.0.1:${proxy.port}`]);
  Object.assign(env, provider.env, Object.fromEntries(proxies), { CONVERTD_SERVER_PUBLIC_URL: url });
  await service.start();
});

afterEach(() => {
  provider.faults = {};
});

afterAll(() => {
  proxy.stop(true);
  return service.stop("SIGKILL");
});

function as(subject, claims = {}) {
  provider.people[subject] = { preferred_username: subject, groups: ["staff"], ...claims };
  return signOn(provider, url, subject);
}

const doctor = (env = {}) => checkOidc(configOf("", { ...provider.env, CONVERTD_SERVER_PUBLIC_URL: url, ...env }));

test("the server starts while the provider is down, and signs people in once it is up", async () => {
  refused(await startReply(url), 503, "provider_unavailable");
  expect(await doctor()).toMatchObject([{ status: "fault", message: expect.stringContaining("ECONNREFUSED") }]);
  ok(await redeem(service, firstLink(service)));

  await provider.listen();
  const { account, location } = await as("ada");
  expect(account).toMatchObject({ name: "ada", tier: "free", admin: false });
  expect(location).toBe(`${url}/#/keys`);
  expect(proxied).toBe(0);
});

test("in a browser, a refusal is explained, and a sign-in from another site lands on the page that was asked for", async () => {
  provider.people.grace = { preferred_username: "Grace", groups: ["staff", "design"] };
  const { page, problems } = await newPage(service, { ignoreHTTPSErrors: true });
  await page.goto(`${url}/#/account`);
  const start = page.getByRole("button", { name: "Sign in with Example ID" });
  await start.click();
  await page.getByRole("button", { name: "Refuse" }).click();
  await page.getByText("The sign-in was cancelled").waitFor();

  await start.click();
  await page.getByLabel("Subject").fill("grace");
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByText("Signed in as Grace").waitFor();
  expect(page.url()).toBe(`${url}/#/account`);
  expect(await page.getByLabel("Current password").count()).toBe(0);
  const cookies = (await page.context().cookies()).filter(({ domain }) => domain === "127.0.0.1");
  expect(cookies).toMatchObject([{ name: "convertd_session", sameSite: "Strict", path: "/convert/api/v1" }]);
  expect(problems.filter((problem) => !problem.startsWith(`request: ${provider.issuer}`))).toEqual([]);
  await page.context().close();
});

test("an identity is its subject, and takes over no account by name or mail address", async () => {
  await service.cli("account", "create", "eve@example.org", "--tier", "max");
  expect((await as("1", { preferred_username: "ADMIN" })).account).toMatchObject({ name: "ADMIN-2", admin: false });
  const byMail = await as("2", { preferred_username: undefined, email: "eve@example.org" });
  expect(byMail.account).toMatchObject({ name: "eve@example.org-2", tier: "free" });
  expect((await as("3", { preferred_username: "paperless" })).account.name).toBe("paperless-2");
  expect((await as("2", { preferred_username: "renamed" })).account.id).toBe(byMail.account.id);

  queryDatabase(service, "update identities set issuer = 'https://former.example' where subject = '2'");
  expect((await as("2")).account.id).not.toBe(byMail.account.id);
});

test("groups set the tier and the admin flag at each sign-in, and leaving the required one ends the sessions", async () => {
  const first = await as("lin", { groups: ["staff", "design", "video", "Domain Admins"] });
  expect(first.account).toMatchObject({ tier: "max", admin: true });
  expect((await as("lin", { groups: ["staff", "design"] })).account).toMatchObject({ tier: "pro", admin: false });
  expect(await as("lin", { groups: ["design"] })).toMatchObject({ failure: "not_in_group", account: null });
  expect(await first.whoAmI()).toBeNull();
  expect(await as("guest", { groups: undefined })).toMatchObject({ failure: "not_in_group", account: null });

  expect(queryDatabase(service, "select 1 from accounts where name = 'guest'")).toEqual([]);
  expect((await service.audit()).slice(-5)).toMatchObject([
    { event: "account.created", account: "lin", actor: "single sign-on", subject: "lin" },
    { event: "account.tier_set", tier: "pro" },
    { event: "account.admin_set", admin: false },
    { event: "sign_in.refused", account: "lin", groups: ["design"] },
    { event: "sign_in.refused", account: null, subject: "guest" },
  ]);
});

test("a disabled account stays out", async () => {
  await as("dora");
  await service.cli("account", "disable", "dora");
  expect(await as("dora")).toMatchObject({ failure: "disabled", account: null });
});

test("a command links an account that exists, which then has no password", async () => {
  await service.cli("account", "create", "bob", "--tier", "pro");
  const byPassword = consoleClient(
    service,
    await redeem(service, await service.cli("account", "reset-password", "bob")),
  );
  const stray = await as("bob");
  await service.cli("account", "link", "bob", "--subject", "bob");
  expect(await stray.whoAmI()).toBeNull();
  const linked = await as("bob");
  expect(linked.account.id).toBe(byPassword.account.id);
  refused(await signIn(service, "bob"), 401, "unauthorized");
  expect((await service.run("account", "reset-password", "bob")).err).toContain("signs in through the provider");
  await service.cli("account", "unlink", "bob");
  expect(await linked.whoAmI()).toBeNull();
});

test("an answer counts once, in the browser that asked for it, with its own nonce and PKCE verifier", async () => {
  const visit = (change) => visitProvider(provider, url, { subject: "ada" }, change);
  const [mine, other] = [await visit(), await visit()];
  const swappedCode = mine.answer.replace(/code=[^&]+/, other.answer.match(/code=[^&]+/)[0]);
  const otherNonce = await visit((request) => request.set("nonce", "another"));
  const attempts = [
    [{ ...mine, cookie: "" }, "expired"],
    [{ ...mine, cookie: other.cookie }, "expired"],
    [{ ...mine, cookie: mine.cookie.replace("=", "=AAAA") }, "expired"],
    [{ ...mine, answer: swappedCode }, "unavailable"],
    [otherNonce, "unavailable"],
  ];
  for (const [attempt, failure] of attempts)
    expect(await comeBack(url, attempt)).toMatchObject({ failure, account: null });
  expect((await comeBack(url, mine)).account.name).toBe("ada");
  expect(await comeBack(url, mine)).toMatchObject({ failure: "unavailable", account: null });
});

test("sign-ins that were left unfinished do not pile up in the browser", async () => {
  const cookie = ["a", "b", "c", "d"].map((state) => `convertd_sign_on_${state}=x`).join("; ");
  const { headers } = await apiClient(url).post("/api/v1/oidc/start", {}, { cookie });
  expect(headers.getSetCookie()).toEqual([
    expect.stringMatching(/^convertd_sign_on_a=;.*Max-Age=0/),
    expect.stringMatching(/Path=\/convert\/api\/v1\/oidc;.*HttpOnly; SameSite=Lax/),
  ]);
});

test("sign-in works straight after the keys rotate, and a token that they did not sign is refused", async () => {
  await as("ada");
  provider.restart({ claimsInIdToken: true });
  provider.requests.length = 0;
  expect((await as("ada", { groups: ["staff", "video"] })).account).toMatchObject({ name: "ada", tier: "max" });
  expect(provider.requests).not.toContain("/me");

  const { d: _, ...otherKey } = provider.newSigningKey(provider.signingKey.kid);
  provider.faults["/jwks"] = (response) =>
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ keys: [otherKey] }));
  expect(await as("ada")).toMatchObject({ failure: "unavailable", account: null });
  provider.restart();
});

test("a provider that fails changes no account, and the log says why with no secret", async () => {
  const { whoAmI } = await as("ada", { groups: ["staff", "video"] });
  provider.faults["/me"] = (response) => response.writeHead(502).end("Bad gateway");
  expect(await as("ada")).toMatchObject({ failure: "unavailable", account: null });
  provider.faults["/token"] = (response) => response.end("x".repeat(2 ** 21));
  expect(await as("ada")).toMatchObject({ failure: "unavailable", account: null });
  expect((await whoAmI()).tier).toBe("max");

  const log = service.log();
  for (const cause of ["status 502", "over 1 MB", "invalid_grant"]) expect(log).toContain(cause);
  for (const secret of [CLIENT_SECRET, "eyJ", "code="]) expect(log).not.toContain(secret);
});

test("the doctor names the redirect URI, a wrong secret, an unknown CA and another issuer", async () => {
  const finds = (status, text) => [{ check: "oidc", status, message: expect.stringContaining(text) }];
  expect(await doctor()).toMatchObject(finds("ok", `${url}/api/v1/oidc/callback`));
  expect(await doctor({ CONVERTD_OIDC_CLIENT_AUTH: "post" })).toMatchObject(finds("ok", "takes the client"));
  expect(await doctor({ CONVERTD_OIDC_CLIENT_SECRET: "wrong" })).toMatchObject(finds("fault", "invalid_client"));
  expect(await doctor({ CONVERTD_OIDC_CA_FILE: "" })).toMatchObject(finds("fault", "certificate"));
  expect(await doctor({ CONVERTD_OIDC_CA_FILE: service.config })).toMatchObject(finds("fault", "oidc.ca_file"));
  provider.faults[DISCOVERY] = (response) =>
    response.writeHead(200, { "content-type": "application/json" }).end('{"issuer": "https://other.example"}');
  expect(await doctor()).toMatchObject(finds("fault", "calls itself"));
});

test("with passwords off, only the provider and the command line's link let anyone in", async () => {
  await service.cli("account", "create", "late", "--tier", "pro");
  const passwordLink = await service.cli("account", "reset-password", "late");
  await service.stop("SIGKILL");
  await service.start({ CONVERTD_CONSOLE_PASSWORDS: "false" });
  const stranger = consoleClient(service);
  expect(ok(await stranger.get("/sign-in-methods"))).toEqual({ passwords: false, provider: "Example ID" });
  refused(await signIn(service, "admin"), 409, "wrong_state");
  refused(await redeem(service, passwordLink), 401, "unauthorized");
  expect((await as("ada")).account.name).toBe("ada");

  const token = tokenOf(await service.cli("account", "sign-in-link", "admin"));
  expect(ok(await stranger.post("/setup/check", { token })).link).toEqual({ account: "admin", sets_password: false });
  const admin = consoleClient(service, await stranger.post("/setup", { token }));
  refused(await stranger.post("/setup", { token }), 401, "unauthorized");
  refused(await admin.post(`/admin/accounts/${admin.account.id}/reset-password`), 409, "wrong_state");
  const listing = ok(await admin.get("/admin/accounts"));
  expect(listing.passwords).toBe(false);
  expect(listing.items.find(({ name }) => name === "ada")).toMatchObject({ subject: "ada", uses_password: false });
  refused(await admin.post("/admin/accounts", { name: "new", tier: "pro" }), 409, "wrong_state");
});

test("a provider that hangs is given up on, at the start and on the way back", async () => {
  const visit = await visitProvider(provider, url, { subject: "ada" });
  await service.stop("SIGKILL");
  await service.start({ CONVERTD_OIDC_TIMEOUT_SECONDS: "0.5" });
  provider.faults["/token"] = () => {};
  expect(await comeBack(url, visit)).toMatchObject({ failure: "unavailable", account: null });
  provider.faults[DISCOVERY] = (response) => response.writeHead(200).write("{");
  refused(await startReply(url), 503, "provider_unavailable");
  expect(service.log()).toContain("no answer within oidc.timeout_seconds");
});
