import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { makeScan } from "./compress";
import type { Bench } from "./conversions";
import { command, milliseconds, type Race, timedRow } from "./measure";

const PAGES = 4;

const wordsIn = async (pdf: string): Promise<string[]> => (await command("pdftotext", pdf, "-")).match(/\S+/g) ?? [];

/** How many of the true words a result has. Each word of the result counts for one at most. */
async function wordsFound(truth: readonly string[], pdf: string): Promise<number> {
  const found = Map.groupBy(await wordsIn(pdf), (word) => word);
  return truth.filter((word) => found.get(word)?.pop()).length;
}

export const recognition: Bench = async (client, at) => {
  const input = await makeScan(at, 300, PAGES);
  const [ours, baseline] = [at("ours.pdf"), at("baseline.pdf")];

  async function recognise(): Promise<void> {
    const body = new FormData();
    body.set("steps", JSON.stringify([{ op: "ocr" }]));
    body.set("file", new Blob([readFileSync(input)]), "in.pdf");
    const headers = { authorization: `Bearer ${client.key}` };
    const response = await fetch(`${client.url}/v2/run`, { method: "POST", headers, body });
    assert.equal(response.status, 200);
    writeFileSync(ours, await response.bytes());
  }

  // Each takes many seconds, so one round is enough. The untimed calls bring both programs' files into memory.
  await recognise();
  await command("ocrmypdf", "--version");
  const ourTime = await milliseconds(recognise);
  async function against(...flags: string[]): Promise<Race> {
    const time = await milliseconds(() => command("ocrmypdf", "--quiet", ...flags, input, baseline));
    return { ours: ourTime, baseline: time, ratio: time / ourTime };
  }

  // Like ours, it is to turn pages upright, and is not to make PDF/A.
  const turning = await against("--rotate-pages", "--output-type", "pdf");
  const times = await against();
  const truth = await wordsIn(at("text.pdf"));
  const [oursFound, baselineFound] = [await wordsFound(truth, ours), await wordsFound(truth, baseline)];
  return [
    timedRow(`OCR of ${PAGES} pages at 300 dpi; \`ocrmypdf\``, times, 1.5),
    timedRow("The same; `ocrmypdf --rotate-pages --output-type pdf`", turning),
    {
      work: `Words found, of ${truth.length}; \`ocrmypdf\``,
      ours: `${oursFound}`,
      baseline: `${baselineFound}`,
      ratio: oursFound / baselineFound,
      goal: { least: 1 },
    },
  ];
};
