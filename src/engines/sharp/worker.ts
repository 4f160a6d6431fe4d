import type { ImageSource } from "../../catalog/options/pictures";
import type { Facts } from "../../core/facts";
import { serveFunctions, type WorkerJob } from "../../system/own-workers";
import { loadSharp } from "../../system/sharp";
import { convertImage } from "./convert";
import { readImageFacts } from "./facts";
import { explainFault } from "./faults";
import { type SetRequest, writeImageSet } from "./image-set";
import type { FrameRequest, ImageRequest, WatermarkRequest } from "./job";
import { writeThumbnail } from "./thumbnail";

// This runs in the sandbox. It is the only way in to the code that reads and writes pictures.

async function convert(job: WorkerJob, request: ImageRequest): Promise<void> {
  loadSharp().concurrency(request.threads);
  try {
    await convertImage({ ...job, ...request });
  } catch (error) {
    throw explainFault(error, request.source);
  }
}

async function thumbnail(job: WorkerJob, request: ImageRequest): Promise<void> {
  loadSharp().concurrency(request.threads);
  try {
    await convertImage({ ...job, ...request, firstPictureOnly: true }, writeThumbnail);
  } catch (error) {
    throw explainFault(error, request.source);
  }
}

async function imageSet(job: WorkerJob, request: ImageRequest & SetRequest): Promise<number[]> {
  loadSharp().concurrency(request.threads);
  try {
    return await writeImageSet({ ...job, ...request });
  } catch (error) {
    throw explainFault(error, request.source);
  }
}

async function watermark(job: WorkerJob, request: WatermarkRequest): Promise<void> {
  loadSharp().concurrency(request.threads);
  try {
    await (await import("./watermark")).watermarkImage(job, request);
  } catch (error) {
    throw explainFault(error, request.source);
  }
}

async function readFacts(job: WorkerJob, { source }: { source: ImageSource }): Promise<Facts> {
  try {
    return await readImageFacts(job, source);
  } catch (error) {
    throw explainFault(error, source);
  }
}

async function frameDrawing(job: WorkerJob, request: FrameRequest): Promise<void> {
  try {
    await (await import("./svg/frame")).writeFrame(job, request);
  } catch (error) {
    throw explainFault(error, "svg");
  }
}

const FUNCTIONS = { convert, frameDrawing, imageSet, readFacts, thumbnail, watermark };

export type ImageFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  // A failure to load the library must stop the worker, and not be blamed on the first picture.
  loadSharp();
  return serveFunctions(FUNCTIONS);
}
