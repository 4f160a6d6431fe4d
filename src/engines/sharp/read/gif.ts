import { readFileSync } from "node:fs";
import { damaged } from "../faults";
import { type Source, withPixelAspect } from "../picture";
import { readNative } from "./native";

const EXTENSION = 0x21;
const FRAME = 0x2c;
const ASPECT_OFFSET = 12;

const paletteBytes = (flags = 0): number => (flags & 0x80 ? 3 << ((flags & 7) + 1) : 0);

/** libvips plays a cut-off animation as far as it goes. A file that lacks only its closing byte is common, and whole. */
function gifEndsEarly(file: Uint8Array): boolean {
  let at = 13 + paletteBytes(file[10]);
  while (file[at] === EXTENSION || file[at] === FRAME) {
    at += file[at] === EXTENSION ? 2 : 11 + paletteBytes(file[at + 9]);
    for (let length = file[at++]; length !== 0; length = file[at++]) {
      if (length === undefined) return true;
      at += length;
    }
  }
  return at > file.length;
}

export async function readGif(path: string): Promise<Source> {
  const file = readFileSync(path);
  if (gifEndsEarly(file)) throw damaged("gif", "it ends in the middle of a frame");
  const aspectCode = file[ASPECT_OFFSET];
  return withPixelAspect(await readNative(path), aspectCode ? (aspectCode + 15) / 64 : undefined);
}
