import { CAMERA_RAW_IDS, type CameraRaw } from "../../catalog/formats/camera-raw";
import type { Probe } from "./probe";
import { formatsSignedBy, hasMark } from "./signatures";
import { decodeText } from "./text";

const TAG = { compression: 259, photometric: 262, make: 271, subdirectories: 330, dngVersion: 50706 };
/** A colour filter array, and linear raw. */
const SENSOR_PHOTOMETRICS = [32803, 34892];
/** Sony's, Samsung's, Nikon's and Pentax's own. */
const SENSOR_COMPRESSIONS = [32767, 32770, 32772, 34713, 65535];
const SHORT = 3;
const ENTRY_BYTES = 12;
const MAX_ENTRIES = 512;
const MAX_SUBDIRECTORIES = 6;

/** `value` is the number itself if there is one, and otherwise where the values lie. */
type Entries = Map<number, { count: number; value: number }>;

function numberAt(probe: Probe, bytes: Buffer, at: number, length: number): number {
  if (at + length > bytes.length) return 0;
  return hasMark(probe.head, "MM") ? bytes.readUIntBE(at, length) : bytes.readUIntLE(at, length);
}

async function readEntries(probe: Probe, offset: number): Promise<Entries> {
  const table = await probe.read(offset, 2 + MAX_ENTRIES * ENTRY_BYTES);
  const number = (at: number, length: number): number => numberAt(probe, table, at, length);
  const entries: Entries = new Map();
  for (let index = 0; index < Math.min(number(0, 2), MAX_ENTRIES); index++) {
    const at = 2 + index * ENTRY_BYTES;
    const value = number(at + 8, number(at + 2, 2) === SHORT ? 2 : 4);
    entries.set(number(at, 2), { count: number(at + 4, 4), value });
  }
  return entries;
}

function describesSensor(entries: Entries): boolean {
  const isAmong = (tag: number, values: number[]): boolean => values.includes(entries.get(tag)?.value ?? 0);
  return isAmong(TAG.photometric, SENSOR_PHOTOMETRICS) || isAmong(TAG.compression, SENSOR_COMPRESSIONS);
}

async function hasSensorData(probe: Probe, first: Entries): Promise<boolean> {
  if (describesSensor(first)) return true;
  const { count = 0, value = 0 } = first.get(TAG.subdirectories) ?? {};
  const list = count > 1 ? await probe.read(value, MAX_SUBDIRECTORIES * 4) : undefined;
  for (let index = 0; index < Math.min(count, MAX_SUBDIRECTORIES); index++) {
    const offset = list ? numberAt(probe, list, index * 4, 4) : value;
    if (describesSensor(await readEntries(probe, offset))) return true;
  }
  return false;
}

/**
 * Many cameras' RAW files are TIFFs, of which a TIFF reader sees only the preview. A picture that was exported from one
 * keeps the camera's name and other tags, so it is the sensor's data that tells them apart.
 */
export async function tiffType(probe: Probe): Promise<CameraRaw | "tiff"> {
  const { head } = probe;
  const isBigTiff = numberAt(probe, head, 2, 2) !== 42;
  if (isBigTiff) return "tiff";
  if (hasMark(head, "CR\x02\0", 8)) return "cr2";
  const first = await readEntries(probe, numberAt(probe, head, 4, 4));
  const isDng = first.has(TAG.dngVersion);
  if (await hasSensorData(probe, first)) {
    if (isDng) return "dng";
    const make = await probe.read(first.get(TAG.make)?.value ?? 0, 5);
    return hasMark(make, "NIKON") ? "nef" : hasMark(make, "SONY") ? "arw" : "raw";
  }
  // The sensor's directory may be cut off, or of a kind that is not known here.
  if (first.size > 0 && !first.has(TAG.subdirectories)) return "tiff";
  return isDng ? "dng" : (CAMERA_RAW_IDS.find((id) => probe.claimed(id)) ?? "tiff");
}

const GAP = String.raw`(?:\s|#[^\r\n]*[\r\n])+`;
const NETPBM_HEADER = new RegExp(
  String.raw`^P(?:[14](?:${GAP}\d+){2}|[2356](?:${GAP}\d+){3})\s|^P7\n[^\0]*?\nENDHDR\n`,
);
const NETPBM_HEADER_BYTES = 4096;

/** Whether the file has the length that a header of P1 to P6 promises. */
function hasNetpbmLength(header: string, fileSize: number): boolean {
  const numbers = header.replace(/#[^\r\n]*/g, " ").match(/\d+/g) ?? [];
  const [kind = 0, width = 0, height = 0, brightest = 1] = numbers.map(Number);
  const samples = width * height * (kind === 3 || kind === 6 ? 3 : 1);
  const rest = fileSize - header.length;
  if (kind <= 3) return samples > 0 && rest >= samples;
  return rest === (kind === 4 ? Math.ceil(width / 8) * height : samples * (brightest > 255 ? 2 : 1));
}

/** A Netpbm picture can be all text, and stays text if it is called that. */
export function isNetpbm(probe: Probe): boolean {
  if ((probe.claimed("pnm", ...formatsSignedBy("text")) ?? "pnm") !== "pnm") return false;
  const start = probe.head.toString("latin1", 0, NETPBM_HEADER_BYTES);
  const header = NETPBM_HEADER.exec(start)?.[0];
  if (header === undefined) return false;
  if (probe.claimed("pnm") || header.startsWith("P7")) return true;
  const isPlain = /^P[123]/.test(start);
  if (isPlain && !/^[\d\s]*$/.test(start.slice(2).replace(/#.*/g, ""))) return false;
  // Notes and tables may start with "P5 10 20 30" too.
  return decodeText(probe.head) === undefined || hasNetpbmLength(header, probe.size);
}
