// Runs inside a page that Chromium has loaded. It shares the page's document, but not the variables of its scripts.
// While scripts are off, no timer or event listener fires, here too. Promises still settle.

const PORTABLE_PROTOCOLS = ["http:", "https:", "ftp:", "mailto:", "tel:"];
const PAPER_COLOURS = ["rgba(0, 0, 0, 0)", "rgb(255, 255, 255)"];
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

/** Whether a link would still lead somewhere from a PDF. */
function isPortable(link) {
  const url = URL.parse(link.getAttribute("href") ?? link.href.baseVal, link.baseURI);
  if (!url || !PORTABLE_PROTOCOLS.includes(url.protocol)) return false;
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

  /** Waits for pictures and fonts, and takes animations to their end, so that nothing is caught half faded in. */
  async settle() {
    const unfinished = everywhere("img").filter((image) => !image.complete);
    for (const image of unfinished) image.loading = "eager";
    await Promise.allSettled(unfinished.map((image) => image.decode()));
    // Our own pages mark the pictures whose description is better than the icon of a broken file.
    for (const image of document.querySelectorAll("img[data-convertd-describe]")) {
      if (image.naturalWidth === 0 && image.naturalHeight === 0) image.replaceWith(image.alt);
    }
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
    const embedded = [...document.querySelectorAll('img[src^="data:"]')];
    return {
      isBlank: !treesOf(document).some(showsText) && !everywhere("*").some(paints),
      damagedPictures: embedded.filter((image) => image.naturalWidth === 0 && image.checkVisibility()).length,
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
  prepareForPrint(untitled) {
    document.title ||= untitled || "Page";
    for (const link of everywhere("a[*|href], area[href]")) {
      // A link to an anchor that does not exist keeps its look, and is left out of the PDF.
      if (!isPortable(link)) link.setAttribute("href", document.querySelector("base") ? `${document.URL}#-` : "#-");
    }
  },

  /** An adopted sheet comes after all of the page's own, and no Content-Security-Policy forbids it. */
  addStyle(css) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    document.adoptedStyleSheets.push(sheet);
  },

  /** The margins that the page's @page rules give to every sheet, by side. */
  declaredMargins() {
    const margins = {};
    for (const rule of [...document.styleSheets].flatMap((sheet) => [...activeRules(sheet)])) {
      if (!(rule instanceof CSSPageRule) || rule.selectorText) continue;
      for (const side of ["top", "right", "bottom", "left"]) {
        margins[side] = rule.style.getPropertyValue(`margin-${side}`) || margins[side];
      }
    }
    return margins;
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
