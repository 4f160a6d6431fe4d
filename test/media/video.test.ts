import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { fitSize } from "../../src/engines/ffmpeg/video/size";
import { inputPath, tempDir } from "../support/folders";
import { made, media, probed } from "../support/media";
import { attempt, tool } from "../support/tools";

const { convert } = media;
const CLIP = "-f lavfi -i testsrc=s=64x48:r=10:d=2";
const ORANGE = "-f lavfi -i color=0xe06020:s=64x48:r=10:d=0.3,format=rgb24";
const video = (path) => probed(path, "-count_frames").streams[0];
const decode = (path, args) => attempt("ffmpeg", "-v", "error", "-i", path, ...args.split(" "), "-").bytes;
const pixel = (path, x = 8, y = 8) => [...decode(path, `-frames:v 1 -vf format=rgb24,crop=1:1:${x}:${y} -f rawvideo`)];
const distance = (a, b) => Math.max(...b.map((value, index) => Math.abs(value - a[index])));
const each = (targets, check) => Promise.all(targets.map(check));

test("a fitting stream is copied, with the index first and the location only on request", async () => {
  const input = inputPath("clip.mov");
  const [plain, kept] = await each([false, true], (preserveMetadata) => convert(input, "mp4", { preserveMetadata }));
  expect(decode(plain.output, "-map 0:v -f md5")).toEqual(decode(input, "-map 0:v -f md5"));
  expect(readFileSync(plain.output, "latin1").match(/moov|mdat/)[0]).toBe("moov");
  expect([plain, kept].map(({ output }) => "location" in probed(output).format.tags)).toEqual([false, true]);
});

test("a phone's rotation is applied where the target cannot store it, and rotate adds to it", async () => {
  const input = inputPath("upright.mp4");
  await each(["webm", "avi"], async (target) => {
    const { output } = await convert(input, target);
    expect(video(output)).toMatchObject({ width: 128, height: 64 });
    expect(distance(pixel(output), pixel(input))).toBeLessThan(12);
  });
  const { output } = await convert(input, "mkv", { options: { rotate: 90 } });
  expect(distance(pixel(output), pixel(input, 8, 56))).toBeLessThan(12);
});

const hasZscale = tool("ffmpeg", "-v", "error", "-filters").includes(" zscale ");

test.skipIf(hasZscale)("HDR names the filter that this ffmpeg lacks", async () => {
  const failure = await convert(inputPath("hdr.mkv"), "mp4").catch((error) => error);
  expect(failure).toMatchObject({ code: "unsupported_input", message: expect.stringContaining("zscale") });
});

test.skipIf(!hasZscale)("HDR keeps its colour and brightness", () =>
  each(["smpte2084", "arib-std-b67"], async (curve) => {
    const filter = `zscale=tin=bt709:pin=bt709:t=${curve}:p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv420p10le`;
    const tags = `-color_trc ${curve} -color_primaries bt2020 -colorspace bt2020nc`;
    const { output } = await convert(made("hdr.mkv", `${ORANGE} -vf format=gbrp,${filter} ${tags} -c:v ffv1`), "mp4");
    expect(video(output)).toMatchObject({ pix_fmt: "yuv420p", color_transfer: "bt709" });
    expect(distance(pixel(output), [224, 96, 32])).toBeLessThan(20);
  }),
);

test.each([
  ["rgb.mov", "-c:v png", "jpg"],
  ["full.avi", "-c:v mjpeg -pix_fmt yuvj422p", "mp4"],
  ["hd.mov", "-vf scale=out_color_matrix=bt709,setparams=colorspace=bt709 -colorspace bt709 -c:v prores", "avi"],
])("%s keeps its colour", async (name, args, target) => {
  const { output } = await convert(made(name, `${ORANGE} ${args}`), target);
  expect(distance(pixel(output), [224, 96, 32])).toBeLessThan(7);
});

test("a trim of an interlaced transport stream is exact between key frames", async () => {
  const input = made("tv.ts", `${CLIP} -f lavfi -i sine=d=2 -pix_fmt yuv420p -c:v libx264 -flags +ildct`);
  await each(["mp4", "gif"], async (target) => {
    const { output } = await convert(input, target, { options: { trim_start: 0.5, trim_end: 1.5 } });
    expect(video(output).nb_read_frames).toBe("10");
  });
});

test("variable-rate and untimed sources keep their frames", () =>
  each([inputPath("recording.webm"), inputPath("animated.gif"), made("b.avi", `${CLIP} -bf 2`)], async (input) => {
    expect(video((await convert(input, "mp4")).output).nb_read_frames).toBe(video(input).nb_read_frames);
  }));

test("a recording of unknown length becomes a gif in two runs", async () => {
  const { output } = await convert(inputPath("recording.webm"), "gif", { options: { width: 32 } });
  expect(video(output)).toMatchObject({ width: 32, height: 24 });
  expect(Number(video(output).nb_read_frames)).toBeGreaterThan(5);
});

test("a transparent one-frame gif is white in mp4 and transparent in webm", async () => {
  const source = "color=black@0:s=33x17,format=rgba,trim=end_frame=1,split[a][b];[a]palettegen[p];[b][p]paletteuse";
  const input = made("clear.gif", `-filter_complex ${source}`);
  const [mp4, webm] = await each(["mp4", "webm"], (target) => convert(input, target));
  expect([mp4.warnings, webm.warnings]).toEqual([["transparency_dropped"], []]);
  expect(distance(pixel(mp4.output), [255, 255, 255])).toBeLessThan(4);
  expect(video((await convert(webm.output, "png")).output)).toMatchObject({ pix_fmt: "rgba", width: 32 });
});

test("languages, flags, chapters and attachments outlive the other tags", async () => {
  const notes = join(tempDir("notes"), "notes.txt");
  writeFileSync(notes, ";FFMETADATA1\nartist=Ann\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=9\ntitle=Opening\n");
  const input = made(
    "film.mkv",
    `-i ${inputPath("tracks.mkv")} -i ${notes} -map 0 -map_metadata 1 -c copy -metadata:s:a:1 language=fra
     -disposition:a:0 0 -disposition:a:1 default -attach ${notes} -metadata:s:t mimetype=text/plain`,
  );
  await each(["mp4", "mkv", "webm"], async (target) => {
    const { output, warnings } = await convert(input, target);
    const { streams, chapters, format } = probed(output, "-show_chapters");
    expect(streams[2]).toMatchObject({ tags: { language: "fra" }, disposition: { default: 1 } });
    expect([streams[3].codec_type, chapters[0].tags.title]).toEqual(["subtitle", "Opening"]);
    expect(JSON.stringify(format.tags)).not.toContain("Ann");
    expect(warnings.includes("tracks_dropped")).toBe(target !== "mkv");
  });
  expect((await convert(input, "avi")).messages.join()).toContain("chapters, subtitles, attachments");
});

test("subtitles stay in step after a trim", async () => {
  const cues = join(tempDir("cues"), "cues.srt");
  const cue = (from, to, text) => `1\n00:00:0${from} --> 00:00:0${to}\n${text}\n\n`;
  writeFileSync(cues, cue("0,000", "0,200", "Before") + cue("0,300", "0,800", "Start") + cue("1,000", "1,400", "End"));
  const input = made("cues.mkv", `${CLIP} -i ${cues} -c:s srt`);
  await each(["mp4", "mkv"], async (target) => {
    const { output, messages } = await convert(input, target, { options: { trim_start: 0.5, trim_end: 1.5 } });
    expect(decode(output, "-f srt").toString()).toBe(cue("0,500", "0,900", "End"));
    expect(messages.join()).toContain("a subtitle that begins before trim_start");
    expect((await convert(input, target, { options: { trim_start: 0.9 } })).warnings).toEqual([]);
  });
});

test("sound alone in a video container is nothing to convert", async () => {
  const input = made("sound.mkv", "-f lavfi -i sine=d=0.2");
  expect(await convert(input, "mp4").catch(({ code }) => code)).toBe("nothing_to_convert");
});

test("a still is the frame at trim_start", async () => {
  const input = made("count.mov", `${CLIP} -c:v png`);
  const { output } = await convert(input, "png", { options: { trim_start: 1.27 } });
  const hash = (path, filter) => tool("ffmpeg", "-i", path, "-vf", filter, "-frames:v", "1", "-f", "md5", "-");
  expect(hash(output, "null")).toBe(hash(input, "trim=start_frame=12,setpts=0"));
});

test("sizes are even, inside the box and in proportion", () => {
  const side = fc.integer({ min: 1, max: 10_000 });
  const limit = fc.option(fc.integer({ min: 2, max: 8192 }), { nil: undefined });
  const property = fc.property(side, side, limit, limit, (width, height, maxWidth, maxHeight) => {
    const size = fitSize({ width, height }, { width: maxWidth, height: maxHeight }, 2);
    expect([size.width % 2, size.height % 2]).toEqual([0, 0]);
    expect(Math.min(size.width, size.height)).toBeGreaterThanOrEqual(2);
    expect(size.width).toBeLessThanOrEqual(maxWidth ?? 8192);
    expect(size.height).toBeLessThanOrEqual(maxHeight ?? 8192);
    expect(Math.abs(size.width * height - size.height * width)).toBeLessThanOrEqual(2 * (width + height));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
