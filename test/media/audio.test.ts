import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { planAudio } from "../../src/engines/ffmpeg/audio/plan";
import { inputPath, tempDir } from "../support/folders";
import { made, media, probed } from "../support/media";

const tone = (name, layout, rate, more = "", seconds = 0.3) =>
  made(name, `-f lavfi -i aevalsrc=0.9*sin(2765*t):c=${layout}:s=${rate}:d=${seconds} ${more}`);
const heard = (path, filter) => spawnSync("ffmpeg", ["-i", path, "-af", filter, "-f", "null", "-"]).stderr.toString();

async function convert(path, target, request) {
  const result = await media.convert(path, target, request);
  const info = probed(result.output, "-show_chapters");
  return { ...result, ...info, sound: info.streams[0] };
}

test.each([
  ["mono", 8000, "pcm_s16le", { mp3: "1 8000", ogg: "1 8000", opus: "1 48000", m4a: "1 8000" }],
  ["5.1(side)", 37800, "pcm_s16le", { mp3: "2 44100 channels_reduced", opus: "6 48000", aac: "6 44100" }],
  [
    "7.1",
    192000,
    "pcm_f32le",
    { ogg: "8 192000", m4a: "8 96000 sample_rate_reduced", flac: "8 192000 bit_depth_reduced" },
  ],
  [10, 11025, "pcm_s24le", { wav: "10 11025", opus: "2 48000 channels_reduced" }],
  ["2.1", 44100, "pcm_s16le", { opus: "6 48000 channels_rearranged" }],
  [3, 22050, "pcm_s16le", { m4a: "3 22050" }],
])("%s at %d Hz keeps what each target can hold", async (layout, rate, codec, targets) => {
  const unnamed = `-guess_layout_max 0 -f s16le -ar ${rate} -ac ${layout} -t 0.3 -i /dev/zero -c:a ${codec}`;
  const input = typeof layout === "number" ? made("in.wav", unnamed) : tone("in.wav", layout, rate, `-c:a ${codec}`);
  await Promise.all(
    Object.entries(targets).map(async ([target, expected]) => {
      const preset = ["wav", "flac"].includes(target) ? "standard" : "very-high";
      const { sound, warnings } = await convert(input, target, { preset });
      expect([sound.channels, sound.sample_rate, ...warnings].join(" ")).toBe(expected);
      if (target === "wav") expect(sound.codec_name).toBe(codec);
    }),
  );
});

test("normalize takes a field recorder's ten unnamed channels", async () => {
  const input = made("in.wav", `-f lavfi -i sine=d=0.6:r=8000 -af pan=10C|c0=c0|c9=c0`);
  const { sound, warnings } = await convert(input, "wav", { options: { normalize: true } });
  expect([sound.channels, warnings]).toEqual([10, []]);
});

test("a downmix does not clip", async () => {
  const { output } = await media.convert(tone("in.wav", "5.1", 48000, "-c:a pcm_f32le"), "wav", {
    options: { channels: "stereo" },
  });
  expect(Number(/Peak level dB: (\S+)/.exec(heard(output, "astats"))[1])).toBeCloseTo(-0.9, 0);
});

test("normalize measures only the trimmed part, and leaves silence alone", async () => {
  const input = made("in.flac", "-f lavfi -i aevalsrc=(0.01+0.8*lt(t\\,1))*sin(2765*t):s=22050:d=3");
  const { output, sound, progress } = await convert(input, "wav", { options: { normalize: true, trim_start: 1.5 } });
  expect(Number(/Integrated loudness:\s+I:\s+(\S+)/.exec(heard(output, "ebur128"))[1])).toBeCloseTo(-16, 0);
  expect([sound.sample_rate, Number(sound.duration)]).toEqual(["22050", 1.5]);
  expect(progress).toEqual(progress.toSorted((a, b) => a - b));
  for (const path of [made("in.wav", "-f lavfi -i anullsrc=d=1"), tone("in.wav", "mono", 8000, "", 0.05)]) {
    expect((await media.convert(path, "mp3", { options: { normalize: true } })).warnings).toEqual(["not_normalized"]);
  }
});

test.each(["m4a", "flac", "mp3"])("%s keeps a cover through a trim", async (target) => {
  const kept = await convert(inputPath("cover.mp3"), target, { preserveMetadata: true, options: { trim_start: 0.3 } });
  expect(kept.streams.map(({ disposition }) => disposition.attached_pic)).toEqual([0, 1]);
  expect(kept.streams[1].width).toBeGreaterThan(0);
});

test("tags cross into and out of Ogg only when asked", async () => {
  const ogg = await convert(tone("in.flac", "mono", 8000, "-metadata title=Song"), "ogg", { preserveMetadata: true });
  expect(ogg.sound.tags.title).toBe("Song");
  expect((await convert(ogg.output, "mp3", { preserveMetadata: true })).format.tags.title).toBe("Song");
  expect(readFileSync((await media.convert(ogg.output, "ogg")).output, "latin1")).not.toContain("Song");
});

test("the default track is copied, with its chapters, into an m4a that streams", async () => {
  const list = join(tempDir("chapters"), "list.txt");
  writeFileSync(list, ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=5\ntitle=Opening\n");
  const input = made(
    "in.mp4",
    `-f lavfi -i sine=d=1:r=8000 -f lavfi -i sine=d=1 -i ${list} -map 0 -map 1 -b:a 32k -disposition:0 0 -disposition:1 default`,
  );
  const { output, chapters, warnings } = await convert(input, "m4a");
  const packets = (path, track) =>
    probed(path, "-select_streams", track, "-show_packets").packets.map(({ size }) => size);
  expect(packets(output, "a:0")).toEqual(packets(input, "a:1"));
  expect([chapters[0].tags.title, warnings]).toEqual(["Opening", ["tracks_dropped"]]);
  expect(readFileSync(output, "latin1")).toMatch(/^.{0,64}moov/s);
  expect((await media.convert(input, "wav")).warnings).toContain("chapters_dropped");
});

test("a silent video has nothing to convert", async () => {
  await expect(media.convert(inputPath("anamorphic.mp4"), "mp3")).rejects.toMatchObject({ code: "nothing_to_convert" });
});

test("any plan warns exactly when it loses channels or sample rate", () => {
  const targets = fc.constantFrom("mp3", "wav", "ogg", "opus", "flac", "aac", "m4a");
  const presets = fc.constantFrom("low", "web", "high", "very-high");
  const counts = fc.integer({ min: 1, max: 24 });
  const rates = fc.integer({ min: 4000, max: 768000 });
  const property = fc.property(targets, presets, counts, rates, (target, preset, channels, rate) => {
    const probe = { streams: [{ index: 0, codec_type: "audio", channels, sample_rate: `${rate}` }], format: {} };
    const plan = planAudio(probe, { source: "wav", target, options: { preset } });
    const line = plan.outputOptions.join(" ");
    const codes = plan.warnings.map(({ code }) => code);
    expect(line).not.toMatch(/undefined|NaN/);
    expect(codes.includes("sample_rate_reduced")).toBe(Number(/aresample=(\d+)/.exec(line)[1]) < rate);
    expect(codes.includes("channels_reduced")).toBe(channels > 2 && line.includes("layouts=stereo"));
  });
  fc.assert(property, { seed: 128, numRuns: 500 });
});
