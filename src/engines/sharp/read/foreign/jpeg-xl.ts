import { spaceOfCodes } from "../../colour/space";
import { damaged, unsupported } from "../../faults";
import type { ReadRequest } from "../../job";
import { transposed } from "../../layout";
import type { Source } from "../../picture";
import { runProgram, workingFile } from "../../programs";
import { toneMapped } from "../named-colour";
import { readNative } from "../native";
import { readPng } from "../png";
import type { ForeignPicture } from "./header";

/** The codes of H.273, by the names that jxlinfo gives them. */
const HDR_TRANSFERS: Record<string, number> = { PQ: 16, HLG: 18 };
const PRIMARIES: Record<string, number> = { sRGB: 1, "Rec.2100": 9, P3: 12 };

async function decode(report: string, request: ReadRequest): Promise<Source> {
  const output = workingFile(request, "decoded.png");
  // Unless it is told a whole number of bytes, libjxl 0.7 garbles samples of 10 or 12 bits.
  const bits = Number(/^JPEG XL .* (\d+)-bit/m.exec(report)?.[1]) > 8 ? 16 : 8;
  const settings = [`--bits_per_sample=${bits}`, `--num_threads=${request.threads}`];
  const { succeeded, stderr } = await runProgram(["djxl", request.input, output, ...settings], output);
  if (!succeeded && stderr.includes("Decoded to pixels")) {
    throw unsupported("jxl", "the server's libjxl is too old for this mix of channels");
  }
  if (!succeeded) throw damaged("jxl", "its pixels cannot be decoded");

  const [, primaries = "sRGB", curve = ""] =
    /^Color space: .*?(?:(\S+) primaries, )?(\w+) transfer/m.exec(report) ?? [];
  const transfer = HDR_TRANSFERS[curve];
  const hdr = transfer && spaceOfCodes({ primaries: PRIMARIES[primaries] ?? 9, transfer });
  const source = hdr ? await readNative(output, { ignoreIcc: true }) : await readPng({ ...request, input: output });
  const [stored] = source.pages;
  if (request.preserveMetadata && !stored.tagged && /Exif|xml /.test(report)) {
    request.warn("metadata_dropped", "The server's libjxl is too old to read the picture's metadata.");
  }
  const picture = hdr ? toneMapped({ ...stored, profile: undefined }, hdr, request) : stored;
  return { ...source, pages: [{ ...picture, hadWiderSamples: /^JPEG XL .*float/m.test(report) }] };
}

export async function openJpegXl(input: string): Promise<ForeignPicture> {
  const { stdout } = await runProgram(["jxlinfo", input]);
  const [, width, height] = /^JPEG XL (?:image|animation), (\d+)x(\d+)/m.exec(stdout) ?? [];
  const stored = { width: Number(width), height: Number(height) };
  return {
    ...(/^Orientation: [5-8]/m.test(stdout) ? transposed(stored) : stored),
    frames: stdout.match(/^frame: /gm)?.length,
    decode: (request) => decode(stdout, request),
  };
}
