import type { CameraRaw } from "../../../../catalog/formats/camera-raw";
import { withFileReader } from "../../codecs/bytes";
import { readDirectories } from "../../codecs/tiff";
import { damaged, unsupported } from "../../faults";
import type { ReadRequest } from "../../job";
import { descriptiveTags } from "../../metadata";
import type { Source } from "../../picture";
import { runProgram, workingFile } from "../../programs";
import { readNative } from "../native";
import type { ForeignPicture } from "./header";

/** LibRaw's own defaults are daylight for every photo, and the darker curve of video. */
const CAMERA_WHITE_BALANCE = ["-w"];
const SRGB_CURVE = ["-g", "2.4", "12.92"];
const SOFTWARE_TAG = 305;
const NO_COLOUR_MATRIX = /^camRGB -> sRGB Matrix:\n1\.0000\s0\.0000\s0\.0000\s*\n0\.0000\s1\.0000\s/m;

function refusal(source: CameraRaw, complaint: string): Error {
  if (/Unexpected end of file/i.test(complaint)) return damaged(source, "it ends too early");
  return unsupported(source, "it is damaged, or its camera or compression is not known to the server's LibRaw");
}

async function develop(source: CameraRaw, report: string, shortSide: number, request: ReadRequest): Promise<Source> {
  const output = workingFile(request, "developed.tiff");
  const depth = request.deepColour ? ["-6"] : [];
  // At half the size, LibRaw skips its slowest part: guessing the two colours that each pixel lacks.
  const half = request.neededSide && request.neededSide * 2 <= shortSide ? ["-h"] : [];
  const command = [
    "dcraw_emu",
    ...CAMERA_WHITE_BALANCE,
    ...SRGB_CURVE,
    ...depth,
    ...half,
    "-T",
    "-Z",
    output,
    request.input,
  ];
  const { succeeded, stderr } = await runProgram(command, output);
  // LibRaw goes on after data that it cannot decode, and writes noise.
  if (!succeeded || /data corrupted|Unexpected end of file/i.test(stderr)) throw refusal(source, stderr);

  if (source !== "dng" && NO_COLOUR_MATRIX.test(report)) {
    request.warn("color_approximate", "The server's LibRaw does not know this camera's colours, so they may be pale.");
  } else if (!/^ +As shot +\d/im.test(report) && /^Raw colors: [34]/m.test(report)) {
    request.warn("color_approximate", "The camera's white balance could not be read, so it was estimated.");
  }
  if (request.preserveMetadata) {
    request.warn(
      "metadata_dropped",
      "Of a RAW photo's metadata, only the author, camera, exposure, date and place are kept.",
    );
  }
  // The pixels are sRGB. LibRaw's profile only comes near that curve, and its 300 dpi are made up.
  const [picture] = (await readNative(output, { ignoreIcc: true })).pages;
  const tiffTags = descriptiveTags(withFileReader(output, readDirectories)[0] ?? new Map());
  tiffTags.delete(SOFTWARE_TAG);
  return { pages: [{ ...picture, profile: undefined, dpi: undefined, tiffTags, tagged: true }] };
}

export async function openCameraRaw(input: string, source: CameraRaw): Promise<ForeignPicture> {
  const { stdout, stderr } = await runProgram(["raw-identify", "-v", input]);
  // The file's own texts come earlier in the report, and could hold such a line too.
  const size = [...stdout.matchAll(/^Output size: +(\d+) x (\d+)$/gm)].at(-1);
  if (!size) throw refusal(source, stdout + stderr);
  const [width, height] = [Number(size[1]), Number(size[2])];
  return { width, height, decode: (request) => develop(source, stdout, Math.min(width, height), request) };
}
