import type { Objects } from "../../../worker/objects";
import { asNumber, numberIn } from "../../../worker/streams";
import { attributesOf, isTag, type Kid, newTag, setType, type Tag, tagsIn } from "./tree";

// PDF/UA has rules for the shape of tables, lists and headings, which an author's document need not follow.

/** The types that a tag may hold. The first is put around anything else. */
const MAY_HOLD: Record<string, string[]> = {
  "/Table": ["/TR", "/THead", "/TBody", "/TFoot"],
  "/THead": ["/TR"],
  "/TBody": ["/TR"],
  "/TFoot": ["/TR"],
  "/TR": ["/TD", "/TH"],
  "/L": ["/LI", "/L"],
  "/LI": ["/LBody", "/Lbl"],
  "/TOC": ["/TOCI", "/TOC"],
};

/** These may open with a caption. */
const CAPTIONED = ["/Table", "/L", "/TOC"];

/** The types that a tag may lie in. The first is put around a stray one. */
const MAY_LIE_IN: Record<string, string[]> = {
  "/TR": ["/Table", "/THead", "/TBody", "/TFoot"],
  "/THead": ["/Table"],
  "/TBody": ["/Table"],
  "/TFoot": ["/Table"],
  "/TD": ["/TR"],
  "/TH": ["/TR"],
  "/LI": ["/L"],
  "/LBody": ["/LI"],
  "/TOCI": ["/TOC"],
};

function wrapperFor(parent: Tag, kid: Kid, position: number): string | undefined {
  const type = isTag(kid) ? kid.type : "";
  if (type === "/Caption" && position === 0 && CAPTIONED.includes(parent.type)) return undefined;
  const allowed = MAY_HOLD[parent.type];
  if (allowed) return allowed.includes(type) ? undefined : allowed[0];
  const homes = MAY_LIE_IN[type];
  return homes && !homes.includes(parent.type) ? homes[0] : undefined;
}

/** Neighbours that need the same wrapper share one. */
function wrapStrays(tag: Tag): void {
  for (let isChanged = true; isChanged; ) {
    isChanged = false;
    const kids: Kid[] = [];
    let wrapper: Tag | undefined;
    for (const [position, kid] of tag.kids.entries()) {
      const type = wrapperFor(tag, kid, position);
      if (type !== wrapper?.type) wrapper = type === undefined ? undefined : newTag(type);
      if (!wrapper?.kids.length) kids.push(wrapper ?? kid);
      wrapper?.kids.push(kid);
      isChanged ||= wrapper !== undefined;
    }
    tag.kids = kids;
  }
}

function setCellAttribute(objects: Objects, cell: Tag, key: string, value: string): void {
  const all = attributesOf(objects, cell);
  const own = all.find((attributes) => attributes["/O"] === "/Table");
  cell.dict["/A"] = [...all.filter((attributes) => attributes !== own), { ...own, "/O": "/Table", [key]: value }];
}

/** A table may have one head and one foot, and only beside a body. */
function limitParts(table: Tag): void {
  const parts = table.kids.filter(isTag);
  const ofType = (type: string): Tag[] => parts.filter((part) => part.type === type);
  const allowed = ofType("/TBody").length > 0 ? 1 : 0;
  for (const extra of [...ofType("/THead").slice(allowed), ...ofType("/TFoot").slice(allowed)])
    setType(extra, "/TBody");
}

/** Fills short rows with empty cells, so that every row is equally wide, and says what each header cell heads. */
function squareUp(objects: Objects, table: Tag): void {
  const parts = table.kids.filter(isTag).filter(({ type }) => type !== "/Caption");
  const rows = parts.flatMap((part) => (part.type === "/TR" ? [part] : part.kids.filter(isTag)));
  const attribute = (cell: Tag, key: string) => attributesOf(objects, cell).find((each) => key in each)?.[key];
  const taken = rows.map(() => new Set<number>());
  for (const [at, row] of rows.entries()) {
    let column = 0;
    for (const cell of row.kids.filter(isTag)) {
      if (cell.type === "/TH" && !attribute(cell, "/Scope")) setCellAttribute(objects, cell, "/Scope", "/Column");
      while (taken[at]?.has(column)) column++;
      const down = numberIn(objects, attribute(cell, "/RowSpan")) ?? 1;
      const across = numberIn(objects, attribute(cell, "/ColSpan")) ?? 1;
      if (at + down > rows.length) setCellAttribute(objects, cell, "/RowSpan", asNumber(rows.length - at));
      let width = 0;
      for (; width < across && !taken[at]?.has(column); width++, column++) {
        for (const columns of taken.slice(at, at + down)) columns.add(column);
      }
      if (width < across) setCellAttribute(objects, cell, "/ColSpan", asNumber(width));
    }
  }
  const width = taken.reduce((widest, columns) => Math.max(widest, ...columns), 0) + 1;
  for (const [at, row] of rows.entries()) {
    for (let count = taken[at]?.size ?? 0; count < width; count++) row.kids.push(newTag("/TD"));
  }
}

/** Headings must start at level 1 and skip none. Each stays below those that it was below. */
function closeHeadingGaps(document: Tag): void {
  let above: number[] = [];
  for (const tag of tagsIn(document)) {
    if (!/^\/H\d?$/.test(tag.type)) continue;
    const level = Number(tag.type[2] ?? 1);
    above = [...above.filter((other) => other < level), level];
    setType(tag, `/H${above.length}`);
  }
}

export function mendNesting(objects: Objects, document: Tag): void {
  for (const tag of tagsIn(document)) wrapStrays(tag);
  for (const tag of tagsIn(document)) {
    if (tag.type !== "/Table") continue;
    limitParts(tag);
    squareUp(objects, tag);
  }
  closeHeadingGaps(document);
}
