import { option } from "./spec";

export const COMPRESSION_LEVEL = option({
  key: "level",
  label: "Level",
  group: "Size",
  help: "The resolution that pictures keep: print 300 dpi, ebook 150, screen 96. With lossless, no pixel changes.",
  type: "enum",
  values: ["lossless", "print", "ebook", "screen"],
  default: "ebook",
});

export type CompressionLevel = (typeof COMPRESSION_LEVEL.values)[number];

export const MAX_PDF_SIZE = option({
  key: "max_mb",
  label: "Largest size in MB",
  group: "Size",
  help: "Compresses pictures more strongly than the level does, until the file fits or they would be illegible.",
  type: "number",
  min: 0.01,
  max: 100_000,
});
