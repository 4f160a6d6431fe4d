import sax from "sax";
import { MB } from "../../../core/units";
import type { Probe } from "../probe";
import { decodeText } from "../text";

const MAX_PREAMBLE_BYTES = 1 * MB;
/** The text is parsed in pieces, so that little is read past the first element. */
const PIECE_CHARACTERS = 1024;

function firstElement(markup: string): string | undefined {
  // The parser can miss the end of a comment that closes with a row of dashes, as the banner of many a page does.
  const text = markup.replaceAll("--->", "- -->");
  let found: string | undefined;
  // The parser is not strict, because HTML must pass too.
  const parser = sax.parser(false, { lowercase: true });
  parser.onerror = () => parser.resume();
  parser.ontext = (content) => {
    if (content.trim() !== "") found ??= "";
  };
  parser.onopentagstart = ({ name }) => {
    // The parser would also see a tag in "< p" and in "<p@example.com>".
    const tag = text.slice(parser.startTagPosition, parser.position).toLowerCase();
    const isTag = tag.startsWith(name) && /[\s/>]/.test(tag.charAt(name.length));
    const withoutPrefix = name.slice(name.indexOf(":") + 1);
    found ??= isTag ? withoutPrefix : "";
  };
  for (let at = 0; at < text.length && found === undefined; at += PIECE_CHARACTERS) {
    parser.write(text.slice(at, at + PIECE_CHARACTERS));
  }
  // This reports text that no tag follows.
  parser.flush();
  return found;
}

/** The first element's name in lower case: "" if the text is not markup, undefined if it ends before any element. */
export async function rootElement(probe: Probe): Promise<string | undefined> {
  const rootIn = (bytes: Buffer): string | undefined => firstElement(decodeText(bytes, { lenient: true }) ?? "");
  return rootIn(probe.head) ?? rootIn(await probe.read(0, MAX_PREAMBLE_BYTES));
}
