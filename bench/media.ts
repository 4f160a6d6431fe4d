import assert from "node:assert/strict";
import { type Bench, to } from "./conversions";
import { command, race, timedRow } from "./measure";

/** `args` is split at spaces. */
const ffmpeg = (args: string): Promise<string> => command("ffmpeg", "-y", ...args.split(" "));

const shortAudio: Bench = async (client, at) => {
  const [input, ours, baseline] = [at("in.wav"), at("ours.mp3"), at("baseline.mp3")];
  await ffmpeg(`-f lavfi -i anoisesrc=d=5:c=pink:r=44100:seed=1 -ac 2 ${input}`);
  const times = await race(
    21,
    () => client.convert(input, ours, to("mp3", "web")),
    () => ffmpeg(`-i ${input} -b:a 160k ${baseline}`),
  );
  const samplesOf = async (path: string): Promise<string | undefined> =>
    /MD5=\w+/.exec(await ffmpeg(`-i ${path} -f md5 -`))?.[0];
  assert.equal((await samplesOf(ours)) ?? "none", await samplesOf(baseline), "the sounds differ");
  return [timedRow("5 s of stereo wav to mp3; `ffmpeg -b:a 160k`", times, 0.75)];
};

/** In dB. Frames are paired by their number, because WebM rounds their times. */
async function psnrOf(result: string, source: string): Promise<number> {
  const numbered = "settb=1/30,setpts=N";
  const log = await ffmpeg(
    `-i ${result} -i ${source} -lavfi [0:v]${numbered}[a];[1:v]${numbered}[b];[a][b]psnr -f null -`,
  );
  return Number(/average:(\S+)/.exec(log)?.[1]);
}

/** The most by which two videos' PSNR may differ for their quality to count as equal. */
const EQUAL_DB = 0.3;

/** Finds the CRF at which a result has this PSNR. */
async function matchingCrf(wanted: number, psnrAt: (crf: number) => Promise<number>): Promise<number> {
  for (let low = 20, high = 52; low <= high; ) {
    const crf = Math.round((low + high) / 2);
    const excess = (await psnrAt(crf)) - wanted;
    if (Math.abs(excess) <= EQUAL_DB) return crf;
    if (excess > 0) low = crf + 1;
    else high = crf - 1;
  }
  throw new Error(`No CRF gives ${wanted} dB.`);
}

const webm: Bench = async (client, at) => {
  const [input, ours, baseline] = [at("in.mov"), at("ours.webm"), at("baseline.webm")];
  const sources = "-f lavfi -i testsrc2=s=640x360:r=30:d=2 -f lavfi -i sine=d=2";
  await ffmpeg(`${sources} -c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p ${input}`);
  const convert = (): Promise<void> => client.convert(input, ours, to("webm", "web"));
  const encode = (crf: number): Promise<string> => ffmpeg(`-i ${input} -b:v 0 -crf ${crf} ${baseline}`);
  await convert();
  const psnr = await psnrOf(ours, input);
  const crf = await matchingCrf(psnr, (tried) => encode(tried).then(() => psnrOf(baseline, input)));
  const times = await race(3, convert, () => encode(crf));
  const [ourBytes, baselineBytes] = [Bun.file(ours).size, Bun.file(baseline).size];
  return [
    timedRow(`2 s of 360p to webm; \`ffmpeg -crf ${crf}\`, of equal quality (${psnr.toFixed(1)} dB)`, times, 1),
    {
      work: "The sizes of those. The ratio is of cost",
      ours: `${Math.round(ourBytes / 1024)} KB`,
      baseline: `${Math.round(baselineBytes / 1024)} KB`,
      ratio: ourBytes / baselineBytes,
    },
  ];
};

export const MEDIA_BENCHES: Record<string, Bench> = { audio: shortAudio, webm };
