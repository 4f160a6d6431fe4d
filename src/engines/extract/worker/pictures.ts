import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Block, Inline, Picture } from "./content";
import { isSafeAddress } from "./markdown-inline";

const HASH_LENGTH = 12;

function picturesInLine(inlines: Inline[]): Picture[] {
  return inlines.flatMap((inline) => {
    if (inline.kind === "text") return [];
    if (inline.kind === "picture") return inline;
    return inline.kind === "link" ? picturesInLine(inline.content) : picturesIn(inline.blocks);
  });
}

export function picturesIn(blocks: Block[]): Picture[] {
  return blocks.flatMap((block) => {
    if ("content" in block) return picturesInLine(block.content);
    if (block.kind === "list") return block.items.flatMap((item) => picturesIn(item.blocks));
    if (block.kind === "table") return block.rows.flatMap((row) => picturesIn(row.flat()));
    return block.kind === "quote" ? picturesIn(block.blocks) : [];
  });
}

/** The address of a picture that the input only links to, if it is safe to repeat. */
export const linkedAddress = ({ address }: Picture): string | undefined =>
  address && isSafeAddress(address) ? address : undefined;

/**
 * Writes each different picture once, as picture-0 and so on, and gives the names that they are to have.
 * A name comes from the picture's bytes, so that the pictures of several documents can share a folder.
 */
export function savePictures(pictures: Picture[], folder: string): Map<Picture, string> {
  const names = new Map<Picture, string>();
  const saved = new Set<string>();
  for (const picture of pictures) {
    // One byte is what stands in for a part that was not read.
    if (!picture.bytes || picture.bytes.length < 2) continue;
    const extension = picture.extension?.toLowerCase().replace(/[^a-z]/g, "") || "bin";
    const name = `image-${Bun.SHA256.hash(picture.bytes, "hex").slice(0, HASH_LENGTH)}.${extension}`;
    if (!saved.has(name)) writeFileSync(join(folder, `picture-${saved.size}`), picture.bytes);
    saved.add(name);
    names.set(picture, name);
  }
  return names;
}
