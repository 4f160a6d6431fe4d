import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { formatsOfKind } from "../../src/catalog/formats";
import { endsEarly } from "../../src/engines/ffmpeg/ending";
import { demuxersOf } from "../../src/engines/ffmpeg/probe";
import { engineRig } from "../support/converter";
import { inputPath, tempDir } from "../support/folders";
import { made, media, probed } from "../support/media";
import { samplePath } from "../support/samples";
import { descendants } from "../support/service";
import { IS_THOROUGH, someOf } from "../support/thorough";
import { attempt } from "../support/tools";

const NOISE = "-f lavfi -i anoisesrc=d=2:r=44100:seed=1";
const PICTURE = "-f lavfi -i testsrc2=s=64x48:r=25:d=2";
const failure = (...request) =>
  media.convert(...request).then(
    ({ warnings }) => `completed ${warnings}`,
    (error) => error.code,
  );

function written(name, bytes) {
  const path = join(tempDir("damage"), name);
  writeFileSync(path, bytes);
  return path;
}

test.each([
  ...["mp3", "wav", "ogg", "opus", "flac", "aac", "aiff", "wma", "ac3"].map((format) => [format, NOISE, "wav"]),
  ["m4a", `${NOISE} -movflags faststart`, "m4a"],
  ["mov", `${PICTURE} ${NOISE} -pix_fmt yuv420p -movflags faststart`, "mp4"],
  ...["mkv", "avi", "wmv", "flv", "mpeg", "ts"].map((format) => [format, `${PICTURE} ${NOISE}`, "mp4"]),
  ["gif", PICTURE, "mp4"],
])("a cut-off %s fails", async (format, args, target) => {
  const bytes = readFileSync(made(`whole.${format}`, args));
  expect(await failure(written(`cut.${format}`, bytes.subarray(0, Math.floor(bytes.length * 0.7) + 7)), target)).toBe(
    "corrupt_input",
  );
});

test.each([
  ["wav", "wav"],
  ["webm", "webm"],
  ["mp4", "mp4 -movflags empty_moov"],
])("a %s written to a pipe states no length, and is not taken for cut off", async (format, muxer) => {
  const { bytes } = attempt("ffmpeg", ...`${NOISE} -f ${muxer} -`.split(" "));
  const { output, warnings } = await media.convert(written(`live.${format}`, bytes), "flac");
  expect(Number(probed(output).format.duration)).toBeCloseTo(2, 1);
  expect(warnings).not.toContain("input_repaired");
});

const cover = readFileSync(made("cover.jpg", "-f lavfi -i testsrc2=s=640x480 -frames:v 1 -q:v 2"));

test.each(["mp3", "aac", "ac3"])("a cover in the APE tag of an %s is not taken for damage", async (format) => {
  const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
  const item = Buffer.concat([words(cover.length, 2), Buffer.from("Cover Art (Front)\0"), cover]);
  const edge = (flags) => Buffer.concat([Buffer.from("APETAGEX"), words(2000, item.length + 32, 1, flags, 0, 0)]);
  const whole = made(`whole.${format}`, NOISE);
  const expected = readFileSync((await media.convert(whole, "wav")).output);
  for (const id3 of someOf(["", "TAG".padEnd(128, "\0")], 2, Number(format === "mp3"))) {
    const bytes = Buffer.concat([readFileSync(whole), edge(0xa000_0000), item, edge(0x8000_0000), Buffer.from(id3)]);
    const { output, warnings } = await media.convert(written(`tagged.${format}`, bytes), "wav");
    expect([warnings, readFileSync(output).length]).toEqual([[], expected.length]);
  }
});

test("a container is read by a sandboxed worker, which stays warm for the next file", async () => {
  const commands = [];
  const rig = await engineRig({ onStart: ({ command }) => commands.push(command) });
  const bytes = readFileSync(made("whole.wav", NOISE));
  const error = await rig.convert(written("cut.wav", bytes.subarray(0, 5000)), "mp3").catch((error) => error);
  expect(error.message).toContain("cut off");
  await rig.convert(written("whole.wav", bytes), "mp3");
  expect(commands.filter((command) => command.includes("media-worker"))).toHaveLength(1);
});

test("mp3 files joined end to end convert in full", async () => {
  const part = readFileSync(made("part.mp3", NOISE));
  const { output } = await media.convert(written("joined.mp3", Buffer.concat(Array(5).fill(part))), "wav");
  expect(Number(probed(output).format.duration)).toBeGreaterThan(9.9);
});

test("a hole in the middle fails", async () => {
  const bytes = readFileSync(made("whole.m4a", NOISE));
  expect(await failure(written("hole.m4a", bytes.fill(0x55, 4000, 9000)), "wav")).toBe("corrupt_input");
});

test.each([
  ["quiet.flac", "wav"],
  ["surround.ac3", "mp3"],
  ["recording.webm", "mp4"],
  ["recording.webm", "png"],
])("a trim past the end of %s to %s is invalid_range", async (name, target) => {
  expect(await failure(inputPath(name), target, { options: { trim_start: 500 } })).toBe("invalid_range");
});

test("a playlist under a video's name is not followed", async () => {
  let requests = 0;
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(`${++requests}`) });
  const hls = `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${server.url}a.ts\n#EXT-X-ENDLIST\n`;
  for (const text of [hls, `ffconcat version 1.0\nfile '${inputPath("clip.mov")}'\n`]) {
    for (const name of ["a.ts", "a.mp4", "a.mpeg"])
      expect(await failure(written(name, text), "mp4")).toMatch(/corrupt_input|nothing_to_convert/);
  }
  expect(requests).toBe(0);
});

test("progress rises, the time limit grows with the input, and an abort ends ffmpeg", async () => {
  const long = made("long.flac", "-f lavfi -i anullsrc=r=8000:cl=mono:d=3600");
  const controller = new AbortController();
  const seen = [];
  let granted = 0;
  const onProgress = (fraction) => seen.push(fraction) === 2 && controller.abort("cancelled");
  const request = { signal: controller.signal, onProgress, extendTimeout: (seconds) => (granted += seconds) };
  expect(await media.convert(long, "opus", request).catch((reason) => reason)).toBe("cancelled");
  expect([seen[0] < seen[1], seen[1] < 1, granted > 60]).toEqual([true, true, true]);
  expect(descendants(process.pid).filter(({ args }) => args.includes("pipe:1"))).toEqual([]);
});

test("no sample is taken for cut off, and no change to its bytes makes the check throw", async () => {
  const sourceOf = (bytes) => ({ size: bytes.length, read: async (at, length) => bytes.subarray(at, at + length) });
  const formats = [...formatsOfKind("audio", "video"), "gif"];
  for (const format of formats)
    expect(await endsEarly(demuxersOf(format)[0], sourceOf(readFileSync(samplePath(format)))), format).toBe(false);
  const edits = fc.array(fc.tuple(fc.integer({ min: -64, max: 128 }), fc.constantFrom(0, 1, 0x7f, 0xff)));
  const holds = async (format, length, edits) => {
    const bytes = readFileSync(samplePath(format)).subarray(0, length);
    for (const [at, value] of edits) bytes[at < 0 ? bytes.length + at : at] = value;
    expect(await endsEarly(demuxersOf(format)[0], sourceOf(bytes))).toBeBoolean();
  };
  await fc.assert(fc.asyncProperty(fc.constantFrom(...formats), fc.nat(5000), edits, holds), {
    seed: 1,
    numRuns: IS_THOROUGH ? 1000 : 300,
  });
});
