import { readFileSync } from "node:fs";
import { type Direction, directionOf, hasRightToLeft } from "../../../core/text-direction";
import type { Reporter } from "../../../system/own-workers";
import { embeddedPath } from "../../../system/platform";
import { dressForBrowser } from "./for-browser";
import { dressForOffice } from "./for-office";
import { createParser, isNestedTooDeeply, textOf } from "./github";
import { mathStyle, renderMathWith } from "./math";
import { withoutActiveContent } from "./raw-html";

export type PageSettings = { forOffice: boolean };

/** `title` is that of the front matter, and `heading` the first top heading. */
type Body = { html: string; title?: string; heading: string; direction?: Direction; hasMath: boolean };

const FRONT_MATTER =
  /^(?:---[ \t]*\n(?=(?:#.*\n)*[\w"'-][^\n:]*:)([\s\S]*?)\n(?:---|\.\.\.)|\+\+\+[ \t]*\n([\s\S]*?)\n\+\+\+)[ \t]*(?:\n|$)/;

function splitFrontMatter(source: string): { title: string | undefined; text: string } {
  const matter = FRONT_MATTER.exec(source);
  const fields = matter?.[1] ?? matter?.[2] ?? "";
  const value = /^title[ \t]*[:=][ \t]*([^>|\s].*)/m.exec(fields)?.[1];
  return { title: value?.trim().replace(/^(["'])(.*)\1$/, "$2"), text: source.slice(matter?.[0].length ?? 0) };
}

function styleSheet(name: string): string {
  return readFileSync(embeddedPath(`markdown/${name}.css`), "utf8");
}

function styleOf({ forOffice }: PageSettings, hasMath: boolean): string {
  if (forOffice) return styleSheet("office");
  return (hasMath ? mathStyle() : "") + styleSheet("report");
}

/** Markdown as the content of a page's body. Front matter is left out. */
export function markdownBody(source: string, settings: PageSettings, warn: Reporter["warn"]): Body {
  const { title, text } = splitFrontMatter(source);
  const direction = !settings.forOffice && hasRightToLeft(text) ? directionOf(text) : undefined;
  const parser = createParser();
  const formulas = renderMathWith(parser, settings.forOffice ? "text" : "typeset");
  if (settings.forOffice) dressForOffice(parser);
  else dressForBrowser(parser, direction);

  const references = {};
  const tokens = parser.parse(text, references);
  const html = withoutActiveContent(parser.renderer.render(tokens, parser.options, references));
  if (isNestedTooDeeply(tokens))
    warn("content_missing", "Lists or quotes are nested too deeply. Text after them may be missing.");
  if (formulas.unreadable > 0) {
    warn("layout_approximate", `Formulas that could not be read are shown as their source: ${formulas.unreadable}.`);
  }
  const topHeading = tokens.findIndex(({ tag }) => tag === "h1");
  const heading = topHeading < 0 ? "" : textOf(tokens[topHeading + 1]);
  return { html, title, heading, direction, hasMath: formulas.count > 0 };
}

/** Front matter is not printed, but for its title where the text has no top heading. */
export function markdownPage(source: string, settings: PageSettings, warn: Reporter["warn"]): string {
  const { html, title, heading, direction, hasMath } = markdownBody(source, settings, warn);
  const addedHeading = title && !/<h1\b/i.test(html) ? `<h1>${Bun.escapeHTML(title)}</h1>` : "";
  return [
    `<!DOCTYPE html><html${direction ? ` dir="${direction}"` : ""}><head><meta charset="utf-8">`,
    `<title>${settings.forOffice ? "" : Bun.escapeHTML(title ?? heading)}</title>`,
    `<style>${styleOf(settings, hasMath)}</style>`,
    `</head><body>${addedHeading}${html}</body></html>`,
  ].join("");
}
