import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import sharp from "sharp";
import { engineRig } from "../support/converter";
import { inputPath } from "../support/folders";
import { resaved, written } from "./office-fixtures";

const started = [];
const { convert } = await engineRig({
  // With slots set there is no quick room, so a slow job starts no spare.
  workers: { document: { jobs_per_worker: 3, slots: 1 } },
  onStart: ({ command }, child) => command.includes("--headless") && started.push(child),
});

function officeOf(child) {
  const threads = (pid) => [...new Bun.Glob("*/children").scanSync(`/proc/${pid}/task`)];
  const pids = [child.pid];
  for (const pid of pids) {
    if (readFileSync(`/proc/${pid}/comm`, "utf8").trim() === "soffice.bin") return pid;
    for (const file of threads(pid)) {
      pids.push(...readFileSync(`/proc/${pid}/task/${file}`, "utf8").split(" ").filter(Boolean).map(Number));
    }
  }
  throw new Error("LibreOffice is not running.");
}

const report = inputPath("report.docx");

test("a worker outlives a refusal, and is replaced after its jobs, a crash or a cancel", async () => {
  await convert(report, "txt");
  await expect(convert(written("a.docx", "PK junk"), "txt")).rejects.toMatchObject({ code: "corrupt_input" });
  await convert(report, "txt");
  expect(started).toHaveLength(1);
  await started[0].exited;

  // The scan of an unlocked file is a known moment in the middle of a job.
  const locked = await resaved(report, "doc", { FilterName: "MS Word 97", Password: "sesame" });
  const midJob = (scan, signal) => convert(locked, "txt", { options: { input_password: "sesame" }, scan, signal });
  const kill = async () => void process.kill(officeOf(started[1]), "SIGKILL");
  await expect(midJob(kill)).rejects.toMatchObject({ code: "engine_failed" });
  await started[1].exited;

  const cancel = new AbortController();
  await expect(midJob(async () => cancel.abort(new Error("Cancelled")), cancel.signal)).rejects.toThrow("Cancelled");
  await started[2].exited;

  expect(readFileSync((await convert(report, "txt")).output, "utf8")).toContain("Charlie");
  expect(started).toHaveLength(4);
}, 60_000);

test("a result over max_output_mb names the limit, and is not cut off", async () => {
  const limited = await engineRig({ workers: { document: { max_output_mb: 1 } } });
  const raw = { width: 500, height: 500, channels: 3 };
  const noise = await sharp(randomBytes(500 * 500 * 3), { raw })
    .png()
    .toBuffer();
  const large = written("large.rtf", `{\\rtf1 Noise {\\pict\\pngblip ${noise.toString("hex")}}\\par}`);
  await expect(limited.convert(large, "html")).rejects.toThrow("max_output_mb");
});
