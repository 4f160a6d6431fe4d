import type { Style } from "./cascade";
import { PAGE, pixels } from "./css";

// The ways in which CSS hides something. No layout is worked out, so only what is sure to be out of sight counts.

const INLINE_TAG = /^(a|abbr|b|big|cite|code|del|em|font|i|ins|label|mark|q|s|small|span|strong|sub|sup|tt|u)$/;
const TABLE_TAG = /^(table|thead|tbody|tfoot|tr|td|th)$/;

/** A box or a letter of this many pixels shows nothing that can be read. */
const SPECK = 1;
const FAR_AWAY = 5000;

const AXES = [
  { size: "width", overflow: "overflow-x", paddings: ["padding-left", "padding-right"] },
  { size: "height", overflow: "overflow-y", paddings: ["padding-top", "padding-bottom"] },
];

function lengthOf({ own }: Style, property: string): number | undefined {
  return pixels(own.get(property), PAGE.width);
}

function isOutOfFlow({ own }: Style): boolean {
  return /^(absolute|fixed)$/.test(own.get("position") ?? "");
}

/** Inline elements and the parts of a table grow with their content, whatever size they are given. */
function takesSize(tag: string, style: Style): boolean {
  if (isOutOfFlow(style) || /^(left|right)$/.test(style.own.get("float") ?? "")) return true;
  const display = style.own.get("display");
  return display ? !/^(inline$|contents|table)/.test(display) : !INLINE_TAG.test(tag) && !TABLE_TAG.test(tag);
}

function isCollapsed(tag: string, style: Style): boolean {
  return AXES.some(({ size, overflow, paddings }) => {
    if (!/^(hidden|clip|auto|scroll)$/.test(style.own.get(overflow) ?? "") || !takesSize(tag, style)) return false;
    // Flex and grid layouts stretch boxes of no size, which then scroll.
    if (/^(auto|scroll)$/.test(style.own.get(overflow) ?? "") && !style.own.has(`max-${size}`)) return false;
    const isSpeck = [size, `max-${size}`].some((property) => (lengthOf(style, property) ?? Infinity) <= SPECK);
    return isSpeck && [`min-${size}`, ...paddings].every((property) => (lengthOf(style, property) ?? 0) <= SPECK);
  });
}

function isClippedAway(style: Style): boolean {
  if (/^(inset\(\s*(50|100)%\s*\)|circle\(\s*0(px|%)?[\s)])/.test(style.own.get("clip-path") ?? "")) return true;
  const edges = /^rect\((.*)\)$/.exec(style.own.get("clip") ?? "")?.[1];
  if (!edges || !isOutOfFlow(style)) return false;
  const [top = 0, right = Infinity, bottom = Infinity, left = 0] = edges
    .trim()
    .split(/[\s,]+/)
    .map((edge) => pixels(edge));
  return bottom - top <= SPECK || right - left <= SPECK;
}

function isOffPage(style: Style): boolean {
  const isPositioned = isOutOfFlow(style) || style.own.get("position") === "relative";
  const offset = (property: string): number => pixels(style.own.get(property)) ?? 0;
  const [, axis, x, y] = /translate([xy]?)\(([^,)]*),?([^)]*)\)/.exec(style.own.get("transform") ?? "") ?? [];
  let left = offset("margin-left") + (axis === "y" ? 0 : (pixels(x) ?? 0));
  let top = offset("margin-top") + (pixels(axis === "y" ? x : y) ?? 0);
  if (isPositioned) {
    left += lengthOf(style, "left") ?? -offset("right");
    top += offset("top");
  }
  const width = Math.max(PAGE.width, offset("width"));
  // A page that is laid out as one long column may pull a box up by a whole sheet or two.
  const height = isOutOfFlow(style) ? PAGE.height : FAR_AWAY;
  return left <= -width || left >= FAR_AWAY || top <= -height;
}

function isFadedOut({ own }: Style): boolean {
  // An animation usually brings in what starts out unseen.
  if (!/^none/.test(own.get("animation-name") ?? own.get("animation") ?? "none")) return false;
  const isScaledAway = /scale[xy]?\(\s*0\s*[,)]/.test(own.get("transform") ?? "") || own.get("scale") === "0";
  return isScaledAway || Number.parseFloat(own.get("opacity") ?? "1") <= 0;
}

/** Whether the element takes no place in the page. */
export function isUndisplayed(tag: string, { own, inherited }: Style): boolean {
  return own.get("display") === "none" || (tag === "tr" && inherited.visibility === "collapse");
}

/** Whether nothing inside the element can be seen, whatever its own style. */
export function hidesContent(tag: string, style: Style): boolean {
  if (style.own.size === 0) return false;
  if (style.own.get("content-visibility") === "hidden") return true;
  // A page that hides all of itself this way waits for a script to reveal it.
  if (tag === "html" || tag === "body") return false;
  return isFadedOut(style) || isCollapsed(tag, style) || isClippedAway(style) || isOffPage(style);
}

/** Whether the element itself is unseen. One inside it can still choose to be visible. */
export function isInvisible({ inherited }: Style): boolean {
  return inherited.visibility === "hidden" || inherited.visibility === "collapse";
}

/** Whether the text directly in the element is unseen. */
export function hidesText(style: Style): boolean {
  const { color = "", "text-indent": indent, "text-shadow": shadow, "background-clip": clip } = style.inherited;
  const isClear = /^(transparent|#[\da-f]{3}0|#[\da-f]{6}00|(rgb|hsl)a?\((([^,]*,){3}|[^/]*\/)\s*0\s*\))$/.test(color);
  if (isClear && clip !== "text" && (shadow ?? "none") === "none") return true;
  const isIndentedAway = indent === "100%" || Math.abs(pixels(indent) ?? 0) >= PAGE.width;
  return isInvisible(style) || style.fontPixels <= SPECK || isIndentedAway;
}
