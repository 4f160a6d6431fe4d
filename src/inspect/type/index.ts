import { splitExtension } from "../../catalog/formats";
import type { DetectType } from "../../core/inspection";
import { certainKind, isPdf, libraryKind, unmarkedKind } from "./binary";
import { isFairName, isFormat, type Kind, kindOfMime, mimeOfKind, UNKNOWN } from "./names";
import { openProbe, type Probe } from "./probe";
import { decodeText, textKind } from "./text";

/** Evidence is weighed from the strongest to the weakest. */
async function identify(probe: Probe, declared: Kind): Promise<Kind> {
  const certain = await certainKind(probe);
  if (certain) return certain;

  const text = decodeText(probe.head);
  const marked = text === undefined ? await libraryKind(probe.head) : undefined;
  if (!marked && isPdf(probe, declared)) return "pdf";
  if (text !== undefined) return textKind(probe, text, declared);
  // XML with a stray byte in it may still be SVG or HTML.
  if (marked && marked !== "application/xml") return marked;

  const unmarked = unmarkedKind(probe);
  if (unmarked) return unmarked;
  const roughText = decodeText(probe.head, true);
  return roughText === undefined ? (marked ?? UNKNOWN) : textKind(probe, roughText, declared);
}

export const detectType: DetectType = async (source, declaredMime, filename) => {
  const declared = kindOfMime(declaredMime);
  const probe = await openProbe(source, [isFormat(declared) ? declared : undefined, splitExtension(filename).format]);
  const found = await identify(probe, declared);
  return { mime: mimeOfKind(found), matches: isFairName(declared, found) };
};
