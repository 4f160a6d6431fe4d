import type { Warn } from "./content";

/** How many things of each kind a reader could not keep as they were. */
export type Losses = Partial<Record<"equations" | "symbols" | "objects" | "charts" | "comments", number>>;

export function warnOfLosses({ equations, symbols, objects, charts, comments }: Losses, warn: Warn): void {
  if (equations) warn("layout_approximate", `Equations are written as text on one line: ${equations}.`);
  if (symbols) warn("content_missing", `Signs from picture fonts, such as Wingdings, are left out: ${symbols}.`);
  if (objects) {
    warn("features_dropped", `Embedded objects, such as files, media and old equations, are left out: ${objects}.`);
  }
  if (charts) warn("features_dropped", `Charts and other embedded objects are left out: ${charts}.`);
  if (comments) warn("comments_dropped", `The document's comments are left out: ${comments}.`);
}
