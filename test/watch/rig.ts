import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync } from "node:fs";
import { PDFDocument } from "pdf-lib";
import { place } from "../cli/place";
import { atEnd } from "../support/folders";
import { BINARY } from "../support/service";
import { until } from "../support/tools";

export async function pdfOf(...words) {
  const pdf = await PDFDocument.create();
  for (const word of words) pdf.addPage([200, 100]).drawText(word, { x: 10, y: 40 });
  return Buffer.from(await pdf.save());
}

/** Subtitles convert in a few milliseconds, and half a file of them is as valid as the whole. */
export const srtOf = (...lines) =>
  lines.map((line, index) => `${index + 1}\n00:00:0${index},000 --> 00:00:0${index},900\n${line}\n\n`).join("");

/** A folder "in" with a watcher on it, which `start` starts, again and again if need be. */
export function watched(flags, { env = {}, out = "out", settle = 0.1, patience = 0.4, wrap = [] } = {}) {
  const here = place({}, env);
  mkdirSync(here.path("in"));
  const timing = ["--settle", `${settle}`, "--patience", `${patience}`, "--poll", "0.03"];
  const args = ["watch", "in", "--out", out, "--json", ...timing, ...flags];
  const text = (name) => readFileSync(here.path(name), "utf8");
  let child;

  const rig = {
    ...here,
    args,
    text,
    has: (name) => existsSync(here.path(name)),
    pid: () => child.pid,
    log: () => text("log"),
    lines: () => text("lines").split("\n").filter(Boolean).map(JSON.parse),
    /** The files under a folder, without the watcher's own. */
    visible: (folder) => here.files(folder).filter((name) => !/(^|\/)\.convertd-/.test(name)),
    journal: () => readdirSync(here.path("in/.convertd-watch")).filter((name) => name !== "lock"),
    start() {
      const [stdout, stderr] = ["lines", "log"].map((name) => openSync(here.path(name), "a"));
      child = Bun.spawn([...wrap, BINARY, ...args], { cwd: here.cwd, env: here.env, stdout, stderr });
      for (const descriptor of [stdout, stderr]) closeSync(descriptor);
      return rig;
    },
    stop(signal = "SIGTERM") {
      child?.kill(signal);
      return child?.exited;
    },
    async until(condition, what = String(condition)) {
      await until(() => child.exitCode !== null || condition(), what).catch(() => undefined);
      if (!(await condition())) throw new Error(`Gave up waiting for ${what}\n${rig.log().slice(-3000)}`);
    },
    says: (words) => rig.until(() => rig.log().includes(words), words),
    gets: (...names) => rig.until(() => names.every(rig.has), names.join(", ")),
    async [Symbol.asyncDispose]() {
      await rig.stop("SIGKILL");
    },
  };
  atEnd(() => rig.stop("SIGKILL"));
  return rig;
}

/** Stands before a server. `intercept` may answer a request itself, or call `pass` to get the server's answer. */
export function proxyTo(url, intercept) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const { method, headers } = request;
      const body = method === "POST" ? await request.bytes() : undefined;
      const pass = () => fetch(url + pathname + search, { method, headers, body });
      return (await intercept(`${method} ${pathname}${search}`, pass)) ?? pass();
    },
  });
  return { url: server.url.origin, [Symbol.dispose]: () => void server.stop(true) };
}
