import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { unzipSync } from "fflate";
import PQueue from "p-queue";
import sharp from "sharp";
import { encoderFor } from "../src/system/image-encoders";
import type { Client, Order } from "./client";
import { sameArchive, samePdf, samePicture, sameVideo } from "./equivalence";
import { makeDocx, makePdf, makePhoto, makeTar, makeVideo } from "./inputs";
import { command, type Row, race, timedRow } from "./measure";
import { startClamd, startService } from "./service";
import { bareTranscode } from "./transcode";

/** `choices` holds what follows the name on the command line, as in `crowd:s3:queue`. */
export type Bench = (client: Client, at: (name: string) => string, choices: string[]) => Promise<Row[]>;

export const to = (target_format: string, id: string, options?: Order["options"]): Order => ({
  target_format,
  preset: { id },
  options,
});

const smallImage: Bench = async (client, at) => {
  const input = await makePhoto(at("in.png"), 640, 480);
  const ours = at("ours.jpg");
  const baseline = at("baseline.jpg");
  const times = await race(
    41,
    () => client.convert(input, ours, to("jpg", "web")),
    () => command("vips", "copy", input, `${baseline}[Q=82]`),
  );
  await samePicture(ours, baseline, 1);
  return [timedRow("640×480 png to jpg; `vips copy`", times, 3)];
};

const docx =
  (withTables: boolean, goal: number): Bench =>
  async (client, at) => {
    const input = makeDocx(at("in.docx"), withTables);
    const office = [
      "soffice",
      `-env:UserInstallation=file://${at("profile")}`,
      "--headless",
      "--convert-to",
      "pdf",
      "--outdir",
      at(""),
      input,
    ];
    const times = await race(
      11,
      () => client.convert(input, at("ours.pdf"), to("pdf", "standard")),
      () => command(...office),
    );
    await samePdf(at("ours.pdf"), at("in.pdf"), 3);
    return [
      timedRow(
        `Three pages ${withTables ? "with tables" : "of plain text"}, docx to pdf; \`soffice --convert-to\``,
        times,
        goal,
      ),
    ];
  };

const docxToMarkdown: Bench = async (client, at) => {
  const input = makeDocx(at("in.docx"), true);
  const profile = `-env:UserInstallation=file://${at("profile")}`;
  const times = await race(
    11,
    () => client.convert(input, at("ours.md"), to("md", "standard")),
    () => command("soffice", profile, "--headless", "--convert-to", "txt", "--outdir", at(""), input),
  );
  const wordsIn = (name: string): string[] => readFileSync(at(name), "utf8").match(/[a-z]+/gi) ?? [];
  assert.deepEqual(wordsIn("ours.md"), wordsIn("in.txt"));
  return [timedRow("Three pages with tables, docx to md; `soffice --convert-to txt`", times, 30)];
};

const remux: Bench = async (client, at) => {
  const input = await makeVideo(at("in.mov"));
  const ours = at("ours.mp4");
  const baseline = at("baseline.mp4");
  const times = await race(
    3,
    () => client.convert(input, ours, to("mp4", "web")),
    () => command("ffmpeg", "-y", "-i", input, baseline),
  );
  await sameVideo(ours, baseline);
  return [timedRow("10 s of 720p H.264, mov to mp4; `ffmpeg -i in out`", times, 12)];
};

const pdfPages: Bench = async (client, at) => {
  const input = await makePdf(at("in.pdf"), 24);
  const times = await race(
    2,
    () => client.convert(input, at("ours.zip"), to("zip", "standard")),
    () => command("pdftoppm", "-png", "-r", "150", input, at("page")),
  );
  const pages = Object.values(unzipSync(readFileSync(at("ours.zip"))));
  assert.equal(pages.length, 24);
  for (const [index, page] of pages.entries())
    await samePicture(page, at(`page-${`${index + 1}`.padStart(2, "0")}.png`), 0);
  return [timedRow("24 PDF pages to png at 150 dpi; `pdftoppm -png`", times, 4)];
};

const bzip2: Bench = async (client, at) => {
  const input = await makeTar(at("in.tar"), 30);
  const times = await race(
    3,
    () => client.convert(input, at("ours.tar.bz2"), to("tar.bz2", "standard")),
    () => command("bzip2", "-kf", input),
  );
  await sameArchive(at("ours.tar.bz2"), `${input}.bz2`);
  return [timedRow("30 MB tar to tar.bz2; `bzip2`", times, 1.6)];
};

const largePhoto: Bench = async (client, at) => {
  const input = await makePhoto(at("in.jpg"), 4000, 3000);
  const ours = at("ours.webp");
  const baseline = at("baseline.webp");
  const { format, options } = encoderFor("webp", 82);
  sharp.concurrency(availableParallelism());
  const times = await race(
    15,
    () => client.convert(input, ours, to("webp", "web", { width: 1600 })),
    () => sharp(input).resize(1600).toFormat(format, options).toFile(baseline),
  );
  await samePicture(ours, baseline, 0.5);
  return [timedRow("12 MP jpg to 1600 px webp; sharp in the caller's process", times, 0.91)];
};

const transcode: Bench = async (client, at) => {
  const input = await makeVideo(at("in.mov"));
  const ours = at("ours.mp4");
  const baseline = at("baseline.mp4");
  const bare = await bareTranscode(input, baseline, { width: 960 });
  const times = await race(
    9,
    () => client.convert(input, ours, to("mp4", "web", { width: 960 })),
    () => command(...bare),
  );
  await sameVideo(ours, baseline);
  return [timedRow("10 s of 720p scaled to 540p; ffmpeg with our arguments", times, 0.91)];
};

const manyImages: Bench = async (client, at) => {
  const inputs: string[] = [];
  for (let seed = 0; seed < 100; seed++) inputs.push(await makePhoto(at(`${seed}.png`), 640, 480, seed));
  const { format, options } = encoderFor("jpg", 82);
  sharp.concurrency(1);

  const uploadAll = (): Promise<string[]> =>
    new PQueue({ concurrency: 8 }).addAll(inputs.map((input) => () => client.upload(input)));
  async function ours(files: () => Promise<string[]>): Promise<void> {
    let downloads = Promise.resolve();
    for (let bulk = 0; bulk < 10; bulk++) {
      const ids = await client.bulk(await files(), to("jpg", "web"));
      downloads = downloads.then(async () => {
        for (const [index, id] of ids.entries()) {
          await Bun.write(at(`ours-${index}.jpg`), await (await client.download(await client.completed(id))).bytes());
        }
      });
    }
    await downloads;
  }
  const one = (index: number) => () =>
    sharp(inputs[index % 100])
      .toFormat(format, options)
      .toFile(at(`baseline-${index % 100}.jpg`));
  const loop = (): Promise<unknown> =>
    new PQueue({ concurrency: availableParallelism() }).addAll(Array.from({ length: 1000 }, (_, index) => one(index)));

  const times = await race(2, () => ours(uploadAll), loop);
  for (const index of inputs.keys()) await samePicture(at(`ours-${index}.jpg`), at(`baseline-${index}.jpg`), 0);
  const uploaded = await Promise.all(inputs.map(client.upload));
  const converting = await race(1, () => ours(async () => uploaded), loop);
  return [
    timedRow("1,000 640×480 images, each uploaded, in bulks of 100; a sharp loop on all cores", times, 0.75),
    timedRow("The same, from files that are already uploaded", converting),
  ];
};

const scanning: Bench = async (client, at) => {
  await using clamd = await startClamd(at(""));
  await using scanned = await startService(at(""), clamd.socket);
  const png = await makePhoto(at("in.png"), 640, 480);
  const tar = await makeTar(join(at(""), "in.tar"), 30);
  const small = (through: Client) => () => through.convert(png, at("out.jpg"), to("jpg", "web"));
  return [
    timedRow("640×480 png to jpg with clamd; without", await race(21, small(scanned.client), small(client))),
    timedRow(
      "Uploading a 30 MB tar with clamd; without",
      await race(
        3,
        () => scanned.client.upload(tar),
        () => client.upload(tar),
      ),
    ),
  ];
};

export const CONVERSION_BENCHES: Record<string, Bench> = {
  image: smallImage,
  docx: docx(false, 20),
  tables: docx(true, 8),
  md: docxToMarkdown,
  remux,
  pdf: pdfPages,
  bzip2,
  photo: largePhoto,
  transcode,
  bulk: manyImages,
  scanning,
};
