import { zipSync } from "fflate";
import type { FormatId } from "../../catalog/formats";
import type { Family } from "../../core/families";

export type Sample = { source: FormatId; target: FormatId; bytes(): Uint8Array | string };

const TEXT = "convertd checks that it can convert this.\n";

function tone(): Uint8Array {
  const rate = 44_100;
  const frames = 11_025;
  const headerBytes = 44;
  const wav = Buffer.alloc(headerBytes + 2 * frames);
  wav.write("RIFF....WAVEfmt ....................data");
  const pcmMono = 0x1_0001;
  const twoBytesOf16Bits = 0x10_0002;
  const fields = {
    4: wav.length - 8,
    16: 16,
    20: pcmMono,
    24: rate,
    28: 2 * rate,
    32: twoBytesOf16Bits,
    40: 2 * frames,
  };
  for (const [offset, value] of Object.entries(fields)) wav.writeUInt32LE(value, Number(offset));
  for (let frame = 0; frame < frames; frame++) {
    wav.writeInt16LE(Math.round(8000 * Math.sin(frame / 16)), headerBytes + 2 * frame);
  }
  return wav;
}

/** A 16 by 16 screen in black and white, with two frames of one pixel. */
function animation(): Uint8Array {
  const screen = "10001000800000" + "000000ffffff";
  const frame = (pixel: string): string => `21f904000a000000 2c000000000100010000 0202${pixel}0100`.replaceAll(" ", "");
  return Buffer.concat([Buffer.from("GIF89a"), Buffer.from(`${screen}${frame("44")}${frame("4c")}3b`, "hex")]);
}

const drawing = (): string =>
  '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><circle cx="8" cy="8" r="6"/></svg>';

export const SAMPLES: Record<Family, Sample> = {
  image: { source: "svg", target: "jpg", bytes: drawing },
  audio: { source: "wav", target: "mp3", bytes: tone },
  video: { source: "gif", target: "mp4", bytes: animation },
  document: { source: "txt", target: "pdf", bytes: () => TEXT },
  archive: { source: "zip", target: "tar.gz", bytes: () => zipSync({ "note.txt": Buffer.from(TEXT) }) },
};
