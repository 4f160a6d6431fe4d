import { expect, test } from "bun:test";
import { join } from "node:path";
import sharp from "sharp";
import { mapSideBySide } from "../../src/worker/side-by-side";
import { engineRig } from "../support/converter";
import { tempDir } from "../support/folders";

const TO_JPG = [{ op: "convert", to: "jpg" }];

/** Each has two frames, which a jpg cannot keep. The first is the largest, and so ends after the second. */
async function animations() {
  const folder = tempDir("many");
  const widths = [1500, 11, 12, 13, 14, 15, 16, 17];
  const paths = widths.map((width) => join(folder, `${width}.webp`));
  for (const [index, width] of widths.entries()) {
    const frames = Buffer.alloc(width * 600 * 3).fill(255, width * 300 * 3);
    const raw = { width, height: 600, channels: 3, pageHeight: 300 };
    await sharp(frames, { raw, animated: true }).webp({ effort: 0 }).toFile(paths[index]);
  }
  return { widths, paths };
}

test.each([1, 2])(
  "a job's many pictures use %d slots, and keep their order and that of their warnings",
  async (slots) => {
    let started = 0;
    const rig = await engineRig({ workers: { image: { slots } }, onStart: () => started++ });
    const { widths, paths } = await animations();
    started = 0;
    const { outputs, messages, progress } = await rig.run(paths, TO_JPG);
    expect(started).toBe(slots);
    expect(await Promise.all(outputs.map(async ({ path }) => (await sharp(path).metadata()).width))).toEqual(widths);
    expect(messages.map((message) => Number(/\d+/.exec(message)[0]))).toEqual(widths);
    expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    expect(progress.at(-1)).toBeCloseTo(1);
  },
);

test("the earliest item's failure is thrown, after the others have ended, and nothing more starts", async () => {
  const first = Promise.withResolvers();
  const started = [];
  const mapped = mapSideBySide(
    ["first", "second", "third"],
    (running) => running < 2,
    async (item) => {
      started.push(item);
      if (item === "first") await first.promise;
      else setImmediate(first.resolve);
      throw new Error(item);
    },
  );
  await expect(mapped).rejects.toThrow("first");
  expect(started).toEqual(["first", "second"]);
});
