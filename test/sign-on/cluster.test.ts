import { expect, test } from "bun:test";
import { clusterOf } from "../cluster/nodes";
import { consoleClient, firstLink, tokenOf } from "../console/client";
import { ok } from "../support/client";
import { startProvider } from "./provider";
import { comeBack, visitProvider } from "./visit";

/** The load balancer's address, which is never contacted: the test picks the node for each request. */
const PUBLIC_URL = "https://convertd.test";

test("one node finishes what another began, and two first sign-ins at once make one account", async () => {
  const provider = await startProvider([PUBLIC_URL]);
  await provider.listen();
  provider.people.ada = { preferred_username: "Admin", realm_access: { roles: ["ops"] } };
  await using cluster = await clusterOf();
  const env = {
    ...provider.env,
    CONVERTD_SERVER_PUBLIC_URL: PUBLIC_URL,
    CONVERTD_CONSOLE_PASSWORDS: "false",
    CONVERTD_OIDC_GROUPS_CLAIM: "realm_access.roles",
    CONVERTD_OIDC_ADMIN_GROUPS: "ops",
  };
  const one = await cluster.node(["--role", "api"], env);
  const two = await cluster.node(["--role", "api"], env);

  const visit = ({ url }) => visitProvider(provider, url, { subject: "ada" });
  const [fromOne, fromTwo] = [await visit(one), await visit(two)];
  const [first, second] = await Promise.all([comeBack(two.url, fromOne), comeBack(one.url, fromTwo)]);
  expect(first.account).toMatchObject({ name: "Admin-2", admin: true });
  expect(second.account).toEqual(first.account);
  expect(cluster.query("select count(*) from accounts")).toBe("2");

  // With passwords off, the first start's link signs the admin in without one.
  const entered = await consoleClient(two).post("/setup", { token: tokenOf(firstLink(one)) });
  expect(ok(entered)).toMatchObject({ account: { name: "admin" }, uses_password: false });
});
