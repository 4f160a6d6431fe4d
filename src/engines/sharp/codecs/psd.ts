import { damaged } from "../faults";
import type { Resolution, Size } from "../picture";
import type { ReadAt } from "./bytes";

// What a Photoshop document says about its merged picture. The pixels are left to ImageMagick.

const MODES = { 0: "bitmap", 1: "grey", 2: "indexed", 3: "rgb", 4: "cmyk", 8: "duotone", 9: "lab" } as const;

export type PsdMode = (typeof MODES)[keyof typeof MODES];

export type PsdHeader = Size & {
  /** Undefined for separate inks, and for any mode that is not known. */
  mode: PsdMode | undefined;
  bits: number;
  hasMergedPicture: boolean;
  /** A channel beyond the colours may also be a saved selection or a spot colour. */
  hasTransparency: boolean;
  /** Whether one colour of an indexed picture is transparent. */
  hasTransparentColour: boolean;
  dpi?: Resolution;
  profile?: Buffer;
  exif?: Buffer;
};

const HEADER_BYTES = 26;
const RESOURCE = { resolution: 1005, profile: 1039, transparentIndex: 1047, alphaIds: 1053, version: 1057, exif: 1058 };
const MAX_RESOURCE_BYTES = 16 * 2 ** 20;
const MAX_BLOCKS = 10_000;
const COLOUR_CHANNELS = { bitmap: 1, grey: 1, indexed: 1, duotone: 1, rgb: 3, lab: 3, cmyk: 4 };
/** In a large document, these blocks give their length in eight bytes. */
const WIDE_BLOCKS = /^(LMsk|Lr16|Lr32|Layr|Mt16|Mt32|Mtrn|Alph|FMsk|lnk2|FEid|FXid|PxSD)$/;

type Section = { start: number; end: number };

const roundedUp = (length: number, unit: number): number => Math.ceil(length / unit) * unit;

function bytesAt(read: ReadAt, at: number, length: number): Buffer {
  const bytes = read(at, length);
  if (!bytes) throw damaged("psd", "it ends too early");
  return bytes;
}

/** The content that follows a length. */
function sectionAt(read: ReadAt, at: number, lengthBytes = 4): Section {
  const bytes = bytesAt(read, at, lengthBytes);
  const length = lengthBytes === 8 ? Number(bytes.readBigUInt64BE()) : bytes.readUInt32BE();
  return { start: at + lengthBytes, end: at + lengthBytes + length };
}

function listResources(read: ReadAt, { start, end }: Section): Map<number, Section> {
  const resources = new Map<number, Section>();
  for (let at = start, count = 0; at + 12 <= end && count < MAX_BLOCKS; count++) {
    const head = bytesAt(read, at, 7);
    const content = sectionAt(read, at + 6 + roundedUp(1 + head.readUInt8(6), 2));
    resources.set(head.readUInt16BE(4), content);
    at = content.start + roundedUp(content.end - content.start, 2);
  }
  return resources;
}

/** It is negative if the merged picture has transparency. A document of 16 or 32 bits keeps it in a later block. */
function layerCount(read: ReadAt, layersAndMasks: Section, lengthBytes: number): number {
  if (layersAndMasks.end === layersAndMasks.start) return 0;
  const countIn = ({ start, end }: Section): number => (end > start ? bytesAt(read, start, 2).readInt16BE() : 0);
  const layers = sectionAt(read, layersAndMasks.start, lengthBytes);
  if (layers.end > layers.start || layers.end + 4 > layersAndMasks.end) return countIn(layers);
  const mask = sectionAt(read, layers.end);
  for (let at = mask.end, count = 0; at + 12 <= layersAndMasks.end && count < MAX_BLOCKS; count++) {
    const key = bytesAt(read, at + 4, 4).toString("latin1");
    const block = sectionAt(read, at + 8, WIDE_BLOCKS.test(key) ? lengthBytes : 4);
    if (/^Mt(rn|16|32)$/.test(key)) return -1;
    if (/^(Layr|Lr16|Lr32)$/.test(key)) return countIn(block);
    at = block.start + roundedUp(block.end - block.start, 4);
  }
  return 0;
}

export function readPsdHeader(read: ReadAt): PsdHeader {
  const header = bytesAt(read, 0, HEADER_BYTES);
  const lengthBytes = header.readUInt16BE(4) === 2 ? 8 : 4;
  const mode: PsdMode | undefined = MODES[header.readUInt16BE(24) as keyof typeof MODES];
  const resourceSection = sectionAt(read, sectionAt(read, HEADER_BYTES).end);
  const resources = listResources(read, resourceSection);
  const layers = layerCount(read, sectionAt(read, resourceSection.end, lengthBytes), lengthBytes);

  const contentOf = (id: number): Buffer | undefined => {
    const { start = 0, end = 0 } = resources.get(id) ?? {};
    return end > start && end - start <= MAX_RESOURCE_BYTES ? read(start, end - start) : undefined;
  };
  const resolution = contentOf(RESOURCE.resolution);
  const version = resources.get(RESOURCE.version);
  const alphaIds = resources.get(RESOURCE.alphaIds);
  // Photoshop numbers its selections from 1. Other programs write transparency with neither layers nor a number.
  const isSelection = alphaIds !== undefined && bytesAt(read, alphaIds.start, 4).readUInt32BE() > 0;
  const hasFurtherChannel = mode !== undefined && header.readUInt16BE(12) > COLOUR_CHANNELS[mode];
  return {
    width: header.readUInt32BE(18),
    height: header.readUInt32BE(14),
    mode,
    dpi: resolution?.length === 16 ? { x: resolution.readUInt16BE(0), y: resolution.readUInt16BE(8) } : undefined,
    hasTransparentColour: mode === "indexed" && resources.has(RESOURCE.transparentIndex),
    profile: contentOf(RESOURCE.profile),
    exif: contentOf(RESOURCE.exif),
    bits: header.readUInt16BE(22),
    // A document without layers has nothing but that picture.
    hasMergedPicture: layers === 0 || !version || bytesAt(read, version.start + 4, 1).readUInt8() !== 0,
    hasTransparency: hasFurtherChannel && (layers < 0 || (layers === 0 && !isSelection)),
  };
}
