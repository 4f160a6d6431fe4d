import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { unzipSync } from "fflate";
import PQueue from "p-queue";
import sharp from "sharp";
import { encoderFor } from "../src/system/image-encoders";
import type { Bench } from "./conversions";
import { samePicture } from "./equivalence";
import { makePhoto } from "./inputs";
import { race, timedRow } from "./measure";

const FILES_OF_REQUEST = 100;
const REQUESTS = 10;
/** One request is uploaded while the other is converted. */
const REQUESTS_AT_ONCE = 2;

export const imagesInRuns: Bench = async (client, at) => {
  const inputs: string[] = [];
  for (let seed = 0; seed < FILES_OF_REQUEST; seed++) inputs.push(await makePhoto(at(`${seed}.png`), 640, 480, seed));
  const { format, options } = encoderFor("jpg", 82);
  sharp.concurrency(1);

  const steps = [{ op: "convert", to: "jpg", preset: "web" }];
  const requests = Array.from({ length: REQUESTS }, (_, index) => () => client.run(inputs, steps, at(`${index}.zip`)));
  const conversions = inputs.map((input) => () => sharp(input).toFormat(format, options).toFile(`${input}.jpg`));
  const times = await race(
    2,
    () => new PQueue({ concurrency: REQUESTS_AT_ONCE }).addAll(requests),
    () => new PQueue({ concurrency: availableParallelism() }).addAll(requests.flatMap(() => conversions)),
  );

  const results = Object.values(unzipSync(readFileSync(at("0.zip"))));
  assert.equal(results.length, inputs.length);
  for (const [index, result] of results.entries()) await samePicture(result, `${inputs[index]}.jpg`, 0);
  return [timedRow("1,000 640×480 images, 100 in each request to `/v2/run`; a sharp loop on all cores", times, 0.75)];
};
