import type { Size } from "../picture";
import { readerOf } from "./bytes";
import { type Session, withPrimaryImage, wordAt } from "./heif";
import { readSharedProperties } from "./heif-boxes";

// A phone's HEIC is a grid of small HEVC pictures. The embedded libheif finds them here, for another decoder.

/** A quarter turn anticlockwise, or a mirror. */
export type Move = "turn" | "flip" | "flop";

/** Its size is that before the moves. */
export type Grid = Size & {
  tile: Size;
  columns: number;
  moves: Move[];
  /** The content of the tiles' `hvcC` box. */
  configuration: Buffer;
  /** The coded tiles, row by row. */
  tiles: Buffer[];
};

/** How samples become RGB. `matrix` is a code of ITU-T H.273. */
export type SampleCoding = { matrix: number; isFullRange: boolean };

/** Where the fields lie in libheif's public records, in WebAssembly. */
const TILING = { columns: 4, rows: 8, tileWidth: 12, tileHeight: 16, width: 20, height: 24, length: 128 };
const DECODING_OPTIONS = { ignoreTransformations: 1, keepColourCoding: 69 };
const NCLX = { matrix: 12, isFullRange: 16 };
const AS_STORED = 99;
const CHROMA_420 = 1;
const LUMA = 0;
const VERTICAL_MIRROR = 0;
const MOST_MOVES = 8;
const MOST_TILES = 4096;
const TRANSFORMS = ["irot", "imir", "clap"];

const nameOf = (code: number): string => Buffer.from(Uint32Array.of(code).buffer).reverse().toString("latin1");

/** Undefined if the picture is also cropped. */
function readMoves({ heif, context, allocate }: Session, item: number): Move[] | undefined {
  const list = allocate(4 * MOST_MOVES);
  const count = heif._heif_item_get_transformation_properties(context, item, list, MOST_MOVES);
  if (count >= MOST_MOVES) return undefined;
  const moves: Move[] = [];
  for (let index = 0; index < count; index++) {
    const property = wordAt(heif, list + 4 * index);
    const type = nameOf(heif._heif_item_get_property_type(context, item, property));
    if (type === "irot") {
      const degrees = heif._heif_item_get_property_transform_rotation_ccw(context, item, property);
      moves.push(...Array<Move>(degrees / 90).fill("turn"));
    } else if (type === "imir") {
      const direction = heif._heif_item_get_property_transform_mirror(context, item, property);
      moves.push(direction === VERTICAL_MIRROR ? "flip" : "flop");
    } else return undefined;
  }
  return moves;
}

function readItem({ heif, context, allocate, call }: Session, item: number): Buffer {
  const address = allocate(4);
  const length = call((error, result) => heif._heif_item_get_item_data(error, context, item, 0, address, result));
  const start = wordAt(heif, address);
  const data = Buffer.from(heif.HEAPU8.subarray(start, start + length));
  heif._heif_release_item_data(context, address);
  return data;
}

/** Undefined unless the primary picture is an uncropped grid of like HEVC tiles, all of which show. */
export function readGrid(file: Uint8Array): Grid | undefined {
  return withPrimaryImage(file, (session) => {
    const { heif, context, handle, allocate, call } = session;
    const typeOf = (item: number): string => nameOf(heif._heif_item_get_item_type(context, item));
    const primary = heif._heif_image_handle_get_item_id(handle);
    const moves = readMoves(session, primary);
    if (typeOf(primary) !== "grid" || !moves) return undefined;

    const tiling = allocate(TILING.length);
    call((error) => heif._heif_image_handle_get_image_tiling(error, handle, 0, tiling));
    const field = (name: keyof typeof TILING): number => wordAt(heif, tiling + TILING[name]);
    const [width, height, columns, rows] = [field("width"), field("height"), field("columns"), field("rows")];
    const tile = { width: field("tileWidth"), height: field("tileHeight") };
    const fits = columns === Math.ceil(width / tile.width) && rows === Math.ceil(height / tile.height);
    if (!fits || columns * rows > MOST_TILES) return undefined;
    // The limit on megapixels was applied to the size that the picture states, so the grid must have that size.
    const isAsStated =
      width === heif._heif_image_handle_get_ispe_width(handle) &&
      height === heif._heif_image_handle_get_ispe_height(handle);
    if (!isAsStated) return undefined;

    const items = Array.from({ length: columns * rows }, (_, index) => {
      const [x, y] = [index % columns, Math.floor(index / columns)];
      return call((error, result) => heif._heif_image_handle_get_grid_image_tile_id(error, handle, 0, x, y, result));
    });
    const properties = readSharedProperties(readerOf(file), items);
    const configuration = properties?.get("hvcC");
    if (!configuration || TRANSFORMS.some((type) => properties?.has(type))) return undefined;
    if (items.some((item) => typeOf(item) !== "hvc1")) return undefined;

    const tiles: Buffer[] = [];
    let bytesLeft = file.length;
    for (const item of items) {
      const data = readItem(session, item);
      // Tiles may all point at the same bytes, which would then be copied many times.
      bytesLeft -= data.length;
      if (bytesLeft < 0) return undefined;
      tiles.push(data);
    }
    return { width, height, tile, columns, moves, configuration, tiles };
  });
}

/**
 * Decodes the first tile, because the coding may be stated by the grid, by its tiles or only inside HEVC.
 * Undefined unless that tile is 4:2:0 in 8 bits, and has the size that the grid says.
 */
export function readSampleCoding(file: Uint8Array, tile: Size): SampleCoding | undefined {
  return withPrimaryImage(file, ({ heif, handle, call }) => {
    const options = heif._heif_decoding_options_alloc();
    heif.HEAPU8[options + DECODING_OPTIONS.ignoreTransformations] = 1;
    heif.HEAPU8[options + DECODING_OPTIONS.keepColourCoding] = 1;
    let image = 0;
    try {
      image = call((error, result) =>
        heif._heif_image_handle_decode_image_tile(error, handle, result, AS_STORED, AS_STORED, options, 0, 0),
      );
      const isAsExpected =
        heif._heif_image_get_chroma_format(image) === CHROMA_420 &&
        heif._heif_image_get_bits_per_pixel_range(image, LUMA) === 8 &&
        heif._heif_image_get_width(image, LUMA) === tile.width &&
        heif._heif_image_get_height(image, LUMA) === tile.height;
      if (!isAsExpected) return undefined;
      const nclx = call((error, result) => heif._heif_image_get_nclx_color_profile(error, image, result));
      const coding = {
        matrix: wordAt(heif, nclx + NCLX.matrix),
        isFullRange: heif.HEAPU8[nclx + NCLX.isFullRange] === 1,
      };
      heif._heif_nclx_color_profile_free(nclx);
      return coding;
    } finally {
      if (image) heif._heif_image_release(image);
      heif._heif_decoding_options_free(options);
    }
  });
}
