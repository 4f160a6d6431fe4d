import { damaged } from "../faults";
import type { Size } from "../picture";
import { type Chunk, readChunks, writeChunks } from "./png";

export type ApngFrame = Size & {
  left: number;
  top: number;
  delayMs: number;
  /** What becomes of its area once it has been shown. */
  disposal: "keep" | "clear" | "restore";
  /** Whether it lies over the canvas, or replaces it. */
  blends: boolean;
  data: Uint8Array[];
};

export type Apng = Size & {
  loop: number;
  frames: ApngFrame[];
  /** A frame as a PNG of its own. */
  still(frame: ApngFrame): Buffer;
};

const SHARED_CHUNKS = ["PLTE", "tRNS", "iCCP"];
const DISPOSALS = ["keep", "clear", "restore"] as const;

function readFrameControl(data: Buffer, canvas: Size): ApngFrame {
  if (data.length < 26) throw damaged("png", "a frame's header is too short");
  const frame = {
    width: data.readUInt32BE(4),
    height: data.readUInt32BE(8),
    left: data.readUInt32BE(12),
    top: data.readUInt32BE(16),
    delayMs: Math.round((1000 * data.readUInt16BE(20)) / (data.readUInt16BE(22) || 100)),
    disposal: DISPOSALS[data.readUInt8(24)] ?? "keep",
    blends: data.readUInt8(25) === 1,
    data: [],
  };
  const outside = frame.left + frame.width > canvas.width || frame.top + frame.height > canvas.height;
  if (outside || frame.width === 0 || frame.height === 0) throw damaged("png", "a frame lies outside the picture");
  return frame;
}

export function parseApng(file: Buffer): Apng {
  const chunks = readChunks(file);
  const header = chunks.find(({ type }) => type === "IHDR")?.data;
  const control = chunks.find(({ type }) => type === "acTL")?.data;
  if (header?.length !== 13 || control?.length !== 8) throw damaged("png", "its header is incomplete");
  const canvas = { width: header.readUInt32BE(0), height: header.readUInt32BE(4) };
  const frames: ApngFrame[] = [];
  for (const { type, data } of chunks) {
    if (type === "fcTL") frames.push(readFrameControl(data, canvas));
    // Pixels before any frame header are a stand-in for viewers that cannot animate.
    else if (type === "IDAT") frames.at(-1)?.data.push(data);
    else if (type === "fdAT") frames.at(-1)?.data.push(data.subarray(4));
  }
  if (frames.length < control.readUInt32BE(0) || frames.some(({ data }) => data.length === 0)) {
    throw damaged("png", "frames are missing");
  }
  const shared = chunks.filter(({ type }) => SHARED_CHUNKS.includes(type));
  const still = ({ width, height, data }: ApngFrame): Buffer => {
    const own = Buffer.from(header);
    own.writeUInt32BE(width, 0);
    own.writeUInt32BE(height, 4);
    const pixels = data.map((part): Chunk => ({ type: "IDAT", data: part }));
    return writeChunks([{ type: "IHDR", data: own }, ...shared, ...pixels]);
  };
  return { ...canvas, loop: control.readUInt32BE(4), frames, still };
}

function blendRow(canvas: Uint8Array, start: number, row: Uint8Array): void {
  for (let from = 0, to = start; from < row.length; from += 4, to += 4) {
    const over = row[from + 3] ?? 0;
    if (over === 0) continue;
    const under = ((canvas[to + 3] ?? 0) * (255 - over)) / 255;
    for (let channel = 0; channel < 3; channel++) {
      const sum = (row[from + channel] ?? 0) * over + (canvas[to + channel] ?? 0) * under;
      canvas[to + channel] = Math.round(sum / (over + under));
    }
    canvas[to + 3] = Math.round(over + under);
  }
}

/** Plays the animation into one strip of whole RGBA frames. `decode` turns a PNG into RGBA. */
export async function composeApng(apng: Apng, decode: (png: Buffer) => Promise<Uint8Array>): Promise<Uint8Array> {
  const canvas = new Uint8Array(apng.width * apng.height * 4);
  const strip = new Uint8Array(canvas.length * apng.frames.length);
  for (const [index, frame] of apng.frames.entries()) {
    const pixels = await decode(apng.still(frame));
    const shown = strip.subarray(index * canvas.length, (index + 1) * canvas.length);
    shown.set(canvas);
    const rowBytes = frame.width * 4;
    for (let y = 0; y < frame.height; y++) {
      const start = ((frame.top + y) * apng.width + frame.left) * 4;
      const row = pixels.subarray(y * rowBytes, (y + 1) * rowBytes);
      if (frame.blends) blendRow(shown, start, row);
      else shown.set(row, start);
      if (frame.disposal === "clear") canvas.fill(0, start, start + rowBytes);
      if (frame.disposal === "keep") canvas.set(shown.subarray(start, start + rowBytes), start);
    }
  }
  return strip;
}
