import { MB } from "../../../../../core/units";
import type { Dict, Value } from "../../../worker/objects";
import { filtersOf, numberIn, unpack } from "../../../worker/streams";
import type { Conforming } from "./conforming";

// Each function mends what it can, and returns what it cannot. Such a fault completes "The page has…".

export const TRANSPARENCY = "transparency";
export const INTENTS = ["/RelativeColorimetric", "/AbsoluteColorimetric", "/Perceptual", "/Saturation"];

const PLAIN_BLENDING = ["/Normal", "/Compatible"];
const BLEND_MODES =
  /^\/(Multiply|Screen|Overlay|Darken|Lighten|Color(Dodge|Burn)?|(Hard|Soft)Light|Difference|Exclusion|Hue|Saturation|Luminosity)$/;
const PROCESS_INKS = ["/Cyan", "/Magenta", "/Yellow", "/Black", "/None"];
const LARGEST_PICTURE = 256 * MB;
const DEEPEST_COLOUR_SPACE = 8;
const JPEG_2000 = { mostBits: 38, srgb: 16, grey: 17, sycc: 18 };

export function faultOfColourSpace(job: Conforming, space: Value | undefined, depth = 0): string | undefined {
  const { objects } = job.pdf;
  const [family, second, , , attributes] = objects.list(space);
  if (depth > DEEPEST_COLOUR_SPACE) return "a damaged colour space";
  if (family === "/Indexed" || family === "/Pattern") return faultOfColourSpace(job, second, depth + 1);
  if (family !== "/DeviceN") return undefined;
  const inks = objects.list(second).map((ink) => String(objects.resolve(ink)));
  if (inks.length > (job.part === 1 ? 8 : 32)) return "a colour of too many inks";
  const described = objects.dict(objects.dict(attributes)?.["/Colorants"]) ?? {};
  const isDescribed = inks.every((ink) => PROCESS_INKS.includes(ink) || described[ink]);
  return job.part === 1 || isDescribed ? undefined : "spot colours that are not described";
}

export function mendGraphicsState(job: Conforming, state: Dict): string | undefined {
  const { objects } = job.pdf;
  const isPlain = (value: Value | undefined): boolean =>
    [undefined, null, "/Identity", "/Default"].includes(objects.resolve(value) as string);
  if (!isPlain(state["/TR"]) || !isPlain(state["/TR2"])) job.lose("feature", "transfer functions");
  // Halftones only steer a printing press.
  for (const key of ["/TR", "/TR2", "/HT", "/HTP", "/HTO"]) delete state[key];
  if (!INTENTS.includes(String(objects.resolve(state["/RI"])))) delete state["/RI"];
  // The other mode is forbidden for CMYK that has a profile.
  if (state["/OPM"]) state["/OPM"] = "#0";
  if (state["/BM"]) {
    const modes = [objects.resolve(state["/BM"])].flat().map(String);
    state["/BM"] = modes.find((mode) => PLAIN_BLENDING.includes(mode) || BLEND_MODES.test(mode)) ?? "/Normal";
  }
  if (job.part > 1) return undefined;
  const isOpaque = ["/CA", "/ca"].every((key) => (numberIn(objects, state[key]) ?? 1) === 1);
  const hasMask = (objects.resolve(state["/SMask"]) ?? "/None") !== "/None";
  return isOpaque && !hasMask && PLAIN_BLENDING.includes(String(state["/BM"] ?? "/Normal")) ? undefined : TRANSPARENCY;
}

async function isAllowedJpeg2000(job: Conforming, reference: string, picture: Dict): Promise<boolean> {
  const stream = await job.pdf.stream(reference);
  const data = stream && (await unpack(job.pdf.objects, stream, LARGEST_PICTURE))?.data;
  const head = data?.subarray(0, data.indexOf("jp2c")) ?? Buffer.alloc(0);
  const [header, colour] = [head.indexOf("ihdr"), head.indexOf("colr")];
  if (header < 0 || header + 15 > head.length || head.includes("bpcc")) return false;
  const bits = (head.readUInt8(header + 14) & 0x7f) + 1;
  if (![1, 3, 4].includes(head.readUInt16BE(header + 12)) || bits > JPEG_2000.mostBits) return false;
  if (picture["/ColorSpace"]) return true;
  if (colour < 0 || colour + 11 > head.length || head.lastIndexOf("colr") !== colour) return false;
  const { srgb, grey, sycc } = JPEG_2000;
  return (
    head[colour + 4] === 2 || (head[colour + 4] === 1 && [srgb, grey, sycc].includes(head.readUInt32BE(colour + 7)))
  );
}

/** Many programs give every picture a mask, even one that hides nothing. */
async function hidesNothing(job: Conforming, mask: Value): Promise<boolean> {
  if (job.pdf.objects.dict(mask)?.["/Decode"]) return false;
  return (await job.pdf.streamData(mask))?.every((sample) => sample === 0xff) ?? false;
}

/** Changes only the dictionary, so the picture's data is copied as it is. */
export async function mendPicture(job: Conforming, reference: string, isMask = false): Promise<string | undefined> {
  const { objects } = job.pdf;
  const picture = objects.dict(reference) ?? {};
  for (const key of ["/Interpolate", "/Alternates", "/OPI"]) delete picture[key];
  if (!INTENTS.includes(String(objects.resolve(picture["/Intent"])))) delete picture["/Intent"];
  if (objects.resolve(picture["/ImageMask"]) === true) picture["/BitsPerComponent"] = "#1";
  const bits = numberIn(objects, picture["/BitsPerComponent"]) ?? 8;
  if (![1, 2, 4, 8].includes(bits) && (job.part === 1 || bits !== 16)) return `a picture of ${bits} bits`;
  if (filtersOf(objects, picture).at(-1)?.name === "/JPXDecode") {
    if (job.part === 1 || !(await isAllowedJpeg2000(job, reference, picture))) return "a JPEG 2000 picture";
  }
  if (job.part === 1 && picture["/SMask"]) {
    if (!(await hidesNothing(job, picture["/SMask"]))) return TRANSPARENCY;
    delete picture["/SMask"];
  }
  for (const mask of isMask ? [] : [picture["/SMask"], picture["/Mask"]]) {
    const fault = typeof mask === "string" && objects.isStream(mask) && (await mendPicture(job, mask, true));
    if (fault) return fault;
  }
  return faultOfColourSpace(job, picture["/ColorSpace"]);
}
