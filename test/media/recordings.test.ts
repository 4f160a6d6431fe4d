import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../support/folders";
import { made, media, probed } from "../support/media";

function saved(name, ...parts) {
  const path = join(tempDir(), name);
  writeFileSync(path, Buffer.concat(parts));
  return path;
}

const warningsOf = async (path, target, options) => (await media.convert(path, target, { options })).warnings;

test("a wav that goes on past its stated length says so, unless a chunk, a tag or padding follows", async () => {
  const wav = readFileSync(made("a.wav", "-f lavfi -i sine=d=1:r=8000"));
  expect(await warningsOf(saved("a.wav", wav, wav.subarray(-8000)), "flac")).toEqual(["content_missing"]);
  const filler = Buffer.alloc(8192, 1);
  for (const rest of [
    [Buffer.from("junk\0\x20\0\0"), filler],
    [Buffer.from("ID3\x03"), filler],
    [Buffer.alloc(8192)],
  ]) {
    expect(await warningsOf(saved("a.wav", wav, ...rest), "flac")).toEqual([]);
  }
});

function changingSize(...sizes) {
  const parts = sizes.map((size, second) =>
    made(
      "a.ts",
      `-f lavfi -i testsrc=s=${size}:r=10:d=1 -pix_fmt yuv420p -c:v libx264 -preset ultrafast -output_ts_offset ${second}`,
    ),
  );
  return saved("a.ts", ...parts.map((part) => readFileSync(part)));
}

test("a video that changes shape midway says that it was stretched", async () => {
  expect(await warningsOf(changingSize("160x90", "90x160"), "mp4", { width: 80 })).toContain("layout_approximate");
  expect(await warningsOf(changingSize("160x90", "320x180"), "mp4", { width: 80 })).not.toContain("layout_approximate");
});

test("a video that changes size becomes a whole gif, or is refused with that cause", async () => {
  const result = await media.convert(changingSize("160x90", "90x160"), "gif").catch((error) => error);
  // Whether the palette survives depends on the version of ffmpeg.
  if (result instanceof Error) expect(result.message).toContain("changes size midway");
  else expect(Number(probed(result.output, "-count_frames").streams[0].nb_read_frames)).toBeGreaterThan(15);
});
