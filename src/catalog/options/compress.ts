import { option } from "./spec";

export const COMPRESSION_LEVEL = option({
  key: "level",
  label: "Level",
  group: "Size",
  help: "The resolution that pictures keep: print 300 dpi, ebook 150, screen 96, full all of it. With lossless, no pixel changes.",
  type: "enum",
  values: ["lossless", "full", "print", "ebook", "screen"],
  default: "ebook",
});

export type CompressionLevel = (typeof COMPRESSION_LEVEL.values)[number];

export const PICTURE_QUALITY = option({
  key: "jpeg_quality",
  label: "JPEG quality",
  group: "Size",
  help: "For the pictures that become JPEG. Overrides the level's.",
  type: "integer",
  min: 1,
  max: 100,
});

export const PICTURE_DPI = option({
  key: "dpi",
  label: "Resolution",
  group: "Size",
  help: "The resolution that pictures keep. Overrides the level's, unless that is full or lossless.",
  type: "integer",
  min: 50,
  max: 1200,
});

export const MAX_PDF_SIZE = option({
  key: "max_mb",
  label: "Largest size in MB",
  group: "Size",
  help: "Compresses pictures more strongly than the level does, until the file fits or they would be illegible.",
  type: "number",
  min: 0.01,
  max: 100_000,
});
