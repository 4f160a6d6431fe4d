import { findAll, textContent } from "domutils";
import { escapeUTF8 } from "entities";
import { parseDocument } from "htmlparser2";
import { isInvoiceClaim, isPdfuaClaim } from "../../../worker/claims";
import type { Dict } from "../../../worker/objects";
import { asText, textOf } from "../../../worker/strings";
import { XMP_NAMESPACES, type XmpProperty } from "../../../worker/xmp";
import { setXmp } from "../document-xmp";
import type { Conforming } from "./conforming";
import { extensionSchemas } from "./extension-schemas";

// The XMP is written anew, of the properties whose form is known to be allowed, and the information dictionary from it.

type Shape = "text" | "date" | "boolean" | "Alt" | "Seq" | "Bag";
type Item = { text: string; language?: string };

const NAMESPACES: Record<string, string> = XMP_NAMESPACES;

/** Each with its key in the information dictionary, if it has one. */
const KNOWN: Record<string, [Shape, string?]> = {
  "dc:title": ["Alt", "/Title"],
  "dc:creator": ["Seq", "/Author"],
  "dc:description": ["Alt", "/Subject"],
  "pdf:Keywords": ["text", "/Keywords"],
  "pdf:Producer": ["text", "/Producer"],
  "xmp:CreatorTool": ["text", "/Creator"],
  "xmp:CreateDate": ["date", "/CreationDate"],
  "xmp:ModifyDate": ["date", "/ModDate"],
  "xmp:MetadataDate": ["date"],
  "dc:contributor": ["Bag"],
  "dc:coverage": ["text"],
  "dc:identifier": ["text"],
  "dc:language": ["Bag"],
  "dc:publisher": ["Bag"],
  "dc:relation": ["Bag"],
  "dc:rights": ["Alt"],
  "dc:source": ["text"],
  "dc:subject": ["Bag"],
  "dc:type": ["Bag"],
  "xmpMM:DocumentID": ["text"],
  "xmpRights:Marked": ["boolean"],
  "xmpRights:Owner": ["Bag"],
  "xmpRights:UsageTerms": ["Alt"],
  "xmpRights:WebStatement": ["text"],
};

/** These tell of the file as it was, so nobody misses them. */
const OUTDATED =
  /^(pdfaid:|pdfaExtension:|pdf:(PDFVersion|Trapped|CreationDate|ModDate)$|dc:(format|date)$|xmpMM:(InstanceID|VersionID|RenditionClass)$)/;
/** XMP itself fixes the form of the properties in these namespaces. Acrobat's for custom properties is open. */
const RESERVED =
  /^https?:\/\/(ns\.adobe\.com\/(?!pdfx\/)|purl\.org\/dc\/|www\.aiim\.org\/pdfa\/|www\.w3\.org\/|www\.npes\.org\/)/;
const XML_NAME = /^[a-z_][\w.-]*$/i;
const DATE = /^(?:D:)?(\d{4})-?(\d\d)?-?(\d\d)?T?(\d\d)?:?(\d\d)?:?(\d\d)?(?:\.\d+)?(?:([-+]\d\d)[':]?(\d\d)?)?/;

const writable = (text: string): string => text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]+/gu, " ").trim();

const asBoolean = (text: string): string => ({ true: "True", false: "False" })[text.toLowerCase()] ?? "";

export const asPdfDate = (date: Date): string => `D:${date.toISOString().replace(/[-:T]|\.\d+/g, "")}`;

/** Reads PDF's form of a date, and XMP's. */
function inUtc(text: string): string {
  const [
    ,
    year,
    month = "01",
    day = "01",
    hour = "00",
    minute = "00",
    second = "00",
    zone = "+00",
    zoneMinutes = "00",
  ] = DATE.exec(text) ?? [];
  const date = new Date(`${year}-${month}-${day}T${hour}:${minute}:${second}${zone}:${zoneMinutes}`);
  return date.getUTCFullYear() > 999 && date.getUTCFullYear() < 10_000 ? date.toISOString().replace(/\.\d+/, "") : "";
}

function itemsOf({ xml, text }: XmpProperty): Item[] {
  const members = findAll(({ name }) => name.endsWith(":li"), parseDocument(xml, { xmlMode: true }).children);
  if (members.length === 0) return [{ text }];
  const items = members.map((member) => ({ text: textContent(member), language: member.attribs["xml:lang"] }));
  return items.sort((a, b) => Number(b.language === "x-default") - Number(a.language === "x-default"));
}

function property(written: string, namespace: string, shape: Shape, items: Item[]): XmpProperty {
  const [prefix = "", name = ""] = written.split(":");
  const text = items[0]?.text ?? "";
  const members = items.map((item, at) => {
    const language =
      shape === "Alt" ? ` xml:lang="${at === 0 ? "x-default" : escapeUTF8(item.language ?? "und")}"` : "";
    return `<rdf:li${language}>${escapeUTF8(item.text)}</rdf:li>`;
  });
  const content = ["Alt", "Seq", "Bag"].includes(shape)
    ? `<rdf:${shape}>${members.join("")}</rdf:${shape}>`
    : escapeUTF8(text);
  return { namespace, name, text, xml: `<${written}>${content}</${written}>`, prefixes: { [prefix]: namespace } };
}

function usualName({ namespace, name }: XmpProperty): string | undefined {
  const prefix = Object.keys(NAMESPACES).find((each) => NAMESPACES[each] === namespace);
  return prefix && `${prefix}:${name}`;
}

/** Fills `info`. Where the old one and the XMP disagree, the one that viewers show wins. */
function knownProperties(xmp: XmpProperty[], oldInfo: Map<string, string>, info: Dict): XmpProperty[] {
  return Object.entries(KNOWN).flatMap(([written, [shape, key = ""]]) => {
    const clean = shape === "date" ? inUtc : shape === "boolean" ? asBoolean : writable;
    const found = xmp.find((each) => usualName(each) === written);
    let items = (found ? itemsOf(found) : [])
      .map((item) => ({ ...item, text: clean(item.text) }))
      .filter(({ text }) => text);
    const shown = clean(oldInfo.get(key) ?? "");
    if (shown) items = [{ text: shown }, ...(shape === "Alt" ? items.slice(1) : [])];
    const [first] = items;
    if (!first) return [];
    if (key && (shape !== "Seq" || items.length === 1)) {
      info[key] = asText(shape === "date" ? asPdfDate(new Date(first.text)) : first.text);
    }
    return property(written, NAMESPACES[written.replace(/:.*/, "")] ?? "", shape, items);
  });
}

/** Such as an invoice's, or the claim of PDF/UA. */
function furtherProperties(job: Conforming, xmp: XmpProperty[]): XmpProperty[] {
  const kept = new Map<string, XmpProperty>();
  const prefixes = new Map(Object.entries(NAMESPACES).map(([prefix, namespace]) => [namespace, prefix]));
  for (const each of xmp) {
    const { namespace, name, text, xml } = each;
    const usual = usualName(each) ?? "";
    if (KNOWN[usual] || OUTDATED.test(usual) || name.startsWith("GTS_PDFX") || (isInvoiceClaim(each) && job.part < 3))
      continue;
    const isPlain = /^<[^<>\s]+( xmlns:[^<>\s]+)*(\/>|>[^<]*<\/[^<]+)$/.test(xml) && XML_NAME.test(name);
    if (!isPlain || (RESERVED.test(namespace) && !isPdfuaClaim(each)) || !/^[!-~]+$/.test(namespace)) {
      job.lose("metadata", name);
      continue;
    }
    const own = /^<([a-z][\w-]*):/i.exec(xml)?.[1] ?? "rdf";
    const isFree = !/^(x|rdf|xml.*|pdfa.*)$/.test(own) && ![...prefixes.values()].includes(own);
    const prefix = prefixes.get(namespace) ?? (isFree ? own : `own${prefixes.size}`);
    prefixes.set(namespace, prefix);
    kept.set(`${prefix}:${name}`, property(`${prefix}:${name}`, namespace, "text", [{ text: writable(text) }]));
  }
  return [...kept.values()];
}

export async function mendMetadata(job: Conforming, xmp: XmpProperty[], level: string): Promise<void> {
  const { objects } = job.pdf;
  const stated = Object.entries(objects.dict(objects.trailer["/Info"]) ?? {});
  const oldInfo = new Map(stated.map(([key, value]) => [key, textOf(objects.resolve(value))]));
  const standardKeys = Object.values(KNOWN).map(([, key]) => key);
  const info: Dict = Object.fromEntries(
    stated.filter(([key]) => oldInfo.get(key) && !standardKeys.includes(key) && !/^\/(GTS_PDFX|Trapped)/.test(key)),
  );
  const trapped = objects.resolve(objects.dict(objects.trailer["/Info"])?.["/Trapped"]);
  if (trapped === "/True" || trapped === "/False" || trapped === "/Unknown") info["/Trapped"] = trapped;
  const further = furtherProperties(job, xmp);
  const claim = Object.entries({ part: `${job.part}`, conformance: level.slice(1).toUpperCase() }).map(([name, text]) =>
    property(`pdfaid:${name}`, XMP_NAMESPACES.pdfaid, "text", [{ text }]),
  );
  objects.eachDict((dict) => {
    if (dict === objects.catalog || !objects.isStream(dict["/Metadata"])) return;
    job.lose("metadata", "the XMP of pictures and other parts");
    delete dict["/Metadata"];
  });
  await setXmp(job.pdf, [...claim, ...knownProperties(xmp, oldInfo, info), ...further, ...extensionSchemas(further)]);
  if (Object.keys(info).length > 0) objects.trailer["/Info"] = objects.add({ value: info });
  else delete objects.trailer["/Info"];
}
