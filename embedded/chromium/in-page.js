// Runs inside a page that Chromium has loaded. It shares the page's document, but not the variables of its scripts.
// While scripts are off, no timer or event listener fires, here too. Promises still settle.

const PORTABLE_PROTOCOLS = ["http:", "https:", "ftp:", "mailto:", "tel:"];
const PAPER_COLOURS = ["rgba(0, 0, 0, 0)", "rgb(255, 255, 255)"];
const SCROLLING_CANDIDATES =
  "body :is(div, main, section, article, aside, figure, form, pre, code, table, tbody, ul, ol)";
const SCROLLS = /auto|scroll/;
/** A box may hide this many pixels, which are padding or rounding rather than text. */
const SLIVER = 16;
const PARAGRAPHS = "p, div, h1, h2, h3, h4, h5, h6, ul, ol, dt, dd, blockquote, td, th";
const STARTS_RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
const FAR_LEFT = -999;
const DRAWN_ELEMENTS =
  "svg, canvas, video, iframe, frame, object, embed, input, textarea, select, progress, meter, math";

/** The document, with the open shadow trees and the frames of our own origin that it holds. */
function* treesOf(root) {
  yield root;
  for (const element of root.querySelectorAll("*")) {
    const inner = element.shadowRoot ?? element.contentDocument;
    if (inner) yield* treesOf(inner);
  }
}

function everywhere(selector) {
  return [...treesOf(document)].flatMap((tree) => [...tree.querySelectorAll(selector)]);
}

function showsText(tree) {
  const walker = document.createTreeWalker(tree, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    if (!/\S/.test(walker.currentNode.data)) continue;
    range.selectNode(walker.currentNode);
    if (range.getClientRects().length > 0) return true;
  }
  return false;
}

function paints(element) {
  if (!element.checkVisibility()) return false;
  if (element.matches(DRAWN_ELEMENTS) || element.naturalWidth > 0) return true;
  if (element.localName === "img") return Boolean(element.alt.trim());
  const style = getComputedStyle(element);
  const hasBackground = style.backgroundImage !== "none" || !PAPER_COLOURS.includes(style.backgroundColor);
  const hasGeneratedText = ["::before", "::after"].some((part) => getComputedStyle(element, part).content !== "none");
  return hasBackground || hasGeneratedText || style.borderWidth !== "0px";
}

/** The characters beyond Latin that the installed fonts must draw. A page's own fonts may draw any. */
function rareCharacters() {
  const beyondLatin = /[^\0-\u024f\u2010-\u2027€]/gu;
  const hasOwnFont = [...document.fonts].some(({ status }) => status === "loaded");
  if (hasOwnFont || !document.body?.textContent.match(beyondLatin)) return "";
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text needs no font
  return [...new Set(document.body.innerText.match(beyondLatin))].join("");
}

function metaContent(name) {
  return document.querySelector(`meta[name="${name}" i]`)?.content ?? "";
}

/** The rules that apply now, with those of imported sheets and of @media and @layer blocks. */
function* activeRules(holder) {
  if (holder.media?.length > 0 && !matchMedia(holder.media.mediaText).matches) return;
  let rules = [];
  try {
    rules = (holder.styleSheet ?? holder).cssRules ?? [];
  } catch {
    // A sheet from another host cannot be read.
  }
  for (const rule of rules) {
    yield rule;
    yield* activeRules(rule);
  }
}

function allActiveRules() {
  return [...document.styleSheets].flatMap((sheet) => [...activeRules(sheet)]);
}

/** Asks for the fonts that a browser would give up on, and for those of the page's margins, which no window shows. */
async function requireFonts() {
  if (document.fonts.size === 0) return;
  const loading = [];
  for (const rule of allActiveRules()) {
    if (rule instanceof CSSFontFaceRule && /optional|fallback/.test(rule.style.getPropertyValue("font-display"))) {
      rule.style.setProperty("font-display", "block");
    }
    const isOnSheet = rule instanceof CSSPageRule || rule.parentRule instanceof CSSPageRule;
    if (!isOnSheet || !rule.style.fontFamily) continue;
    const { fontStyle, fontWeight, fontFamily } = rule.style;
    loading.push(document.fonts.load(`${fontStyle} ${fontWeight} 1em ${fontFamily}`));
  }
  await Promise.allSettled(loading);
}

/** The boxes that get a scroll bar if their content does not fit. */
function scrollingBoxes() {
  return [...document.querySelectorAll(SCROLLING_CANDIDATES)].filter((box) =>
    SCROLLS.test(getComputedStyle(box).overflow),
  );
}

function hidesWidth(box) {
  return SCROLLS.test(getComputedStyle(box).overflowX) && box.scrollWidth > box.clientWidth + SLIVER;
}

function hidesHeight(box) {
  return SCROLLS.test(getComputedStyle(box).overflowY) && box.scrollHeight > box.clientHeight + SLIVER;
}

/** A page with no style sheet and no direction is plain text, whose paragraphs start at the side they are read from. */
function directPlainParagraphs() {
  if (document.styleSheets.length > 0 || document.querySelector('[dir], [style*="direction" i]')) return;
  const paragraphs = [...document.querySelectorAll(PARAGRAPHS)].filter((block) => !block.querySelector(PARAGRAPHS));
  for (const paragraph of paragraphs) {
    if (STARTS_RIGHT_TO_LEFT.test(paragraph.textContent)) paragraph.dir = "auto";
  }
}

function isInClippingBox({ parentElement: parent }) {
  return parent !== null && (getComputedStyle(parent).overflow !== "visible" || isInClippingBox(parent));
}

/** Whether a link would still lead somewhere from a PDF. */
function isPortable(link, isOnWeb) {
  const url = URL.parse(link.getAttribute("href") ?? link.href.baseVal, link.baseURI);
  if (!url || !PORTABLE_PROTOCOLS.includes(url.protocol)) return false;
  if (isOnWeb) return true;
  return (
    url.origin !== location.origin || (url.hash !== "" && url.href === new URL(url.hash, link.ownerDocument.URL).href)
  );
}

globalThis.inPage = {
  hasMatch(selector) {
    try {
      return document.querySelector(selector) !== null;
    } catch {
      return "invalid";
    }
  },

  /** Where the first element that matches lies in the document, in whole pixels. */
  boxOf(selector) {
    const box = document.querySelector(selector).getBoundingClientRect();
    const x = Math.max(0, Math.round(box.left + scrollX));
    const y = Math.max(0, Math.round(box.top + scrollY));
    return { x, y, width: Math.round(box.right + scrollX) - x, height: Math.round(box.bottom + scrollY) - y };
  },

  /** Waits for pictures and fonts, and takes animations to their end, so that nothing is caught half faded in. */
  async settle() {
    const unfinished = everywhere("img").filter((image) => !image.complete);
    for (const image of unfinished) image.loading = "eager";
    await Promise.allSettled(unfinished.map((image) => image.decode()));
    // Our own pages mark the pictures whose description is better than the icon of a broken file.
    for (const image of document.querySelectorAll("img[data-convertd-describe]")) {
      if (image.naturalWidth === 0 && image.naturalHeight === 0) image.replaceWith(image.alt);
    }
    directPlainParagraphs();
    await requireFonts();
    // A font starts to load only once a layout needs it.
    document.documentElement?.getBoundingClientRect();
    if (document.fonts.status === "loading") await document.fonts.ready;
    for (const animation of document.getAnimations()) {
      if (animation.playbackRate !== 0 && Number.isFinite(animation.effect?.getComputedTiming().endTime))
        animation.finish();
    }
  },

  /** The keys of `metadata` are those of a PDF. */
  survey() {
    const broken = [...document.images].filter((image) => image.naturalWidth === 0 && image.checkVisibility());
    return {
      isBlank: !treesOf(document).some(showsText) && !everywhere("*").some(paints),
      brokenPictures: broken.map(({ currentSrc, src }) => (currentSrc || src).replace(/^data:.*/s, "data:")),
      isRightToLeft: document.body !== null && getComputedStyle(document.body).direction === "rtl",
      rareCharacters: rareCharacters(),
      elementCount: document.getElementsByTagName("*").length,
      mostRows: [...document.querySelectorAll("table")].reduce(
        (most, table) => Math.max(most, table.rows?.length ?? 0),
        0,
      ),
      metadata: {
        Title: document.title,
        Author: metaContent("author"),
        Subject: metaContent("description"),
        Keywords: metaContent("keywords"),
      },
    };
  },

  /** Keeps the made-up address out of the PDF. Chromium would use it for a missing title, and in relative links. */
  prepareForPrint(untitled, isOnWeb) {
    document.title ||= untitled || "Page";
    for (const link of everywhere("a[*|href], area[href]")) {
      // A link to an anchor that does not exist keeps its look, and is left out of the PDF.
      if (!isPortable(link, isOnWeb))
        link.setAttribute("href", document.querySelector("base") ? `${document.URL}#-` : "#-");
    }
  },

  /** Chromium cuts off a right-to-left page that is too wide, or prints it blank, unless its root runs left to right. */
  mendRightToLeft() {
    const { body, documentElement: root } = document;
    if (inPage.overflow() <= 1) return;
    // Pages hide a link far to the left, which in this direction makes them wider.
    const hidden = [...body.querySelectorAll("*")].filter((element) => {
      const { unit, value } = element.computedStyleMap().get("left") ?? {};
      return unit === "px" && value <= FAR_LEFT && getComputedStyle(element).position === "absolute";
    });
    for (const element of hidden) element.style?.setProperty("display", "none", "important");
    if (inPage.overflow() <= 1) return;
    body.style.setProperty("direction", "rtl", "important");
    root.style.setProperty("direction", "ltr", "important");
  },

  hasScrollingBoxes: () => scrollingBoxes().length > 0,

  /** Paper cannot scroll. This wraps code, lets wide tables out of their boxes, and counts the boxes that still hide text. */
  openScrollingBoxes() {
    const boxes = scrollingBoxes();
    const code = boxes.filter(hidesWidth).flatMap((box) => [box, ...box.querySelectorAll("pre, pre > code")]);
    for (const { style } of code.filter((element) => element.matches("pre, pre > code"))) {
      style.setProperty("white-space", "pre-wrap", "important");
      style.setProperty("overflow-wrap", "anywhere", "important");
    }
    const tables = boxes.filter(
      (box) => hidesWidth(box) && !hidesHeight(box) && box.matches("table, :has(table)") && !isInClippingBox(box),
    );
    for (const box of tables) box.style.setProperty("overflow", "visible", "important");
    return boxes.filter((box) => (hidesWidth(box) || hidesHeight(box)) && box.textContent.trim()).length;
  },

  /** Keeps heights such as 100vh as they are now. On one long sheet they would grow with it, and never fit. */
  freezeHeights() {
    const frozen = [];
    for (const element of document.querySelectorAll("*")) {
      const style = element.computedStyleMap();
      for (const property of ["height", "min-height", "max-height"]) {
        const { unit, value } = style.get(property) ?? {};
        const isOfWindow = unit === "percent" && element === document.documentElement;
        if (unit === "px" && value > 0) frozen.push([element, property, value]);
        else if (isOfWindow) frozen.push([element, property, (innerHeight * value) / 100]);
      }
    }
    for (const [element, property, pixels] of frozen) element.style?.setProperty(property, `${pixels}px`, "important");
  },

  /** An adopted sheet comes after all of the page's own, and no Content-Security-Policy forbids it. */
  addStyle(css) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    document.adoptedStyleSheets.push(sheet);
  },

  /** In @page rules Chromium obeys the first important value, so adding a rule cannot change one. */
  replaceLastStyle(css) {
    document.adoptedStyleSheets.at(-1).replaceSync(css);
  },

  /** The `size`, and the margins by side, that the page's @page rules give to every sheet. */
  declaredSheet() {
    const sheet = {};
    for (const rule of allActiveRules()) {
      if (!(rule instanceof CSSPageRule) || rule.selectorText) continue;
      sheet.size = rule.style.getPropertyValue("size") || sheet.size;
      for (const side of ["top", "right", "bottom", "left"]) {
        sheet[side] = rule.style.getPropertyValue(`margin-${side}`) || sheet[side];
      }
    }
    return sheet;
  },

  /** How many times as wide as the window the content is, unless the page itself cuts off what sticks out. */
  overflow() {
    const outermost = [document.documentElement, document.body].filter(Boolean);
    if (outermost.some((element) => /hidden|clip/.test(getComputedStyle(element).overflowX))) return 1;
    return (document.scrollingElement ?? document.documentElement).scrollWidth / innerWidth;
  },

  contentHeight() {
    const { scrollHeight } = document.scrollingElement ?? document.documentElement;
    return scrollHeight > innerHeight
      ? scrollHeight
      : document.documentElement.getBoundingClientRect().height || innerHeight;
  },
};
