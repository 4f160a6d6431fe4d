import { rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname } from "node:path";
import { withFileReader } from "../../codecs/bytes";
import { damaged, unsupported } from "../../faults";
import type { ReadRequest } from "../../job";
import type { Source } from "../../picture";
import { runProgram, workingFile } from "../../programs";
import { readNative } from "../native";
import type { ForeignPicture } from "./header";

/** OpenJPEG's programs refuse a file without the right extension. */
async function withExtension<Result>(input: string, use: (path: string) => Promise<Result>): Promise<Result> {
  const isBareStream = withFileReader(input, (read) => read(0, 1)?.[0] === 0xff);
  const link = workingFile({ folder: tmpdir() }, isBareStream ? "input.j2k" : "input.jp2");
  symlinkSync(input, link);
  try {
    return await use(link);
  } finally {
    rmSync(dirname(link), { recursive: true });
  }
}

/** OpenJPEG applies a profile itself, and turns YCC and CMYK into RGB. */
async function decode(depths: number[], request: ReadRequest): Promise<Source> {
  const output = workingFile(request, "decoded.tif");
  const deepest = Math.max(...depths);
  // libvips reads only whole bytes, so samples of 12 bits are scaled.
  const scaled = ["-p", deepest > 8 ? "16S" : "8S"];
  const threads = ["-threads", String(request.threads)];
  const { succeeded, stdout, stderr } = await withExtension(request.input, (path) =>
    runProgram(["opj_decompress", "-i", path, "-o", output, "-upsample", ...scaled, ...threads], output),
  );
  if (!succeeded && /failed to decode/i.test(stdout + stderr)) throw damaged("jp2", "its pixels cannot be decoded");
  if (!succeeded) throw unsupported("jp2", "OpenJPEG cannot make a picture of its channels");
  const [picture] = (await readNative(output)).pages;
  return { pages: [{ ...picture, dpi: undefined, hadWiderSamples: deepest > 16 }] };
}

export async function openJpeg2000(input: string): Promise<ForeignPicture> {
  const { stdout } = await withExtension(input, (path) => runProgram(["opj_dump", "-i", path]));
  const field = (name: string): number => Number(new RegExp(`\\b${name}=(\\d+)`).exec(stdout)?.[1]);
  if (field("numcomps") > 5) throw unsupported("jp2", `it has ${field("numcomps")} channels`);
  const depths = [...stdout.matchAll(/\bprec=(\d+)/g)].map(([, bits]) => Number(bits));
  return {
    width: field("x1") - field("x0"),
    height: field("y1") - field("y0"),
    decode: (request) => decode(depths, request),
  };
}
