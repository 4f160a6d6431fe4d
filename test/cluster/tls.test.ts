import { beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { openConnector } from "../../src/store/postgres/connector";
import { createPool } from "../../src/store/postgres/pool";
import { waysToConnect } from "../../src/store/postgres/tls";
import { tempDir } from "../support/folders";
import { startPostgres } from "../support/postgres";
import { tool, until } from "../support/tools";

const MODES = ["", "disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const QUERY = "select case when ssl then 'tls' else 'plain' end as way from pg_stat_ssl where pid = pg_backend_pid()";

let [postgres, folder, either, onlyTls, onlyPlain, byCertificate] = [];

function selfSigned(name, commonName) {
  const [key, certificate] = [`${name}.key`, `${name}.crt`].map((file) => join(folder, file));
  const request = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1".split(" ");
  tool("openssl", ...request, "-subj", `/CN=${commonName}`, "-keyout", key, "-out", certificate);
  postgres.configure(`${name}.key`, readFileSync(key));
  postgres.configure(`${name}.crt`, readFileSync(certificate));
}

beforeAll(() => {
  postgres = startPostgres();
  folder = tempDir("certificates");
  [either, onlyTls, onlyPlain, byCertificate] = [1, 2, 3, 4].map(() => postgres.database());
  selfSigned("server", "localhost");
  selfSigned("stranger", "localhost");
  selfSigned("client", "convertd");
  const rules = ["host test1", "hostssl test2", "hostnossl test3"].map((rule) => `${rule} all 127.0.0.1/32 trust\n`);
  postgres.configure("pg_hba.conf", `${rules.join("")}hostssl test4 all 127.0.0.1/32 cert\n`);
  serveTls("on");
});

function serveTls(state) {
  postgres.configure("postgresql.auto.conf", `ssl = ${state}\nssl_ca_file = 'client.crt'\n`);
  postgres.restart();
}

const wayOf = async (pool) => (await pool.query(QUERY)).rows[0].way;

async function ours(url) {
  try {
    const pool = createPool(await openConnector(url, "test"), 1);
    return await wayOf(pool).finally(() => pool.end());
  } catch {
    return "refused";
  }
}

/** psql itself is the judge. Its wrapper is passed by, because that takes longer than the connection. */
async function expectAsPsql(urls) {
  const [expected, found] = [{}, {}];
  for (const url of urls) {
    const psql = Bun.spawn([postgres.psql, "-XAtw", url, "-c", QUERY], { stderr: "ignore" });
    found[url] = await ours(url);
    expected[url] = (await psql.stdout.text()).trim() || "refused";
  }
  expect(found).toEqual(expected);
  return new Set(Object.values(found));
}

function inEveryMode(url, root) {
  const rootParameter = root && `sslrootcert=${join(folder, root)}`;
  return MODES.map((mode) => `${url}?${[mode && `sslmode=${mode}`, rootParameter].filter(Boolean).join("&")}`);
}

test("each sslmode and sslrootcert means what it does to psql", async () => {
  const byName = either.replace("127.0.0.1", "localhost");
  const outcomes = await expectAsPsql([
    ...[undefined, "server.crt", "stranger.crt", "missing.crt"].flatMap((root) => inEveryMode(byName, root)),
    ...inEveryMode(either, "server.crt"),
    ...[onlyTls, onlyPlain].flatMap((url) => inEveryMode(url)),
    `${byCertificate}?sslmode=require`,
    `${byCertificate}?sslmode=require&sslcert=${folder}/client.crt&sslkey=${folder}/client.key`,
    `${byName}?sslmode=verify-full&sslrootcert=system`,
  ]);
  expect(outcomes).toEqual(new Set(["tls", "plain", "refused"]));
});

test("URLs that the driver took by itself still connect", async () => {
  const trusting = `${either.replace("127.0.0.1", "localhost")}?sslrootcert=${folder}/server.crt`;
  for (const rest of ["", "&sslmode=required", "&ssl=true", "&sslmode=no-verify", "&sslmode=disable&sslmode=require"]) {
    expect(await ours(trusting + rest), rest).toBe("tls");
  }
  expect(await ours(`${either}?sslmode=required`)).toBe("refused");
  // Only PostgreSQL 17 takes a direct handshake, so this reads what the driver would use.
  const direct = waysToConnect(`${trusting}&sslmode=verify-full&sslnegotiation=direct`).map(
    (way) => new pg.Client(way),
  );
  const ca = readFileSync(`${folder}/server.crt`, "utf8");
  expect(direct.map((client) => client.connectionParameters)).toMatchObject([
    { sslnegotiation: "direct", ssl: { ca } },
  ]);
});

test("when the server loses TLS, a node that only preferred it goes on, and one that required it does not", async () => {
  const pools = [];
  for (const url of [either, `${either}?sslmode=require`]) pools.push(createPool(await openConnector(url, "test"), 1));
  serveTls("off");
  expect(await until(() => wayOf(pools[0]).catch(() => undefined), "a connection")).toBe("plain");
  await expect(wayOf(pools[1])).rejects.toThrow("does not support SSL");
  await Promise.all(pools.map((pool) => pool.end()));
  await expectAsPsql(inEveryMode(either));
});
