import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { readHeader } from "../../src/engines/ffmpeg/headers";
import { engineRig } from "../support/converter";
import { made, probed } from "../support/media";

let started = [];
const rig = await engineRig({
  onStart({ command: [name] }) {
    if (!/^ff/.test(name)) return;
    started.push(name);
  },
});

async function convert(...request) {
  started = [];
  return { ...(await rig.convert(...request)), started };
}

const inMemory = (bytes) => ({ size: bytes.length, read: async (at, length) => bytes.subarray(at, at + length) });
const beside = (name) => tone.replace("tone.wav", name);

const FILM = "-map 1 -map 0 -pix_fmt yuv420p";
// One ffmpeg writes every input, since starting it is most of the time.
const tone = made("tone.wav", "-f lavfi -i sine=d=0.5 -ac 2");
made(
  "last.wav",
  `-i ${tone} -f lavfi -i testsrc=s=64x48:r=10:d=0.5
  ${FILM} ${beside("film.mov")}
  ${FILM} -x264-params colormatrix=bt709 ${beside("hidden-colours.mp4")}
  -ac 1 -ar 8000 -c:a pcm_u8 ${beside("u8.wav")}
  -ar 96000 -c:a pcm_s24le -write_bext 1 ${beside("s24.wav")}
  -c:a pcm_f32le ${beside("f32.wav")}
  -ac 6 ${beside("surround.wav")}
  -c:a dca -strict -2 ${beside("sound.dts")}
  ${beside("sound.mp3")} ${beside("sound.flac")}`,
);

test("a plain wav's header gives what ffprobe does, and so ffprobe is not started", async () => {
  for (const name of ["tone.wav", "u8.wav", "s24.wav", "f32.wav"]) {
    const { probe } = await readHeader("wav", inMemory(readFileSync(beside(name))));
    expect(probed(beside(name)), name).toMatchObject({ streams: probe.streams, format: probe.format });
  }
  expect(await convert(tone, "mp3")).toMatchObject({ started: ["ffmpeg"], warnings: [] });
});

test("a wav with more channels, chapters, a wrong length or DTS for samples is left to ffprobe", async () => {
  const plain = readFileSync(tone);
  const disguised = Buffer.from(plain);
  readFileSync(beside("sound.dts")).copy(disguised, plain.indexOf("data") + 8 + 400);
  const withCues = Buffer.concat([plain, Buffer.from("cue \x04\0\0\0\0\0\0\0")]);
  for (const bytes of [readFileSync(beside("surround.wav")), withCues, plain.subarray(0, -400), disguised]) {
    expect((await readHeader("wav", inMemory(bytes))).probe).toBeUndefined();
  }
});

test("the ffmpeg that starts beside ffprobe is the only one", async () => {
  for (const request of [
    [beside("film.mov"), "mp4"],
    [beside("film.mov"), "webm", { options: { width: 32 } }],
    [beside("film.mov"), "mp3"],
    [beside("sound.mp3"), "wav"],
    [beside("sound.flac"), "opus"],
  ]) {
    const { started, warnings } = await convert(...request);
    expect([started, warnings], request.join()).toEqual([["ffprobe", "ffmpeg"], []]);
  }
});

test("a run that began on a wrong guess is replaced", async () => {
  const { output, started } = await convert(beside("hidden-colours.mp4"), "mp4", { options: { width: 32 } });
  expect(started.filter((name) => name === "ffmpeg")).toHaveLength(2);
  expect(probed(output).streams[0]).toMatchObject({ width: 32, color_space: "bt709", nb_frames: "5" });
});

test("no damage makes the reading of a header fail", async () => {
  let state = 20;
  const below = (limit) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  for (const [demuxer, name] of Object.entries({
    wav: "s24.wav",
    mov: "film.mov",
    mp3: "sound.mp3",
    flac: "sound.flac",
  })) {
    const original = readFileSync(beside(name));
    const { probe, guess } = await readHeader(demuxer, inMemory(original));
    expect(probe ?? guess, name).toBeDefined();
    const start = Math.max(0, original.indexOf("moov"));
    for (let round = 0; round < 150; round++) {
      const bytes = Buffer.from(original.subarray(0, round % 5 ? undefined : start + below(1500)));
      for (let count = 0; count < 8; count++)
        bytes[start + below(start ? 1500 : 80)] = [0, 1, 255, below(256)][below(4)];
      await readHeader(demuxer, inMemory(bytes));
    }
  }
});
