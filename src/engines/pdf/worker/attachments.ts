import type { Dict, Objects, Value } from "./objects";
import { asText, asUtf16, textOf } from "./strings";

/** `specification` is PDF's word for the record of one attached file. */
export type Attachment = { key: string; specification: Value };

/** The files that are attached to the document as a whole. */
export function listAttachments(objects: Objects): Attachment[] {
  const attachments: Attachment[] = [];
  const nodes = new Set([objects.dict(objects.dict(objects.catalog["/Names"])?.["/EmbeddedFiles"])]);
  for (const node of nodes) {
    for (const kid of objects.list(node?.["/Kids"])) nodes.add(objects.dict(kid));
    const pairs = objects.list(node?.["/Names"]);
    for (let at = 0; at + 1 < pairs.length; at += 2) {
      attachments.push({ key: textOf(objects.resolve(pairs[at])), specification: pairs[at + 1] ?? null });
    }
  }
  return attachments;
}

/** The name that a reader shows. */
export function attachmentName(objects: Objects, { key, specification }: Attachment): string {
  const record = objects.dict(specification);
  return textOf(objects.resolve(record?.["/UF"] ?? record?.["/F"])) || key;
}

/** Readers search the keys by halving. Some compare their bytes and some their text, so all get one encoding. */
export function setAttachments(objects: Objects, attachments: readonly Attachment[]): void {
  const encode = attachments.every(({ key }) => /^[ -~]*$/.test(key)) ? asText : asUtf16;
  const sorted = attachments.toSorted((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  const names: Dict = objects.dict(objects.catalog["/Names"]) ?? {};
  const tree = { "/Names": sorted.flatMap(({ key, specification }) => [encode(key), specification]) };
  objects.catalog["/Names"] = { ...names, "/EmbeddedFiles": objects.add({ value: tree }) };
}
