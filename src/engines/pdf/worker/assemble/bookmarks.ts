import type { Copier } from "./copier";
import { destinationOf } from "./source";
import type { Dict, Reference } from "./syntax";
import type { TreeNode } from "./trees";
import type { PdfWriter } from "./writer";

/** `dict` has the title, the look and the target, as values of the result. */
export type Bookmark = { dict: Dict; isOpen: boolean; children: Bookmark[] };

/** A heading stays while any bookmark below it does, but leads nowhere once its own page is left out. */
export function copyBookmarks(copier: Copier): Bookmark[] {
  const { pdf, bookmarks } = copier.source;
  const branches = copier.branches(bookmarks);
  function below(parent: TreeNode | undefined): Bookmark[] {
    return (branches.get(parent) ?? []).map((node) => {
      const item = pdf.dict(node.value) ?? {};
      const dict = copier.copyDict({ "/Title": item["/Title"] ?? "(", "/C": item["/C"], "/F": item["/F"] });
      const target = destinationOf(pdf, item);
      if (target === undefined) dict["/A"] = copier.copy(item["/A"]);
      else dict["/Dest"] = copier.destination(target);
      return { dict, isOpen: Number(pdf.resolve(item["/Count"])) > 0, children: below(node) };
    });
  }
  return below(undefined);
}

/** Returns the parent's links to these bookmarks, and how many show when it is open. */
function writeLevel(writer: PdfWriter, level: Bookmark[], parent: Reference): { ends: Dict; showing: number } {
  const placed = level.map((bookmark) => ({ ...bookmark, reference: writer.reserve() }));
  let showing = level.length;
  for (const [at, { dict, isOpen, children, reference }] of placed.entries()) {
    const below = writeLevel(writer, children, reference);
    if (isOpen) showing += below.showing;
    writer.put(reference, {
      ...dict,
      ...below.ends,
      "/Parent": parent,
      "/Prev": placed[at - 1]?.reference,
      "/Next": placed[at + 1]?.reference,
      "/Count": children.length > 0 ? `${isOpen ? below.showing : -below.showing}` : undefined,
    });
  }
  return { ends: { "/First": placed[0]?.reference, "/Last": placed.at(-1)?.reference }, showing };
}

export function writeBookmarks(writer: PdfWriter, bookmarks: Bookmark[]): Reference | undefined {
  if (bookmarks.length === 0) return undefined;
  const root = writer.reserve();
  const { ends, showing } = writeLevel(writer, bookmarks, root);
  return writer.put(root, { "/Type": "/Outlines", ...ends, "/Count": `${showing}` });
}
