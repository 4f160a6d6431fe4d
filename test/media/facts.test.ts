import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatsOfKind } from "../../src/catalog/formats";
import { inputPath, tempDir } from "../support/folders";
import { made, media, probed } from "../support/media";
import { samplePath } from "../support/samples";
import { someOf } from "../support/thorough";
import { attempt, tool } from "../support/tools";

function written(name, bytes) {
  const path = join(tempDir("facts"), name);
  writeFileSync(path, bytes);
  return path;
}

// These state no length, or only let it be guessed. The others are all read in the same way.
const UNSTATED = ["aac", "ac3", "amr", "mpeg", "ts"];
const STATED = formatsOfKind("audio", "video").filter((format) => !UNSTATED.includes(format));

test.each([...UNSTATED, ...someOf(STATED, 5)])("a %s has the length and tracks that ffprobe finds", async (format) => {
  const path = samplePath(format);
  const facts = await media.facts(path);
  const expected = probed(path);
  const played = expected.streams.filter(
    (stream) => ["video", "audio", "subtitle"].includes(stream.codec_type) && !stream.disposition.attached_pic,
  );
  expect(facts.tracks.map(({ type, codec, channels }) => [type, codec, channels])).toEqual(
    played.map((stream) => [stream.codec_type, stream.codec_name, stream.channels]),
  );
  // Where the file states no length, ffprobe gives that of a copy in a container that does.
  const seconds = expected.format.duration ?? probed(made("copy.mkv", `-i ${path} -c copy`)).format.duration;
  expect(Math.abs(facts.duration_seconds - Number(seconds))).toBeLessThan(0.1);
});

test.each(["upright.mp4", "anamorphic.mp4"])("%s has the size at which it is shown", async (name) => {
  const path = inputPath(name);
  const [stored] = probed(path, "-select_streams", "v").streams;
  const frame = made("frame.png", `-i ${path} -vf scale=round(iw*sar):ih -frames:v 1`);
  const { width, height, tracks } = await media.facts(path);
  expect(`${width}x${height}`).toBe(tool("identify", "-format", "%wx%h", frame));
  expect([width, height]).not.toEqual([stored.width, stored.height]);
  expect(tracks.find(({ type }) => type === "video")).toMatchObject({ width, height });
});

test("cover art is no track, and gives a song no size", async () => {
  const path = inputPath("cover.mp3");
  const { streams } = probed(path);
  expect(streams.map((stream) => stream.codec_type)).toEqual(["audio", "video"]);
  expect(await media.facts(path)).toEqual({
    format: "mp3",
    duration_seconds: expect.any(Number),
    tracks: [
      { type: "audio", codec: "mp3", channels: streams[0].channels, sample_rate: Number(streams[0].sample_rate) },
    ],
  });
});

test("tracks carry their languages, unless those are undetermined", async () => {
  const languages = "-metadata:s:0 language=deu -metadata:s:1 language=und -metadata:s:2 language=jpn";
  const path = made("languages.mp4", `-f lavfi -i sine=d=0.2 -map 0 -map 0 -map 0 ${languages}`);
  expect((await media.facts(path)).tracks.map(({ language }) => language)).toEqual(["deu", undefined, "jpn"]);
});

test.each([
  ["webm", "-f lavfi -i testsrc2=s=64x48:r=25:d=3 -f lavfi -i sine=d=3 -c:v libvpx -f webm"],
  ["flac", "-f lavfi -i sine=d=3 -f flac"],
  // Silence and then noise, so that a guess from the first frames' bit rate is far out.
  ["mp3", "-f lavfi -i aevalsrc=gt(t\\,2)*random(0):d=3 -q:a 2 -f mp3"],
])("a %s that states no length is measured", async (format, args) => {
  const path = written(`live.${format}`, attempt("ffmpeg", ...args.split(" "), "-").bytes);
  expect(Number(probed(path).format.duration ?? 0)).not.toBeCloseTo(3, 0);
  expect(Math.abs((await media.facts(path)).duration_seconds - 3)).toBeLessThan(0.1);
});

test("a file that ffprobe cannot read is corrupt_input", async () => {
  expect(await media.facts(written("text.mp4", "no video")).catch(({ code }) => code)).toBe("corrupt_input");
});
