import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { appendFile, open, rename } from "node:fs/promises";
import { dirname } from "node:path";
import * as fc from "fast-check";
import PQueue from "p-queue";
import { sharedService } from "../support/service";
import { tool } from "../support/tools";
import { pdfOf, watched } from "../watch/rig";

const FILES = Number(process.env.WATCH_FILES ?? 12);
const KILLS = Number(process.env.WATCH_KILLS ?? 3);
const SEED = Number(process.env.FAULT_SEED ?? 1);
const PIECES = 4;

/** The ways in which programs copy a file. Some of their pauses are longer than the watcher's --settle. */
const COPIERS = [
  async function reopening(path, pieces, pause) {
    for (const piece of pieces) await appendFile(path, piece).then(pause);
  },
  async function keepingOpen(path, pieces, pause) {
    await using file = await open(path, "wx");
    for (const piece of pieces) await file.appendFile(piece).then(pause);
  },
  async function preallocating(path, pieces, pause) {
    await appendFile(path, Buffer.alloc(Buffer.concat(pieces).length));
    let position = 0;
    for (const piece of pieces) {
      await pause();
      await using file = await open(path, "r+");
      position += (await file.write(piece, 0, piece.length, position)).bytesWritten;
    }
  },
  async function renaming(path, pieces, pause) {
    for (const piece of pieces) await appendFile(`${path}.part`, piece).then(pause);
    await rename(`${path}.part`, path);
  },
];

async function allJobs(user) {
  const jobs = [];
  for (let cursor = ""; cursor !== null; ) {
    const { json } = await user.get(`/v2/jobs?limit=200${cursor && `&cursor=${cursor}`}`);
    jobs.push(...json.items);
    cursor = json.next_cursor;
  }
  return jobs;
}

test.each(["locally", "with a server"])(
  `a watched folder survives ${KILLS} kills while ${FILES} files are slowly copied in, %s`,
  async (where) => {
    const user = where === "locally" ? undefined : await (await sharedService()).user();
    const flags = ["--steps", '[{"op": "split"}]', ...(user ? ["--server", user.url] : [])];
    await using here = watched(flags, { patience: 60, env: user ? { CONVERTD_API_KEY: user.key } : {} });
    const numbers = await fc.sample(fc.noBias(fc.nat(999)), { seed: SEED, numRuns: FILES * PIECES + KILLS });
    const random = (most) => (numbers.pop() * most) / 1000;
    const stems = Array.from({ length: FILES }, (_, index) => `tray${index % 3}/scan${index}`);
    const inputs = await Promise.all(stems.map((_, index) => pdfOf(`front${index}`, `back${index}`)));

    function copyIn(index) {
      const path = here.path(`in/${stems[index]}.pdf`);
      const size = Math.ceil(inputs[index].length / PIECES);
      const pieces = Array.from({ length: PIECES }, (_, at) => inputs[index].subarray(at * size, (at + 1) * size));
      mkdirSync(dirname(path), { recursive: true });
      return COPIERS[index % COPIERS.length](path, pieces, () => Bun.sleep(random(200)));
    }

    // A consumer takes each result as it appears, so the watcher cannot tell from the output folder what it has done.
    const taken = [];
    for (const folder of ["out", "taken"]) mkdirSync(here.path(folder));
    function consume() {
      for (const name of new Bun.Glob("tray*/*").scanSync(here.path("out"))) {
        const path = `taken/${taken.length}.pdf`;
        renameSync(here.path(`out/${name}`), here.path(path));
        taken.push({ name, path, size: statSync(here.path(path)).size });
      }
    }
    const consumer = setInterval(consume, 5);
    using _ = { [Symbol.dispose]: () => clearInterval(consumer) };

    // Each life of the watcher gets its share of the files. It is killed soon after it has given out a result, or as
    // soon as it holds an input, which is when a mistake would lose or repeat one.
    const copying = new PQueue({ concurrency: 5 });
    const copies = [];
    const interrupted = { kills: 0, holding: 0 };
    const isHolding = () => here.journal().some((name) => name.endsWith(".input"));
    const isAllDone = () => here.has("in/done") && here.files("in/done").length === copies.length;
    for (let kill = 1; kill <= KILLS; kill++) {
      for (let index = copies.length; index < (FILES * kill) / KILLS; index++) {
        copies.push(copying.add(() => copyIn(index)));
      }
      consume();
      const before = taken.length;
      await here.start().until(() => taken.length > before || isAllDone());
      const deadline = Date.now() + random(1000) / (kill % 2 ? 1 : 5);
      while (Date.now() < deadline && !(kill % 2 && isHolding())) await Bun.sleep(1);
      await here.stop("SIGKILL");
      if (here.journal().length > 0) interrupted.kills++;
      if (isHolding()) interrupted.holding++;
    }
    here.start();
    await Promise.all(copies);
    const starts = () => here.log().match(/Watching/g).length;
    await here.until(() => starts() > KILLS && isAllDone() && here.journal().length === 0);
    expect(await here.stop()).toBe(0);
    consume();

    const expected = stems.flatMap((stem) => [`${stem}-1.pdf`, `${stem}-2.pdf`]);
    expect(taken.map(({ name }) => name).sort()).toEqual(expected.sort());
    for (const { name, path, size } of taken) {
      const [, index, part] = /(\d+)-(\d)/.exec(name);
      expect(String(tool("pdftotext", here.path(path), "-")).trim()).toBe(`${part === "1" ? "front" : "back"}${index}`);
      expect(statSync(here.path(path)).size).toBe(size);
    }
    expect(here.visible("in")).toEqual(stems.map((stem) => `done/${stem}.pdf`).sort());
    expect(stems.map((stem) => readFileSync(here.path(`in/done/${stem}.pdf`)))).toEqual(inputs);
    expect([here.files("out"), readdirSync(here.env.TMPDIR)]).toEqual([[], []]);

    const jobs = user ? await allJobs(user) : undefined;
    if (user) {
      expect(jobs.map(({ status }) => status)).toEqual(Array(FILES).fill("completed"));
      expect((await user.get("/v2/files")).json.items).toEqual([]);
    }
    const counts = { files: FILES, kills: KILLS, interrupted, results: taken.length, jobs: jobs?.length };
    console.log(where, JSON.stringify(counts));
  },
  600_000,
);
