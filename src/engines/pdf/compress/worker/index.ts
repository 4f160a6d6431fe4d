import { copyFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import PQueue from "p-queue";
import type { CompressionLevel } from "../../../../catalog/options/compress";
import type { WorkerJob } from "../../../../system/own-workers";
import { checkPageCount } from "../../worker/check-pages";
import { claimsIn, pdfaPart } from "../../worker/claims";
import { linkedObjects } from "../../worker/linked";
import { stripMetadata } from "../../worker/metadata";
import type { Dict, Objects } from "../../worker/objects";
import { blankPhotoTags } from "../../worker/photo-tags";
import { qpdf } from "../../worker/qpdf";
import { isSigned, loadObjects, readDocumentXmp, warnOfBrokenSignature } from "../../worker/rewrite";
import {
  deflated,
  type Encoded,
  filtersOf,
  LARGEST_UNPACKED,
  locateStreams,
  numberIn,
  type Stream,
  streamTable,
  unpack,
} from "../../worker/streams";
import { type PictureUse, type PictureWork, shrinkPicture } from "./pictures";
import { findPlacements, type Placements } from "./placements";
import { type Loss, settingsToTry } from "./settings";
import { dropUnused, mergeDuplicates } from "./waste";

export type Compression = {
  level: CompressionLevel;
  dpi?: number;
  jpegQuality?: number;
  pageCount: number;
  maxBytes?: number;
  stripMetadata: boolean;
  threads: number;
  /** The samples that may be in memory at once, over all pictures. */
  mostSamples: number;
};

type Work = PictureWork & {
  threads: number;
  /** The length of each stream that has been replaced. */
  newLengths: Map<string, number>;
};

/** The share of the progress that the first settings take when others may follow. Each later one takes as much of the rest. */
const SHARE_OF_A_TRY = 0.6;
const SHARE_BEFORE_WRITING = 0.95;

/** The entries that a new encoding adds to a dictionary take about this many bytes. */
const DICTIONARY_BYTES = 64;

const isPicture = (objects: Objects, { dict }: Stream): boolean => objects.resolve(dict["/Subtype"]) === "/Image";

/** The new bytes wait in a file, which qpdf reads when it writes that stream. */
async function replaceIfSmaller(work: Work, stream: Stream, encoded: Encoded | undefined): Promise<void> {
  const { reference } = stream;
  if (!encoded || encoded.data.length + DICTIONARY_BYTES >= (work.newLengths.get(reference) ?? stream.length)) return;
  const datafile = join(work.folder, `stream-${reference.replaceAll(" ", "-")}`);
  await writeFile(datafile, encoded.data);
  const entries = Object.entries({ ...stream.dict, ...encoded.entries, "/Length": null, "/DL": null });
  const dict = Object.fromEntries(entries.filter(([, value]) => value !== null));
  work.objects.replace(reference, { stream: { dict, datafile } });
  work.newLengths.set(reference, encoded.data.length);
}

async function recompress(work: Work, stream: Stream): Promise<void> {
  // PDF/A wants metadata readable without a filter.
  if (work.objects.resolve(stream.dict["/Type"]) === "/Metadata") return;
  const unpacked = await unpack(work.objects, stream, LARGEST_UNPACKED);
  if (unpacked && !unpacked.codec) await replaceIfSmaller(work, stream, await deflated(unpacked.data));
}

function usesOf(objects: Objects, pictures: Stream[], placements: Placements, loss: Loss | undefined) {
  const masks = new Set(pictures.map(({ dict }) => dict["/SMask"]));
  return ({ reference, dict }: Stream): PictureUse => {
    // A colour key names exact samples, and a matte ties a picture to its mask pixel by pixel.
    const hasColourKey = Array.isArray(objects.resolve(dict["/Mask"]));
    const hasMatte = Boolean(dict["/Matte"] ?? objects.dict(dict["/SMask"])?.["/Matte"]);
    return {
      loss: hasColourKey ? undefined : loss,
      drawn: hasMatte || loss?.isSparing ? undefined : placements.sizes.get(reference),
      isSoftMask: masks.has(reference),
    };
  };
}

async function shrinkPictures(
  work: Work,
  pictures: Stream[],
  useOf: (picture: Stream) => PictureUse,
  progress: (fraction: number) => void,
): Promise<void> {
  let done = 0;
  async function shrink(picture: Stream): Promise<void> {
    // sharp rejects a picture that is damaged, and that one stays as it is.
    const encoded = await shrinkPicture(work, picture, useOf(picture)).catch(() => undefined);
    await replaceIfSmaller(work, picture, encoded);
    progress(++done / pictures.length);
  }
  function needsAllMemory({ dict }: Stream): boolean {
    const pixels = (numberIn(work.objects, dict["/Width"]) ?? 0) * (numberIn(work.objects, dict["/Height"]) ?? 0);
    return pixels * 4 * work.threads > work.mostSamples;
  }
  await inParallel(
    work.threads,
    pictures.filter((picture) => !needsAllMemory(picture)),
    shrink,
  );
  await inParallel(1, pictures.filter(needsAllMemory), shrink);
}

/** After a failure, waits for what has begun, so that nothing still writes when the worker's folder is emptied. */
async function inParallel(threads: number, streams: Stream[], work: (stream: Stream) => Promise<void>): Promise<void> {
  const queue = new PQueue({ concurrency: threads });
  try {
    await queue.addAll(streams.map((stream) => () => work(stream)));
  } finally {
    queue.clear();
    await queue.onIdle();
  }
}

/** PDF/A-1 and the older kinds of PDF/X rest on PDF 1.4, which has no object streams. */
function objectStreamsFor(claimedPart: string | undefined, info: Dict | undefined): string {
  if (claimedPart === "1") return "disable";
  return info?.["/GTS_PDFXVersion"] ? "preserve" : "generate";
}

/** Returns the size of the file that it wrote. */
async function write(job: WorkerJob, inputFile: string, objects: Objects, objectStreams: string): Promise<number> {
  const updateFromJson = join(job.folder, "changes.json");
  await writeFile(updateFromJson, objects.changes());
  await qpdf({
    inputFile,
    updateFromJson,
    outputFile: job.output,
    objectStreams,
    // Every stream has its smallest encoding by now, and qpdf would drop a picture's predictors.
    decodeLevel: "none",
    compressionLevel: "9",
    // PDF/A requires it.
    newlineBeforeEndstream: "",
  });
  return (await stat(job.output)).size;
}

/** Writes the smallest file that the settings allow, or the input itself if that is no larger. */
export async function compressPdf(job: WorkerJob, compression: Compression): Promise<void> {
  const { level, maxBytes, threads, mostSamples } = compression;
  const [xmp, objects, table] = await Promise.all([
    readDocumentXmp(job.input),
    loadObjects(job.input, job.folder),
    streamTable(job.input),
  ]);
  const info = objects.dict(objects.trailer["/Info"]);
  const hadMetadata = Boolean(info ?? objects.catalog["/Metadata"]);
  if (compression.stripMetadata) stripMetadata(objects, claimsIn(xmp));

  const streams = await locateStreams(job.input, table, objects);
  await mergeDuplicates(objects, streams);
  const placements = await findPlacements(objects, streams, linkedObjects(objects));
  dropUnused(objects, placements);
  const linked = [...linkedObjects(objects)].flatMap((reference) => streams.get(reference) ?? []);
  const pictures = linked.filter((stream) => isPicture(objects, stream));
  const others = linked.filter((stream) => !isPicture(objects, stream));
  const work: Work = { objects, streams, folder: job.folder, mostSamples, threads, newLengths: new Map() };
  await inParallel(threads, others, (stream) => recompress(work, stream));

  const isOriginalJpeg = ({ reference, dict }: Stream): boolean =>
    !work.newLengths.has(reference) && filtersOf(objects, dict).at(-1)?.name === "/DCTDecode";
  const tries = settingsToTry(level, maxBytes !== undefined, compression.jpegQuality, compression.dpi);
  let source = job.input;
  let size = Infinity;
  let progressed = 0;
  for (const loss of tries) {
    const isLast = loss === tries.at(-1);
    const share = (1 - progressed) * (isLast ? SHARE_BEFORE_WRITING : SHARE_OF_A_TRY);
    // Every try starts from the original pictures, so that their flaws do not add up.
    await shrinkPictures(work, pictures, usesOf(objects, pictures, placements, loss), (fraction) =>
      job.progress(progressed + share * fraction),
    );
    progressed += share;
    if (compression.stripMetadata && source === job.input && pictures.some(isOriginalJpeg)) {
      source = join(job.folder, "blanked.pdf");
      blankPhotoTags(job.input, source);
    }
    size = await write(job, source, objects, objectStreamsFor(pdfaPart(xmp), info));
    if (size <= (maxBytes ?? Infinity)) break;
  }

  const original = (await stat(job.input)).size;
  if (size > original || (size === original && !compression.stripMetadata)) {
    await copyFile(job.input, job.output);
    if (compression.stripMetadata && hadMetadata) {
      job.warn("metadata_kept", "Any change would make the PDF larger, so it is as it was, with its metadata.");
    }
  } else if (isSigned(objects)) warnOfBrokenSignature(job);
  await checkPageCount(job, job.output, compression.pageCount);
}
