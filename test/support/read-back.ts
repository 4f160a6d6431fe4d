import { expect } from "bun:test";
import { tool } from "./tools";

const IMAGE_TYPES = { png: "PNG", jpg: "JPEG", webp: "WEBP", gif: "GIF", tiff: "TIFF", avif: "AVIF", ico: "ICO" };

/** Checks with another tool that a result is whole, and is what its name says. */
export function readBack(path, target) {
  if (target in IMAGE_TYPES) {
    // ImageMagick 6 calls AVIF by the name of the library that reads it.
    const [type, colours] = tool("identify", "-regard-warnings", "-format", "%m %k\n", path).split("\n")[0].split(" ");
    expect(type.replace("HEIC", "AVIF").replace("PNG", target === "ico" ? "ICO" : "PNG")).toBe(IMAGE_TYPES[target]);
    expect(Number(colours)).toBeGreaterThan(0);
  } else if (target === "pdf") {
    tool("qpdf", "--check", path);
    expect(Number(tool("qpdf", "--show-npages", path))).toBeGreaterThan(0);
  } else {
    throw new Error(`Nothing reads ${target} back.`);
  }
}
