import { createGunzip, createZstdDecompress } from "node:zlib";
import Bunzip from "seek-bzip";
import { XzReadableStream } from "xz-decompress";
import type { Compressor } from "../../../catalog/formats";
import { compressorOf, isEmptyTar, isTarHeader, TAR_BLOCK_BYTES } from "../archive";
import { type FileType, typeOfMime } from "../media-types";
import type { Probe } from "../probe";
import { findFormat } from "../signatures";
import { uncompressStart } from "./lzw";

/** Leaving the loop stops the decoder, so a bomb is never expanded. */
async function firstBlock(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of chunks) {
    bytes = Buffer.concat([bytes, chunk.subarray(0, TAR_BLOCK_BYTES)]);
    if (bytes.length >= TAR_BLOCK_BYTES) break;
  }
  return bytes;
}

function bunzipFirstBlock(packed: Buffer): Buffer {
  const bytes: number[] = [];
  function writeByte(byte: number): void {
    bytes.push(byte);
    // The decoder has no other way to stop.
    if (bytes.length === TAR_BLOCK_BYTES) throw new RangeError("Enough has been decoded.");
  }
  try {
    Bunzip.decode(packed, { writeByte }, false);
  } catch (error) {
    if (bytes.length < TAR_BLOCK_BYTES) throw error;
  }
  return Buffer.from(bytes);
}

type Decoder = {
  /** The media type of a compressed file that is not a tar. */
  mime: string;
  /** Enough for the compression's largest first block. */
  packedBytes: number;
  /** The start of the content. Throws if it is damaged. */
  unpack(packed: Buffer): Buffer | Promise<Buffer>;
};

/** These are libraries, because a node that only serves the API need not have bzip2 or xz installed. */
const DECODERS: Record<Compressor, Decoder> = {
  gzip: {
    mime: "application/gzip",
    packedBytes: 64 * 1024,
    unpack: (packed) => firstBlock(createGunzip().end(packed)),
  },
  bzip2: {
    mime: "application/x-bzip2",
    packedBytes: 1024 * 1024,
    unpack: bunzipFirstBlock,
  },
  xz: {
    mime: "application/x-xz",
    packedBytes: 64 * 1024,
    unpack: (packed) => firstBlock(new XzReadableStream(new Blob([new Uint8Array(packed)]).stream())),
  },
  zstd: {
    mime: "application/zstd",
    packedBytes: 256 * 1024,
    unpack: (packed) => firstBlock(createZstdDecompress().end(packed)),
  },
  compress: {
    mime: "application/x-compress",
    packedBytes: 1024,
    unpack: (packed) => uncompressStart(packed, TAR_BLOCK_BYTES),
  },
};

/** Tells a compressed tar from any other compressed file. */
export async function compressedType(probe: Probe): Promise<FileType | undefined> {
  const compressor = compressorOf(probe.head);
  if (!compressor) return undefined;
  const { mime, packedBytes, unpack } = DECODERS[compressor];
  const plain = typeOfMime(mime);
  const tar = findFormat(
    "compressed-tar",
    (_, format) => format.kind === "archive" && format.compressor === compressor,
  );
  if (!tar) return plain;

  const packed = await probe.read(0, packedBytes);
  const content = await Promise.try(unpack, packed).catch(() => undefined);
  if (content && isTarHeader(content)) return tar;
  const isUndecided = !content || content.length === 0 || isEmptyTar(content);
  return isUndecided && probe.claimed(tar, "tar") ? tar : plain;
}
