import { Database } from "bun:sqlite";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { apiClient, formOf, ok, PNG } from "../support/client";

export const PASSWORD = "correct horse battery";

export const firstLink = ({ dataDir }) => readFileSync(join(dataDir, "initial-link"), "utf8");

export const tokenOf = (link) => link.match(/#\/setup\?token=(\w+)/)[1];

/** A client of /api/v1 that holds the session which `reply` opened, or none. */
export function consoleClient(service, reply) {
  const plain = apiClient(`${service.url}/api/v1`);
  const me = reply && ok(reply);
  const cookie = reply?.headers.get("set-cookie").split(";")[0];
  const own = reply ? { cookie, "x-csrf-token": me.csrf_token } : {};
  const send = (method, path, body, headers) => plain.send(method, path, body, { ...own, ...headers });
  return {
    ...me,
    cookie,
    send,
    get: (path, headers) => send("GET", path, undefined, headers),
    post: (path, body = {}, headers = {}) => send("POST", path, body, headers),
    upload: (file = PNG) => send("POST", "/files", formOf(file, {})),
  };
}

export const redeem = (service, link, password = PASSWORD) =>
  consoleClient(service).post("/setup", { token: tokenOf(link), password });

export const signIn = (service, name, password = PASSWORD) =>
  consoleClient(service).post("/session", { name, password });

export function queryDatabase({ dataDir }, sql, ...values) {
  using database = new Database(join(dataDir, "convertd.db"));
  database.run("pragma busy_timeout = 5000");
  return database.query(sql).all(...values);
}
