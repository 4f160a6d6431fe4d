import type { MainModule } from "libheif-js/libheif-wasm/libheif";
import { ConvertdError } from "../../../core/errors";
import { damaged, unsupported } from "../faults";
import type { Size } from "../picture";
import type { Attachments, Raster } from "./png";

// This calls libheif's C interface. Its JavaScript wrapper has no profiles, tags or deep colour, and hides why a file failed.

export type HeifHeader = Size &
  Attachments & {
    hasAlpha: boolean;
    bits: number;
    pictures: number;
  };

const ERROR = { unsupportedFeature: 4, memory: 6 };
const RGB = 1;
const INTERLEAVED = 10;
const CHROMA = { rgb: 10, rgba: 11, deepRgb: 12, deepRgba: 13 };

type Heif = Omit<MainModule, "HEAPU8"> & { HEAPU8: Uint8Array; HEAPU32: Uint32Array };

export type Session = {
  heif: Heif;
  context: number;
  handle: number;
  allocate(length: number): number;
  /** Calls a function that reports through a `heif_error`, and returns the word that it wrote to `result`. */
  call(use: (error: number, result: number) => void): number;
};

let instance: Heif | undefined;

export const wordAt = (heif: Heif, address: number): number => heif.HEAPU32[address >>> 2] ?? 0;

function textAt({ HEAPU8 }: Heif, address: number): string {
  return Buffer.from(HEAPU8.subarray(address, HEAPU8.indexOf(0, address))).toString();
}

/** `cause` is libheif's own text, which is for the log. */
function failure(code: number, cause: string): ConvertdError {
  if (code === ERROR.memory)
    return new ConvertdError("limit_exceeded", "The HEIC file is too large to decode.", { cause });
  if (code === ERROR.unsupportedFeature) return unsupported("heic", "it uses a feature that the server lacks", cause);
  return damaged("heic", "its picture cannot be decoded", cause);
}

export function withPrimaryImage<Result>(file: Uint8Array, use: (session: Session) => Result): Result {
  instance ??= require("libheif-js/wasm-bundle") as Heif;
  const heif = instance;
  const blocks: number[] = [];
  const allocate = (length: number): number => {
    const address = heif._malloc(length);
    if (!address) throw failure(ERROR.memory, "the decoder is out of memory");
    blocks.push(address);
    return address;
  };
  const error = allocate(12);
  const result = allocate(4);
  const call: Session["call"] = (run) => {
    run(error, result);
    if (wordAt(heif, error) !== 0) throw failure(wordAt(heif, error), textAt(heif, wordAt(heif, error + 8)));
    return wordAt(heif, result);
  };
  const context = heif._heif_context_alloc();
  let handle = 0;
  try {
    const bytes = allocate(file.length + 1);
    heif.HEAPU8.set(file, bytes);
    call((error) => heif._heif_context_read_from_memory_without_copy(error, context, bytes, file.length, 0));
    handle = call((error, result) => heif._heif_context_get_primary_image_handle(error, context, result));
    return use({ heif, context, handle, allocate, call });
  } finally {
    if (handle) heif._heif_image_handle_release(handle);
    heif._heif_context_free(context);
    for (const address of blocks) heif._free(address);
  }
}

function copyOut(session: Session, length: number, fill: (error: number, address: number) => void): Buffer {
  const address = session.allocate(length + 1);
  session.call((error) => fill(error, address));
  return Buffer.from(session.heif.HEAPU8.slice(address, address + length));
}

function readTags(session: Session): Attachments {
  const { heif, handle } = session;
  const count = heif._heif_image_handle_get_number_of_metadata_blocks(handle, 0);
  const ids = session.allocate(4 * count + 4);
  heif._heif_image_handle_get_list_of_metadata_block_IDs(handle, 0, ids, count);
  const tags: Attachments = {};
  for (let index = 0; index < count; index++) {
    const id = wordAt(heif, ids + 4 * index);
    const length = heif._heif_image_handle_get_metadata_size(handle, id);
    const read = (): Buffer =>
      copyOut(session, length, (error, to) => heif._heif_image_handle_get_metadata(error, handle, id, to));
    if (textAt(heif, heif._heif_image_handle_get_metadata_type(handle, id)) === "Exif" && length > 4) {
      const block = read();
      tags.exif ??= block.subarray(4 + block.readUInt32BE(0));
    } else if (textAt(heif, heif._heif_image_handle_get_metadata_content_type(handle, id)) === "application/rdf+xml") {
      tags.xmp ??= read().toString();
    }
  }
  return tags;
}

function readProfile(session: Session): Buffer | undefined {
  const { heif, handle } = session;
  const length = heif._heif_image_handle_get_raw_color_profile_size(handle);
  if (length === 0) return undefined;
  return copyOut(session, length, (error, to) => heif._heif_image_handle_get_raw_color_profile(error, handle, to));
}

export function readHeifHeader(file: Uint8Array): HeifHeader {
  return withPrimaryImage(file, (session) => {
    const { heif, context, handle } = session;
    return {
      width: heif._heif_image_handle_get_width(handle),
      height: heif._heif_image_handle_get_height(handle),
      hasAlpha: heif._heif_image_handle_has_alpha_channel(handle) !== 0,
      bits: heif._heif_image_handle_get_luma_bits_per_pixel(handle),
      pictures: heif._heif_context_get_number_of_top_level_images(context),
      profile: readProfile(session),
      ...readTags(session),
    };
  });
}

/** Stretches big-endian samples of 10 or 12 bits to 16. */
function widen(samples: Uint8Array, bits: number): void {
  const view = new DataView(samples.buffer, samples.byteOffset, samples.length);
  for (let at = 0; at + 1 < samples.length; at += 2) {
    const value = view.getUint16(at);
    view.setUint16(at, (value << (16 - bits)) | (value >> (2 * bits - 16)));
  }
}

/** Decodes the primary picture, upright. The raster is valid only during `use`. */
export function decodeHeif<Result>(
  file: Uint8Array,
  { hasAlpha, bits }: Pick<Raster, "hasAlpha" | "bits">,
  use: (raster: Raster) => Result,
): Result {
  return withPrimaryImage(file, ({ heif, handle, allocate, call }) => {
    const rgb = bits === 16 ? CHROMA.deepRgb : CHROMA.rgb;
    const rgba = bits === 16 ? CHROMA.deepRgba : CHROMA.rgba;
    const image = call((error, result) =>
      heif._heif_decode_image(error, handle, result, RGB, hasAlpha ? rgba : rgb, 0),
    );
    try {
      // A tile that cannot be decoded is only a warning, and leaves a hole.
      if (heif._heif_image_get_decoding_warnings(image, 0, 0, 0) > 0) {
        const warning = allocate(12);
        heif._heif_image_get_decoding_warnings(image, 0, warning, 1);
        const reason = textAt(heif, wordAt(heif, warning + 8));
        if (/end of (file|data)|decoder|tile|grid/i.test(reason)) throw damaged("heic", reason);
      }
      const strideAt = allocate(4);
      const start = heif._heif_image_get_plane_readonly(image, INTERLEAVED, strideAt);
      const stride = wordAt(heif, strideAt);
      const width = heif._heif_image_get_width(image, INTERLEAVED);
      const height = heif._heif_image_get_height(image, INTERLEAVED);
      const plane = heif.HEAPU8.subarray(start, start + stride * height);
      if (bits === 16) widen(plane, heif._heif_image_get_bits_per_pixel_range(image, INTERLEAVED));
      return use({ width, height, hasAlpha, bits, row: (y) => plane.subarray(y * stride) });
    } finally {
      heif._heif_image_release(image);
    }
  });
}
