import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import type { Client } from "./client";
import type { Bench } from "./conversions";
import { samePdf } from "./equivalence";
import { makePdf } from "./inputs";
import { command, milliseconds, quantile, type Row, race, timedRow } from "./measure";
import { startService } from "./service";

const MERGE = [{ op: "merge" }];

/** Each is a file of its own, with its own text. */
async function makeSinglePages(at: (name: string) => string, count: number): Promise<string[]> {
  await command("qpdf", "--split-pages", await makePdf(at("all.pdf"), count), at("page-%d.pdf"));
  const digits = `${count}`.length;
  return Array.from({ length: count }, (_, index) => at(`page-${`${index + 1}`.padStart(digits, "0")}.pdf`));
}

/** The baseline uploads the files as a client does who has many: eight requests at a time. */
async function uploadAll(client: Client, paths: string[]): Promise<void> {
  const waiting = paths.values();
  async function upload(): Promise<void> {
    for (const path of waiting) await client.uploadInOneRequest(path);
  }
  await Promise.all(Array.from({ length: 8 }, upload));
}

const mergeFifty: Bench = async (client, at) => {
  const inputs = await makeSinglePages(at, 50);
  const times = await race(
    15,
    () => client.run(inputs, MERGE, at("ours.pdf")),
    async () => {
      await uploadAll(client, inputs);
      await command("qpdf", "--empty", "--pages", ...inputs, "--", at("baseline.pdf"));
    },
  );
  await samePdf(at("ours.pdf"), at("baseline.pdf"), 50);
  return [timedRow("Merging 50 one-page PDFs; uploading them, then `qpdf --pages`", times, 0.67)];
};

/** The median time for each page, of merging the files and of splitting the result again. */
async function timePerPage(client: Client, at: (name: string) => string, inputs: string[]): Promise<number[]> {
  const merges: number[] = [];
  const splits: number[] = [];
  for (let round = 0; round < 3; round++) {
    merges.push(await milliseconds(() => client.run(inputs, MERGE, at("merged.pdf"))));
    splits.push(await milliseconds(() => client.run([at("merged.pdf")], [{ op: "split" }], at("parts.zip"))));
  }
  assert.equal(Object.keys(unzipSync(readFileSync(at("parts.zip")))).length, inputs.length);
  return [merges, splits].map((times) => quantile(times, 0.5) / inputs.length);
}

const mergeThousand: Bench = async (_, at) => {
  await using service = await startService(at(""));
  const inputs = await makeSinglePages(at, 1000);
  const few = await timePerPage(service.client, at, inputs.slice(0, 100));
  const many = await timePerPage(service.client, at, inputs);
  await samePdf(at("merged.pdf"), at("all.pdf"), 1000);
  const rows = ["merging 1,000 one-page PDFs", "splitting 1,000 pages"].map((work, index): Row => {
    const ours = many[index] ?? Number.NaN;
    const baseline = few[index] ?? Number.NaN;
    return {
      work: `Time for each page of ${work}; of 100`,
      ours: `${ours.toFixed(2)} ms`,
      baseline: `${baseline.toFixed(2)} ms`,
      ratio: ours / baseline,
      goal: { most: 1.5 },
    };
  });
  const peak = service.peakMb();
  const memory = { ours: `${peak.toFixed(0)} MB`, baseline: "250 MB", ratio: peak / 250, goal: { most: 1 } };
  return [...rows, { work: "The server's peak memory over those jobs; the limit", ...memory }];
};

export const JOB_BENCHES: Record<string, Bench> = { merge: mergeFifty, "merge-many": mergeThousand };
