import { afterAll, beforeAll, expect, test } from "bun:test";
import { ok, refused } from "../support/client";
import { startService } from "../support/service";
import { newPage } from "./browser";
import { consoleClient, firstLink, PASSWORD, queryDatabase, redeem, signIn } from "./client";

let service, admin;

beforeAll(async () => {
  service = await startService({ toml: "[limits]\nfailed_sign_ins_per_name = 2\n" });
  admin = consoleClient(service, await redeem(service, firstLink(service)));
});

afterAll(() => service.stop("SIGKILL"));

const create = (name) => admin.post("/admin/accounts", { name, tier: "pro" });

test("a name is the same in any case: at sign-in, on creation, in commands and for the throttle", async () => {
  ok(await redeem(service, ok(await create("zoë"), 201).link));
  expect(ok(await signIn(service, "ZOË")).account.name).toBe("zoë");
  expect(refused(await create("Zoë".normalize("NFD")), 409, "already_exists").message).toContain('"zoë"');
  await service.cli("account", "set", "Zoë", "--tier", "max");
  expect(ok(await signIn(service, "zoë")).account.tier).toBe("max");

  for (const name of ["Zoë", "zOë"]) refused(await signIn(service, name, "wrong"), 401, "unauthorized");
  refused(await signIn(service, "zoË", "wrong"), 429, "rate_limited");
});

test("accounts that already differ only in case stay apart", async () => {
  for (const name of ["bob", "other"]) ok(await redeem(service, ok(await create(name), 201).link));
  queryDatabase(service, "update accounts set name = 'Bob' where name = 'other'");
  for (const name of ["bob", "Bob"]) expect(ok(await signIn(service, name)).account.name).toBe(name);
  refused(await signIn(service, "BOB"), 401, "unauthorized");
  expect((await service.run("account", "disable", "BOB")).err).toContain('Did you mean "Bob" or "bob"?');
});

test("a link names its account, and says at once when it is dead", async () => {
  const { link } = ok(await create("carol"), 201);
  const { page, problems } = await newPage(service);
  await page.goto(link);
  await page.getByText("signs you in as carol").waitFor();
  await page.keyboard.type(`${PASSWORD}\n`);
  await page.waitForURL(/#\/convert/);
  await page.getByRole("heading", { name: "Convert" }).waitFor();

  await page.goto(link);
  await page.getByText("This link has been used or has expired").waitFor();
  expect(await page.getByLabel("New password").count()).toBe(0);
  expect(problems).toEqual([]);
  await page.context().close();
});
