import type { Objects } from "./objects";
import { writeXmp, type XmpProperty } from "./xmp";

/** The keys under which any object may hold XMP or an editor's private data. */
export const PRIVATE_DATA = ["/Metadata", "/PieceInfo"];
/** The keys of a comment's author and dates. */
export const COMMENT_METADATA = ["/T", "/M", "/CreationDate"];

export const XMP_STREAM = { "/Type": "/Metadata", "/Subtype": "/XML" } as const;

/** Unlinks all metadata but `claims`: qpdf writes only what is still linked, and only the last revision. */
export function stripMetadata(objects: Objects, claims: readonly XmpProperty[]): void {
  delete objects.trailer["/Info"];
  objects.eachDict((dict) => {
    for (const key of PRIVATE_DATA) delete dict[key];
    // /T is the author of a comment, but the name of a form field.
    const isComment = dict["/Rect"] && dict["/Subtype"] && objects.resolve(dict["/Subtype"]) !== "/Widget";
    if (isComment) for (const key of COMMENT_METADATA) delete dict[key];
  });
  if (claims.length > 0) replaceXmp(objects, claims);
}

export function replaceXmp(objects: Objects, xmp: readonly XmpProperty[]): void {
  const data = Buffer.from(writeXmp(xmp)).toString("base64");
  objects.catalog["/Metadata"] = objects.add({ stream: { dict: { ...XMP_STREAM }, data } });
}
