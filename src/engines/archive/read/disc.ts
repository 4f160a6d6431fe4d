import { statSync } from "node:fs";
import { readRange } from "../bytes";
import { corrupt } from "../entry";

// A disc may list its files several times over. Its plain ISO 9660 list has shortened names or, beside UDF, may hold
// nothing but a note that says so.

const SECTOR_BYTES = 2048;
const FIRST_DESCRIPTOR = 16 * SECTOR_BYTES;
const DESCRIPTORS_BYTES = 64 * SECTOR_BYTES;
const PRIMARY_MARK = "\x01CD001";
const UDF_MARK = /^\0NSR0[23]/;
/** Where the primary descriptor gives the root folder's sector. */
const ROOT_SECTOR_OFFSET = 158;
/** Where Rock Ridge announces itself in the root folder. On a CD-ROM XA it comes later, where only 7-Zip looks. */
const ROCK_RIDGE_OFFSET = 34;
const ROCK_RIDGE_MARK = "SP\x07\x01\xbe\xef";
/** HFS, HFS+ and HFSX. */
const MAC_VOLUME_MARKS = ["BD", "H+\0\x04", "HX\0\x05"];
const MAC_VOLUME_OFFSET = 1024;

async function hasRockRidge(path: string, primary: Buffer): Promise<boolean> {
  const root = primary.readUInt32LE(ROOT_SECTOR_OFFSET) * SECTOR_BYTES;
  const mark = await readRange(path, root + ROCK_RIDGE_OFFSET, ROCK_RIDGE_MARK.length);
  return mark.toString("latin1") === ROCK_RIDGE_MARK;
}

/** The list of a disc image that says the most about its files. "iso" stands for Joliet, or else the plain list. */
export async function bestFileSystem(path: string): Promise<"rock ridge" | "udf" | "iso"> {
  const length = Math.min(DESCRIPTORS_BYTES, statSync(path).size - FIRST_DESCRIPTOR);
  if (length < SECTOR_BYTES) throw corrupt("it ends too early");
  const bytes = await readRange(path, FIRST_DESCRIPTOR, length);
  const sectors = Array.from({ length: Math.floor(length / SECTOR_BYTES) }, (_, at) =>
    bytes.subarray(at * SECTOR_BYTES),
  );
  const markOf = (sector: Buffer): string => sector.toString("latin1", 0, PRIMARY_MARK.length);
  const primary = sectors.find((sector) => markOf(sector) === PRIMARY_MARK);
  if (primary && (await hasRockRidge(path, primary))) return "rock ridge";
  return sectors.some((sector) => UDF_MARK.test(markOf(sector))) ? "udf" : "iso";
}

/** A Mac's file system starts at 1 kB, or a partition map says where it does. */
export async function hasMacSide(path: string): Promise<boolean> {
  const start = (await readRange(path, 0, FIRST_DESCRIPTOR)).toString("latin1");
  if (start.startsWith("ER")) return start.includes("Apple_HFS");
  return MAC_VOLUME_MARKS.some((mark) => start.startsWith(mark, MAC_VOLUME_OFFSET));
}
