import { expect, test } from "bun:test";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../support/folders";
import { made, media, probed } from "../support/media";
import { someOf } from "../support/thorough";
import { attempt } from "../support/tools";

const PICTURE = "-f lavfi -i testsrc=s=64x48:r=10:d=4";
const NOISE = "-f lavfi -i anoisesrc=d=6:r=44100:seed=1";
const beepAt = (at, seconds) =>
  `-f lavfi -i aevalsrc=between(t\\,${at}\\,${at + 0.2})*sin(5000*t):s=48000:d=${seconds}`;
const noise = Object.fromEntries(["mp3", "ac3"].map((format) => [format, made(`whole.${format}`, NOISE)]));
const each = (targets, check) => Promise.all(targets.map(check));

function written(name, ...parts) {
  const path = join(tempDir("timing"), name);
  writeFileSync(path, Buffer.concat(parts.map((part) => Buffer.from(part))));
  return path;
}

/** The decoded samples, one after another, whatever their timestamps say. */
function samples(path, rate, ...filter) {
  const raw = join(tempDir("samples"), "sound.raw");
  attempt("ffmpeg", "-v", "error", "-i", path, ...filter, "-ac", "1", "-ar", `${rate}`, "-f", "s16le", raw);
  return new Int16Array(new Uint8Array(readFileSync(raw)).buffer);
}
const seconds = (path) => samples(path, 8000).length / 8000;
const firstSound = (path, ...filter) => samples(path, 8000, ...filter).findIndex((value) => value > 8000) / 8000;
const expectNear = (found, wanted, within, what) =>
  expect(Math.abs(found - wanted), `${what}: ${found}`).toBeLessThan(within);

const GAP = "-af asetpts=PTS+gte(T\\,0.5)/TB";
const TARGETS = ["avi", "wav", "m4a", "opus", "mp4", "mkv", "webm"];
// In a usual run, the late inputs share the targets among them, and so do those with a gap.
test.each([
  ["late.mkv", `-itsoffset 1 ${beepAt(1, 3)} -c:a libmp3lame`, 3, 0],
  ["late.mp4", `-itsoffset 1 ${beepAt(1, 3)} -b:a 32k`, 3, 1],
  ["late.ts", `-itsoffset 1 ${beepAt(1, 3)}`, 3, 2],
  ["gap.mkv", `${beepAt(1, 3)} ${GAP} -c:a aac -b:a 32k`, 2, 0],
  ["gap.webm", `${beepAt(1, 3)} ${GAP} -b:a 32k -c:v libvpx`, 2, 1],
])("the sound of %s stays in its place", async (name, sound, sharers, turn) => {
  const input = made(name, `${PICTURE} ${sound} -pix_fmt yuv420p`);
  await each(someOf(TARGETS, sharers, turn), async (target) => {
    const { output, warnings } = await media.convert(input, target);
    const followsClock = ["mp4", "mkv", "webm"].includes(target) ? ["-af", "aresample=async=1:first_pts=0"] : [];
    expectNear(firstSound(output, ...followsClock), 2, 0.06, target);
    expect(warnings, target).toEqual([]);
  });
  await each(someOf([0.3, 0.8], 2, turn), async (trim_start) => {
    const { output } = await media.convert(input, "wav", { options: { trim_start } });
    expectNear(firstSound(output), 2 - trim_start, 0.06, `from ${trim_start}`);
  });
});

test("sound that starts later than ffprobe looks stays in its place", async () => {
  const input = made("later.mkv", `-f lavfi -i testsrc=s=64x48:r=10:d=22 -itsoffset 20 ${beepAt(1, 2)} -c:a flac`);
  expectNear(firstSound((await media.convert(input, "wav")).output), 21, 0.05, "wav");
});

test("a picture that starts late stays in its place in avi", async () => {
  const flash = "-f lavfi -i color=black:s=64x48:r=10:d=3,negate=enable=gte(t\\,1)";
  const input = made("late.mkv", `-itsoffset 1 ${flash} ${beepAt(2, 4)} -c:a flac -fps_mode passthrough`);
  const { output, warnings } = await media.convert(input, "avi");
  const grey = "-vf fps=10:start_time=0,scale=1:1 -pix_fmt gray -f rawvideo -".split(" ");
  const frames = attempt("ffmpeg", "-v", "error", "-i", output, ...grey).bytes;
  expectNear(frames.findIndex((value) => value > 128) / 10, firstSound(output), 0.15, "the flash");
  expect(warnings).toEqual([]);
});

test("a late broadcast that changes its channels gains no silence", async () => {
  const sound = [2, 6].map((channels) =>
    readFileSync(made("part.ac3", `-f lavfi -i sine=d=1.6:r=48000 -ac ${channels}`)),
  );
  const input = made("tv.ts", `${PICTURE} -itsoffset 0.5 -i ${written("both.ac3", ...sound)} -c:a copy`);
  expectNear(seconds((await media.convert(input, "wav")).output), 3.7, 0.1, "wav");
});

const smpb = (...counts) => ` 00000000 ${counts.map((count) => count.toString(16).padStart(8, "0")).join(" ")}`;

/** Two seconds with a beep at 1 s, with no LAME header, and iTunes' tag for `length` samples. */
function itunesMp3(length) {
  const frames = made("bare.mp3", `${beepAt(1, 2)} -write_xing 0 -id3v2_version 0`);
  const text = `\0engiTunSMPB\0${smpb(576, samples(frames, 48000).length - 576 - 96000, length)}`;
  const comment = ["COMM", [0, 0, 0, text.length, 0, 0], text];
  return written("itunes.mp3", "ID3", [3, 0, 0, 0, 0, 0, 10 + text.length], ...comment, readFileSync(frames));
}

test("an mp3 with iTunes' tag has its true length and place, and passes on no such tag", async () => {
  const input = itunesMp3(96000);
  await each(["wav", "mp3", "flac"], async (target) => {
    const { output, warnings } = await media.convert(input, target, { preserveMetadata: true });
    expect([target, samples(output, 48000).length, warnings]).toEqual([target, 96000, []]);
    expectNear(firstSound(output), 1, 0.003, target);
    expect(readFileSync(output, "latin1")).not.toContain("iTunSMPB");
  });
  const { output } = await media.convert(input, "wav", { options: { trim_start: 0.5, trim_end: 1.5 } });
  expectNear(firstSound(output), 0.5, 0.003, "trimmed");
  expectNear(seconds(output), 1, 0.001, "trimmed");
});

test("an iTunes tag that belongs to another file cuts nothing", async () => {
  expect(seconds((await media.convert(itunesMp3(48000), "wav")).output)).toBeGreaterThan(2);
});

test("an m4a has its true length, by its edit list or by iTunes' tag", async () => {
  const box = (name, ...parts) => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(name), ...parts.map((part) => Buffer.from(part))]);
    bytes.writeUInt32BE(bytes.length);
    return bytes;
  };
  const adts = made("bare.aac", beepAt(1, 2));
  const bare = readFileSync(made("bare.m4a", `-i ${adts} -c copy -use_editlist 0`));
  const value = box("data", "\0\0\0\x01\0\0\0\0", smpb(1024, samples(adts, 48000).length - 1024 - 96000, 96000));
  const tag = box("----", box("mean", "\0\0\0\0com.apple.iTunes"), box("name", "\0\0\0\0iTunSMPB"), value);
  // The list of tags ends the file, so the tag is appended and the boxes around it grow.
  for (const name of ["moov", "udta", "meta", "ilst"]) {
    const at = bare.lastIndexOf(name) - 4;
    bare.writeUInt32BE(bare.readUInt32BE(at) + tag.length, at);
  }
  await each([made("edited.m4a", beepAt(1, 2)), written("itunes.m4a", bare, tag)], async (input) => {
    const { output, warnings } = await media.convert(input, "wav");
    expect([input, samples(output, 48000).length, warnings]).toEqual([input, 96000, []]);
    expectNear(firstSound(output), 1, 0.003, input);
  });
});

test("a fragmented m4a and a chained Ogg lose nothing", async () => {
  const fragmented = made("parts.m4a", `${NOISE} -frag_duration 1000000`);
  const links = [1, 2].map((serial) => readFileSync(made("link.ogg", `${NOISE} -serial_offset ${serial} -t 3`)));
  await each([fragmented, written("chain.ogg", ...links)], async (input) => {
    const { output, warnings } = await media.convert(input, "wav");
    expectNear(seconds(output), 6, 0.1, input);
    expect(warnings).toEqual([]);
  });
});

test.each(["ogg", "opus", "flac"])("a hole in %s becomes silence, with a warning", async (format) => {
  const bytes = readFileSync(made(`whole.${format}`, `${NOISE} -b:a 64k`));
  const from = Math.floor(bytes.length * 0.4);
  const to = Math.floor(bytes.length * 0.5);
  const holes = [written(`hole.${format}`, bytes.subarray(0, from), bytes.subarray(to))];
  // Without whole pages, no checksum fails.
  const page = bytes.indexOf("OggS", from);
  if (page > 0)
    holes.push(written(`page.${format}`, bytes.subarray(0, page), bytes.subarray(bytes.indexOf("OggS", page + 4))));
  for (const [turn, input] of holes.entries()) {
    await each(someOf(["wav", format], holes.length, turn + Number(format === "opus")), async (target) => {
      const { output, warnings } = await media.convert(input, target);
      expectNear(seconds(output), 6, 0.1, `${input} to ${target}`);
      expect(warnings).toEqual(["input_repaired"]);
    });
  }
});

test("a flac that was cut out of another converts, and says if it is shorter than it states", async () => {
  const whole = made("whole.flac", NOISE);
  const end = await media.convert(made("end.flac", `-i ${whole} -ss 2 -c copy`), "flac");
  const start = await media.convert(made("start.flac", `-i ${whole} -t 3 -c copy`), "flac");
  expectNear(Number(probed(end.output).format.duration), 4, 0.15, "the end");
  expectNear(Number(probed(start.output).format.duration), 3, 0.15, "the start");
  expect([end.warnings, start.warnings]).toEqual([[], ["content_missing"]]);
});

test.each([
  ["mp3", "padding", Buffer.alloc(3000)],
  ["mp3", "lyrics", `LYRICSBEGIN${"la ".repeat(40)}000131LYRICS200${"TAG".padEnd(128, "x")}`],
  ["ac3", "padding", Buffer.alloc(3000)],
  ["ac3", "ID3v1", "TAG".padEnd(128, "x")],
])("an %s that ends with %s needs no repair", async (format, _, tail) => {
  const input = written(`tail.${format}`, readFileSync(noise[format]), tail);
  await each(["wav", "mp3"], async (target) => expect((await media.convert(input, target)).warnings).toEqual([]));
});

test.each(["mp3", "ac3"])("a frame lost in the middle of an %s is reported", async (format) => {
  const bytes = readFileSync(noise[format]);
  const input = written(`hole.${format}`, bytes.fill(0x55, 20_000, 21_000));
  expect((await media.convert(input, "wav")).warnings).toContain("input_repaired");
});

test("a read-only mp3 with an APE tag converts", async () => {
  const footer = Buffer.from(new Uint32Array([2000, 32, 0, 0, 0, 0]).buffer);
  const input = written("tagged.mp3", readFileSync(noise.mp3), "APETAGEX", footer);
  chmodSync(input, 0o444);
  const { output } = await media.convert(input, "wav");
  expect(seconds(output)).toBe(6);
  expect(statSync(input).mode & 0o777).toBe(0o444);
});
