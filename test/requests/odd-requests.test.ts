import { afterAll, beforeAll, expect, test } from "bun:test";
import { readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { V1 } from "../../src/http/api/v1";
import { V2 } from "../../src/http/api/v2";
import { ADMIN_ACCOUNTS } from "../../src/http/console/admin-accounts";
import { overviewEndpoints } from "../../src/http/console/admin-overview";
import { sessionCookie } from "../../src/http/console/cookie";
import { DOWNLOADS } from "../../src/http/console/downloads";
import { KEYS } from "../../src/http/console/keys";
import { SESSION } from "../../src/http/console/session";
import { ROUTES } from "../../src/http/gotenberg/routes";
import { consoleClient, firstLink, redeem } from "../console/client";
import { startGotenberg } from "../gotenberg/rig";
import { formOf, ok, order, PNG, refused } from "../support/client";
import { until } from "../support/tools";
import { chance, ODD_KEYS, oddValue, spoil, toJson } from "./odd-values";
import { brokenMultipart, inUrl, multipart, oddHeader, send } from "./wire";

// For a longer search: REQUEST_ROUNDS=500 REQUEST_SEED=2 bun test --timeout 3600000 test/requests
const ROUNDS = Number(process.env.REQUEST_ROUNDS ?? 3);
const SEED = process.env.REQUEST_SEED ?? "1";

let gotenberg;
let service;
let user;
let session;
let operations;
const ids = {};

const steps = [{ op: "convert", to: "jpg" }];

beforeAll(async () => {
  gotenberg = await startGotenberg({ toml: "[limits]\nrequests_per_minute = 0\n[metrics]\npublic = true\n" });
  service = gotenberg.service;
  user = service.admin();
  session = consoleClient(service, await redeem(service, firstLink(service)));
  operations = ok(await user.get("/v2/operations"));
  operations = operations.operations ?? operations;
  const file = await user.upload();
  const bulk = ok(await user.bulk([order(file)]), 202);
  ids.files = file.id;
  ids.bulks = bulk.bulk_id;
  ids.conversions = (await user.ended(bulk.items[0].conversion_id)).id;
  ids.jobs = ok(await user.post("/v2/jobs", { inputs: [{ file_id: file.id }], steps }), 202).id;
  ids.accounts = ok(await session.post("/admin/accounts", { name: "other", tier: "pro" }), 201).id;
  ids["api-keys"] = ok(await session.post("/me/api-keys"), 201).id;
});

afterAll(() => service.stop("SIGKILL"));

/** The folders of forms, and the descriptors that are open in them. */
function leftovers() {
  const scratch = join(service.dataDir, "scratch");
  const open = readdirSync(`/proc/${service.pid()}/fd`).map((descriptor) => {
    try {
      return readlinkSync(`/proc/${service.pid()}/fd/${descriptor}`);
    } catch {
      return "";
    }
  });
  return [...readdirSync(scratch).map((name) => join(scratch, name)), ...open].filter((path) =>
    path.startsWith(join(scratch, "form")),
  );
}

async function expectNoLeftovers() {
  await until(() => leftovers().length === 0, "the forms to be removed").catch(() => undefined);
  expect(leftovers()).toEqual([]);
}

const withKey = () => ({ "x-api-key": user.key });

test("a small file in the wrong field, before a large one, is refused and leaves nothing", async () => {
  const options = { name: "opt.json", mime: "application/json", bytes: Buffer.from("{}") };
  const large = { ...PNG, bytes: Buffer.alloc(2_000_000) };
  const { body, headers } = multipart(Object.entries({ options, target_format: "webp", file: large }));
  refused(await user.post("/v2/convert", body, headers), 400, "invalid_request");
  await expectNoLeftovers();
});

test("an option that is nested very deeply is refused, in a body and in a form", async () => {
  const options = `{"width":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  const body = `{"input_file_id":"${ids.files}","target_format":"jpg","preset":{"id":"web"},"options":${options}}`;
  const form = formOf(PNG, { target_format: "jpg", options });
  for (const [path, sent] of [
    ["/v2/conversions", body],
    ["/v2/convert", form],
  ]) {
    const reply = await user.post(path, sent, { "idempotency-key": "deep" });
    expect(refused(reply, 400, "invalid_value").message).toContain("width");
  }
});

test("a field that is ignored may be nested to any depth", async () => {
  const extra = `"extra":${'[{"a":'.repeat(25_000)}1${"}]".repeat(25_000)}`;
  const body = `{"input_file_id":"${ids.files}","target_format":"jpg","preset":{"id":"web"},${extra}}`;
  ok(await user.post("/v1/conversions", body), 202);
  ok(await user.post("/v2/conversions", body, { "idempotency-key": "deep and ignored" }), 202);
  ok(await user.post("/v2/convert", formOf(PNG, { target_format: "jpg", preset: `{"id":"web",${extra}}` })));
});

test("a preset whose id is not text is refused", async () => {
  const form = formOf(PNG, { target_format: "jpg", preset: '{"id":{"toString":1}}' });
  expect(refused(await user.post("/v2/convert", form), 400, "invalid_request").field).toBe("preset");
});

test("a Host that is no address is answered like any other", async () => {
  const headers = { ...withKey(), host: "localhost:99999" };
  for (const path of [`/v1/conversions/${ids.conversions}`, "/v2/conversions?limit=1", "/healthz?a=b"]) {
    expect(await send(service.url, { method: "GET", path, headers }), path).toBe(200);
  }
  expect(await send(service.url, { method: "GET", path: "/storage/a?b=c", headers })).toBe(403);
  expect(sessionCookie("https://localhost:99999/prefix", "token")).toMatch(/Path=\/prefix\/api\/v1;.*Secure/);
});

function oddOptions(dice, op) {
  const keys = (operations[op].options ?? []).map(({ key }) => key);
  const imageKeys = ["width", "height", "quality", "fit", "rotate", "background", "sizes", "input_password"];
  return Object.fromEntries(dice.some(op === "convert" ? imageKeys : keys, 2).map((key) => [key, oddValue(dice)]));
}

/** A sound value for each field that a body, a form or a query may have, but for the options. */
function soundFields(dice) {
  const op = dice.pick(Object.keys(operations));
  const conversion = order({ id: ids.files }, "jpg", { options: oddOptions(dice, "convert") });
  return {
    ...conversion,
    items: [conversion],
    inputs: [{ file_id: ids.files, password: "secret" }],
    assets: [{ file_id: ids.files, name: "logo.png" }],
    // The second step is refused once the first has been checked, so that few of these start an engine.
    steps: dice.oneIn(4) ? steps : [{ op, ...oddOptions(dice, op) }, { op: "none" }],
    passwords: [null],
    ...{ file: PNG, asset: PNG, filename: "a.png", original_name: "a.png", size: 5, storage_key: "key" },
    ...{ mime: PNG.mime, declared_mime: PNG.mime, mime_type: PNG.mime, preserve_metadata: false, webhook_url: "" },
    ...{ name: "quad", tag: "tag", output_name: "out", tier: "pro", admin: false, scopes: ["files:write"] },
    ...{ password: "a long password", current_password: "another one", token: "token", disabled: false },
    ...{ limit: 2, cursor: ids.jobs, status: "failed", worker_type: "image", wait: 0, hours: 24, format: "csv" },
    ...{ ids: ids.files, bulk_id: ids.bulks, subject_id: ids.jobs },
  };
}

function oddForm(dice, fields) {
  const parts = Object.entries(fields);
  if (dice.oneIn(2)) return brokenMultipart(dice, parts, parts.find(([, value]) => value?.bytes)?.[1] ?? PNG);
  return multipart(parts.map(([name, value]) => [name, !value?.bytes && dice.oneIn(5) ? spoil(dice, value) : value]));
}

function requestTo(dice, { prefix, endpoint, credentials }) {
  const sound = soundFields(dice);
  const fieldsOf = ({ properties, required = [] }) =>
    Object.fromEntries([...required, ...dice.some(Object.keys(properties), 3)].map((name) => [name, sound[name]]));
  const id = ids[/([\w-]+)\/:id/.exec(endpoint.path)?.[1]] ?? ids.bulks;
  // The file is needed until the end.
  const isSpared = endpoint.method === "DELETE" && id === ids.files;
  const path = prefix + endpoint.path.replace(":id", isSpared || dice.oneIn(4) ? inUrl(oddValue(dice)) : id);
  const parameters = Object.entries(endpoint.query ? fieldsOf(endpoint.query) : {});
  if (dice.oneIn(6)) parameters.push([dice.pick([...ODD_KEYS, ...parameters.map(([name]) => name)]), "1"]);
  const query = parameters.map(([name, value]) => `${inUrl(name)}=${inUrl(dice.oneIn(3) ? oddValue(dice) : value)}`);
  let content = {};
  if (endpoint.form) content = oddForm(dice, fieldsOf(endpoint.form));
  if (endpoint.body) {
    const body = Buffer.from(toJson(dice.oneIn(4) ? fieldsOf(endpoint.body) : spoil(dice, fieldsOf(endpoint.body))));
    content = { body: dice.oneIn(20) ? body.subarray(1) : body, headers: { "content-type": "application/json" } };
  }
  const idempotency = dice.oneIn(2) ? { "idempotency-key": `${dice.below(1e9)}` } : {};
  return {
    method: endpoint.method,
    path: query.length > 0 ? `${path}?${query.join("&")}` : path,
    headers: { ...credentials, ...idempotency, ...content.headers },
    body: content.body,
  };
}

/** Sends each target its odd requests, four at a time, and checks the answers, the log and the scratch folder. */
async function expectToWithstand(url, targets, makeRequest) {
  const logged = service.log().length;
  const cases = Array.from({ length: ROUNDS }, () => targets)
    .flat()
    .entries();
  const faults = [];
  const counts = {};
  async function work() {
    for (const [number, target] of cases) {
      const dice = chance(`${SEED} ${number}`);
      const request = { ...makeRequest(dice, target), isChunked: dice.oneIn(5), hangsUp: dice.oneIn(20) };
      if (dice.oneIn(4)) Object.assign(request.headers, oddHeader(dice));
      if (dice.oneIn(30)) request.method = dice.pick(["HEAD", "PUT", "OPTIONS", "PATCH"]);
      const outcome = await send(url, request);
      counts[outcome] = (counts[outcome] ?? 0) + 1;
      if (outcome !== 500 && outcome !== "hang") continue;
      const shown = `${request.body ?? ""}`.replace(/[^ -~]+/g, " ").slice(0, 500);
      faults.push(`${outcome} in case ${number}: ${request.method} ${request.path.slice(0, 200)} ${shown}`);
    }
  }
  await Promise.all([work(), work(), work(), work()]);
  if (process.env.REQUEST_ROUNDS) console.log(counts);
  // The log also has the 500s that a client who hung up never saw.
  const errors = service
    .log()
    .slice(logged)
    .split("\n")
    .filter((line) => /"status":500|"level":(50|"error")/.test(line));
  expect([...faults, ...errors.map((line) => line.slice(0, 700))]).toEqual([]);
  expect(counts[400]).toBeGreaterThan(targets.length);
  expect(counts[200]).toBeGreaterThan(0);
  await expectNoLeftovers();
}

test("no odd request to the APIs or the console gets a 500, hangs or leaves a folder", async () => {
  const withCookie = { cookie: session.cookie, "x-csrf-token": session.csrf_token };
  const signIn = { properties: { name: 1, password: 1, token: 1 }, required: ["name", "password", "token"] };
  const outsideTables = [
    ...["/api/v1/session", "/api/v1/setup"].map((path) => ({ method: "POST", path, body: signIn })),
    ...["GET", "PUT"].map((method) => ({
      method,
      path: "/storage/:id",
      query: { properties: { expires: 1, size: 1 } },
    })),
    ...["/", "/:id", "/api/v1/session", "/docs/:id", "/readyz", "/metrics"].map((path) => ({ method: "GET", path })),
  ];
  const tables = [
    ["/v1", V1, withKey()],
    ["/v2", V2, withKey()],
    ["/api/v1", [...V2, ...DOWNLOADS, ...KEYS, ...SESSION], withCookie],
    ["/api/v1/admin", [...ADMIN_ACCOUNTS, ...overviewEndpoints({})], withCookie],
    ["", outsideTables, {}],
  ];
  const targets = tables.flatMap(([prefix, endpoints, credentials]) =>
    endpoints.flatMap((endpoint) => {
      // One would end the session, and the other runs every engine. Neither takes any input.
      const isKeptOut = ["signOut", "runDoctor"].includes(endpoint.operation);
      const target = { prefix, endpoint, credentials: isKeptOut ? { cookie: session.cookie } : credentials };
      return Array(endpoint.body || endpoint.form ? 4 : 1).fill(target);
    }),
  );
  await expectToWithstand(service.url, targets, requestTo);
});

/** The names of the fields that a route reads, which are found by watching it read a form. */
function fieldsReadBy(route, file, sound) {
  const fields = new Map(Object.entries(sound).map(([name, value]) => [name, [value]]));
  const names = new Set(["downloadFrom"]);
  const get = fields.get.bind(fields);
  fields.get = (name) => names.add(name) && get(name);
  try {
    route.order({ fields, files: [{ part: "files", name: file.name, size: 1, path: "", text: () => "text" }] });
  } catch {
    // It has read fewer fields.
  }
  return [...names];
}

const GOTENBERG_JSON = [
  { Author: "A", Keywords: ["a"], CreationDate: "2020-01-01T00:00:00Z" },
  [{ title: "A", page: 1, children: [{ title: "B", page: 1 }] }],
  [{ name: "a", value: "b", domain: "example.test", path: "/", sameSite: "Lax" }],
  [{ url: "http://", extraHttpHeaders: { a: "b" }, field: "files" }],
  { "a.pdf": { mimeType: "text/xml", relationship: "Data" } },
  { font: "Helvetica", points: 12, color: "#000000", rotation: 0, opacity: 0.5, scale: "1 abs" },
  [499],
];

test("no odd request to Gotenberg's port gets a 500, hangs or leaves a folder", async () => {
  const soundOf = {
    split: { splitMode: "intervals", splitSpan: "1" },
    rotate: { rotateAngle: "90" },
    encrypt: { userPassword: "secret" },
    stamp: { stampSource: "text", stampExpression: "A" },
    watermark: { watermarkSource: "text", watermarkExpression: "A" },
  };
  const forms = ROUTES.map((route) => {
    // The bytes do not fit the name, so that a request is checked in full and starts no engine.
    const name = { chromium: "index.html", libreoffice: "a.docx" }[route.path.split("/")[2]] ?? "a.pdf";
    const file = { name, mime: "application/octet-stream", bytes: Buffer.from([0, 1, 2, 3]) };
    const sound = soundOf[route.path.split("/").at(-1)] ?? {};
    return { path: route.path, file, sound, names: fieldsReadBy(route, file, sound) };
  });
  const others = ["/health", "/version", "/prometheus/metrics", "/%"].map((path) => ({ path }));
  await expectToWithstand(gotenberg.url, [...forms, ...forms, ...others], (dice, { path, file, sound, names }) => {
    if (!file) return { method: "GET", path, headers: {} };
    const oddField = () => (dice.oneIn(2) ? oddValue(dice) : spoil(dice, dice.pick(GOTENBERG_JSON)));
    const odd = Object.fromEntries(dice.some(names, 2).map((name) => [name, oddField()]));
    const fields = { files: file, ...sound, ...odd };
    return { method: "POST", path, ...(dice.oneIn(2) ? oddForm(dice, fields) : multipart(Object.entries(fields))) };
  });
});
