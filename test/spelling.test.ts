import { expect, test } from "bun:test";
import { nearest } from "../src/core/spelling";

const KEYS = ["rotate", "width", "height", "fit", "dpi", "quality", "grayscale", "page_range", "trim_start"];

test.each([
  ["widht", "width"],
  ["heigth", "height"],
  ["Quality", "quality"],
  ["greyscale", "grayscale"],
  ["pageRanges", "page_range"],
])("%s is taken for %s", (typed, meant) => expect(nearest(typed, KEYS)).toBe(meant));

test.each(["bitrate", "fps", "depth", "quantity_of", "trim_end", "to", ""])("%j is close to nothing", (typed) =>
  expect(nearest(typed, KEYS)).toBeUndefined(),
);
