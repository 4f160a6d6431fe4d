import { expect, test } from "bun:test";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { fileSource } from "../../src/core/file-source";
import { findShortfalls } from "../../src/engines/ffmpeg/check-result";
import { explainFailure } from "../../src/engines/ffmpeg/faults";
import { usableEncoders } from "../../src/engines/ffmpeg/version";
import { readWrittenTracks } from "../../src/engines/ffmpeg/written-tracks";
import { made, media, probed } from "../support/media";
import { IS_THOROUGH } from "../support/thorough";
import { attempt } from "../support/tools";

const FILM =
  "-f lavfi -i testsrc=s=64x48:r=10:d=3 -f lavfi -i sine=d=2:r=22050 -f lavfi -i sine=d=1 -map 0 -map 1 -map 2 -pix_fmt yuv420p";

test("the tracks of every target are measured", async () => {
  const input = made("film.mkv", FILM);
  const sound = ["wav", "flac", "mp3", "ogg", "opus", "aac", "m4a"];
  // A mov is measured as an mp4 is, and a webm as an mkv is.
  for (const target of [...sound, "mp4", "mkv", "avi", ...(IS_THOROUGH ? ["mov", "webm"] : [])]) {
    const { output, warnings } = await media.convert(input, target);
    const tracks = await readWrittenTracks(target, fileSource(output, statSync(output).size));
    const found = tracks.map(({ type, seconds }) => `${type} ${Math.round(seconds * 3) / 3}`);
    expect(found, target).toEqual(sound.includes(target) ? ["audio 2"] : ["video 3", "audio 2", "audio 1"]);
    expect(warnings).not.toContain("content_missing");
  }
});

test("a short or absent track is named, unless the trim explains it", () => {
  const probe = { ...probed(made("film.mp4", FILM)), remarks: "" };
  const check = (options, ...lengths) => {
    const written = lengths.map((seconds, index) => ({ type: index ? "audio" : "video", seconds }));
    return findShortfalls({ source: "mp4", options }, probe, probe.streams, written);
  };
  expect(check({}, 3, 2, 1)).toEqual([]);
  expect(check({}, 1, 2, 1)).toEqual(["The picture lasts 1.00 s, where the input states 3.00 s."]);
  expect(check({}, 3, 2, 0.5)).toEqual(["Sound track 2 lasts 0.50 s, where the input states 1.00 s."]);
  expect(check({}, 3, 2)).toEqual(["The result has 1 of 2 audio tracks."]);
  expect(check({ trim_start: 1.5, trim_end: 2.5 }, 1, 0.5)).toEqual([]);
});

test("an Ogg whose hole is too long to fill says how much is missing", async () => {
  const input = made("long.ogg", "-f lavfi -i anoisesrc=d=700:r=8000 -c:a flac");
  const bytes = readFileSync(input);
  const pageAt = (share) => bytes.indexOf("OggS\0", Math.floor(bytes.length * share));
  writeFileSync(input, Buffer.concat([bytes.subarray(0, pageAt(0.1)), bytes.subarray(pageAt(0.9))]));
  expect((await media.convert(input, "wav")).messages.join()).toMatch(/sound lasts 1\d\d\.\d\d s, where .* 700/);
});

test.each([
  ["short", "s=160x120:d=2"],
  ["long", "s=640x480:d=4"],
])("damage in a %s copied picture is reported", async (_, size) => {
  const input = made("film.mov", `-f lavfi -i testsrc2=${size} -preset ultrafast -movflags faststart`);
  expect((await media.convert(input, "mp4")).warnings).toEqual([]);
  const bytes = readFileSync(input);
  writeFileSync(input, bytes.fill(0x55, bytes.length >> 1, Math.floor(bytes.length * 0.55)));
  expect((await media.convert(input, "mp4")).warnings).toEqual(["input_repaired"]);
});

test("a missing filter is named", () => {
  const log = attempt("sh", "-c", "ffmpeg -f lavfi -i color=d=1 -vf unbuilt -f null - 2>&1").bytes;
  expect(explainFailure("mp4", `${log}`).message).toContain("needs the unbuilt filter");
});

test("an old ffmpeg offers only what it can do", () => {
  const list = " V....D libx264  H.264\n A....D flac  FLAC\n";
  const offered = (version) => usableEncoders(`  libavcodec     ${version}.100 / ${version}.100`, list);
  expect(["58. 91", "58.134", "59. 37", "62.  3"].map(offered)).toEqual([
    [],
    ["flac"],
    ["libx264", "flac"],
    ["libx264", "flac"],
  ]);
});
