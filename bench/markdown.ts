import assert from "node:assert/strict";
import { type Bench, to } from "./conversions";
import { command, milliseconds, quantile, timedRow } from "./measure";

const SENTENCE = "Orders rose in the *second* quarter, while the cost of `shipping` stayed close to the **plan**. ";

/** About two pages, with each kind of block that a report has. */
function section(number: number): string {
  const paragraph = SENTENCE.repeat(8);
  const rows = Array.from({ length: 6 }, (_, row) => `| Region ${row} | ${number * row} | On time |`);
  return [
    `## Section ${number}`,
    `${paragraph}It follows [the first](#section-1).[^${number}]`,
    `- ${SENTENCE}\n- ${SENTENCE}\n- [x] Checked`,
    paragraph,
    ["| Region | Orders | State |", "| --- | ---: | --- |", ...rows].join("\n"),
    `${paragraph}The growth is $g = ${number} x$.`,
    `\`\`\`js\nconst total = orders.reduce((sum, order) => sum + order.price, ${number});\n\`\`\``,
    `> [!NOTE]\n> ${SENTENCE}`,
    paragraph,
    paragraph,
    `[^${number}]: Source ${number}.\n\n`,
  ].join("\n\n");
}

export function markdownReport(bytes: number): { text: string; sections: number } {
  let text = "# Report\n\n";
  let sections = 0;
  while (text.length < bytes) text += section(++sections);
  return { text, sections };
}

export const markdownScaling: Bench = async (client, at) => {
  async function medianTime(bytes: number, rounds: number): Promise<number> {
    const { text, sections } = markdownReport(bytes);
    await Bun.write(at("in.md"), text);
    const times: number[] = [];
    for (let round = 0; round < rounds; round++) {
      times.push(await milliseconds(() => client.convert(at("in.md"), at("out.pdf"), to("pdf", "standard"))));
    }
    const printed = await command("pdftotext", at("out.pdf"), "-");
    assert.ok(printed.includes(`Section ${sections}`) && printed.includes(`Source ${sections}.`));
    return quantile(times, 0.5);
  }

  // The first conversion starts the engines.
  await medianTime(1e4, 1);
  const baseline = await medianTime(1e6, 3);
  const ours = await medianTime(1e7, 1);
  const row = timedRow("10 MB of Markdown to pdf; 1 MB", { ours, baseline, ratio: ours / baseline });
  return [{ ...row, goal: { most: 12 } }];
};
