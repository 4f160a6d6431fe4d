import { expect, test } from "bun:test";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCatalog } from "../../src/catalog/catalog";
import { codecPrefix } from "../../src/catalog/options/movie";
import { MB } from "../../src/core/units";
import { tempDir } from "../support/folders";
import { made, media, probed } from "../support/media";
import { samplePath } from "../support/samples";
import { attempt } from "../support/tools";

const convert = (input, target, options, preset) => media.convert(input, target, { options, preset });
const decode = (path, args) => attempt("ffmpeg", "-v", "error", "-i", path, ...args.split(" "), "-").bytes;
const refusal = (words) => ({ code: "invalid_value", message: expect.stringContaining(words) });
const accept = (sourceMime, target, options) => () => media.catalog.accept({ sourceMime, target, options }, true);

const HEAVY = made(
  "heavy.mp4",
  "-f lavfi -i testsrc2=s=480x270:r=15:d=2 -f lavfi -i anoisesrc=d=2:seed=1 -ac 2 -c:v libx264 -preset ultrafast -qp 4",
);

test("max_mb is met and used, with a smaller picture and sound when it is low", async () => {
  const { output, warnings } = await convert(HEAVY, "mp4", { max_mb: 0.025 });
  expect(statSync(output).size).toBeWithin(0.8 * 0.025 * MB, 25_001);
  const [picture, sound] = probed(output).streams;
  expect(picture.height).toBeLessThan(270);
  expect(sound).toMatchObject({ channels: 1, sample_rate: "16000" });
  expect(warnings).toEqual(["channels_reduced", "resolution_reduced"]);
});

test("max_mb copies a file that fits, and says what an impossible one would need", async () => {
  const { output } = await convert(HEAVY, "mp4", { max_mb: 5 });
  expect(readFileSync(output).includes(readFileSync(HEAVY).subarray(5000, 5200))).toBe(true);
  await expect(convert(HEAVY, "mp4", { max_mb: 0.01 })).rejects.toMatchObject(refusal("need at least 0.02 MB"));
  expect(accept("video/mp4", "mp4", { max_mb: 1, video_bitrate: 100 })).toThrow("left out with max_mb");
});

test("small, reencode and video_bitrate encode a stream that would be copied", async () => {
  const sizeOf = async (...request) => statSync((await convert(HEAVY, "mp4", ...request)).output).size;
  const [small, again, rated] = await Promise.all([
    sizeOf({ mute: true }, "small"),
    sizeOf({ mute: true, reencode: true }),
    sizeOf({ mute: true, video_bitrate: 200 }),
  ]);
  expect(small).toBeLessThan(again);
  expect(again).toBeLessThan(statSync(HEAVY).size / 2);
  expect((rated * 8) / 2000).toBeWithin(150, 250);
});

test("codec is written with Apple's tag, and refused where the container or ffmpeg lacks it", async () => {
  const [h265, av1] = await Promise.all([
    convert(samplePath("mp4"), "mov", { codec: "h265", width: 640, enlarge: false, mute: true }),
    convert(samplePath("mp4"), "webm", { codec: "av1", height: 64, mute: true }),
  ]);
  expect(probed(h265.output).streams[0]).toMatchObject({ codec_name: "hevc", codec_tag_string: "hvc1", width: 64 });
  expect(probed(av1.output).streams[0]).toMatchObject({ codec_name: "av1", height: 64 });
  expect(accept("video/mp4", "webm", { codec: "h264" })).toThrow("one that webm holds");
  const lacking = createCatalog(media.engines.installed.filter((id) => id !== `${codecPrefix("mp4")}h265`));
  const request = { sourceMime: "video/mp4", target: "mp4", options: { codec: "h265" } };
  expect(() => lacking.accept(request, true)).toThrow("libx265");
});

test("burned subtitles keep their times through a trim, from an asset of any name or from a track", async () => {
  const path = join(tempDir("cues"), "cues.srt");
  writeFileSync(
    path,
    "1\n00:00:00,200 --> 00:00:01,100\n字幕 %{pts}':,[x]\n\n2\n00:00:01,500 --> 00:00:01,700\nשלום\n",
  );
  const black = made("black.mkv", `-f lavfi -i color=black:s=160x120:r=5:d=2 -i ${path} -c:v libx264 -c:s srt`);
  const name = "a'b:c,[d];e.srt";
  const step = { op: "convert", to: "mp4", trim_start: 0.8 };
  const results = await Promise.all([
    media.run([black], [{ ...step, burn_subtitles: true }]),
    media.run([black], [{ ...step, to: "gif", burn_subtitles: name }], { assets: [{ path, name }] }),
  ]);
  for (const { output, warnings } of results) {
    const frames = decode(output, "-r 5 -frames:v 6 -pix_fmt gray -f rawvideo");
    const hasText = (frame) => frames.subarray(frame * 19_200, (frame + 1) * 19_200).some((value) => value > 100);
    expect([0, 1, 2, 3, 4, 5].filter(hasText)).toEqual([0, 1, 4]);
    expect(warnings).toEqual([]);
  }
  expect(probed(results[0].output).streams).toHaveLength(1);
  await expect(convert(black, "mp4", { burn_subtitles: 2 })).rejects.toMatchObject(refusal("at most 1"));
});

test("a long line with no spaces wraps, and does not run off the picture", async () => {
  const path = join(tempDir("cues"), "cues.vtt");
  writeFileSync(path, `WEBVTT\n\n00:00.000 --> 00:01.000\n${"这是一个很长的句子".repeat(5)}\n`);
  const black = made("black.mp4", "-f lavfi -i color=black:s=200x200:r=5:d=0.2");
  const { output } = await media.run([black], [{ op: "convert", to: "mp4", burn_subtitles: "cues.vtt" }], {
    assets: [path],
  });
  const pixels = [...decode(output, "-pix_fmt gray -f rawvideo")];
  const columns = pixels.flatMap((value, at) => (value > 100 ? [at % 200] : []));
  expect(Math.min(...columns)).toBeWithin(4, 60);
});

test("an MXF's mono tracks become stereo, its fields become frames, and track chooses among the pairs", async () => {
  const tones = [0.1, 0.2, 0.3, 0.4].map((level) => `-f lavfi -i aevalsrc=${level}:s=48000:d=0.4`).join(" ");
  const maps = "-map 0 -map 1 -map 2 -map 3 -map 4";
  const input = made(
    "news.mxf",
    `-f lavfi -i testsrc=s=64x64:r=25:d=0.4 ${tones} ${maps} -vf setfield=tff -flags +ildct+ilme`,
  );
  const [movie, sound] = await Promise.all([
    convert(input, "mp4"),
    convert(input, "wav", { track: 2, sample_rate: 8000 }),
  ]);
  expect(probed(movie.output).streams).toMatchObject([
    { field_order: "progressive" },
    { channels: 2 },
    { channels: 2 },
  ]);
  const samples = Buffer.from(decode(sound.output, "-f f32le"));
  expect(samples.length).toBe(0.4 * 8000 * 8);
  expect([8000, 8004].map((at) => samples.readFloatLE(at).toFixed(2))).toEqual(["0.30", "0.40"]);
  expect(sound.warnings).toEqual(["channels_rearranged"]);
  await expect(convert(input, "wav", { track: 3 })).rejects.toMatchObject(refusal("at most 2"));
});

test("bitrate is met, at another sample rate if need be, or refused with what the codec holds", async () => {
  const wav = samplePath("wav");
  const { output, warnings } = await convert(wav, "mp3", { bitrate: 16 });
  expect(probed(output).streams[0]).toMatchObject({ bit_rate: "16000", sample_rate: "22050" });
  expect(warnings).toEqual(["sample_rate_reduced"]);
  expect(accept("audio/wav", "mp3", { bitrate: 320, sample_rate: 22050 })).toThrow("144, 160");
  expect(accept("audio/wav", "opus", { sample_rate: 44100 })).toThrow("24000, 48000");
  await expect(convert(wav, "opus", { bitrate: 300 })).rejects.toMatchObject(refusal("at most 256"));
  await expect(convert(wav, "ogg", { bitrate: 900 })).rejects.toMatchObject(refusal("one that ogg holds"));
});

test.each(["au", "caf", "mxf"])("a cut-off %s is refused", async (format) => {
  const path = join(tempDir("cut"), `cut.${format}`);
  const whole = readFileSync(samplePath(format));
  writeFileSync(path, whole.subarray(0, Math.floor(whole.length * 0.7)));
  await expect(convert(path, "wav")).rejects.toMatchObject({ code: "corrupt_input" });
});
