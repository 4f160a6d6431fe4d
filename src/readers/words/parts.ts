import { posix } from "node:path";
import { xmlReader } from "../xml";
import { type ZipEntry, zipFileEntries } from "../zip";
import type { Reading } from "./reading";

export type Element = { name: string; attributes: Record<string, string>; children: (Element | string)[] };

/** Takes XML that may be cut off. The element that comes back stands above the document's root. */
export function parseTree(xml: string): Element {
  const top: Element = { name: "", attributes: {}, children: [] };
  const open = [top];
  xmlReader({
    open({ name, attributes }) {
      const element = { name, attributes, children: [] };
      open.at(-1)?.children.push(element);
      open.push(element);
    },
    close: () => void open.pop(),
    text: (text) => void open.at(-1)?.children.push(text),
  }).write(xml);
  return top;
}

export function child(parent: Element | undefined, name: string): Element | undefined {
  return parent?.children.find((each): each is Element => typeof each !== "string" && each.name === name);
}

/** The outermost elements of that name, at any depth. */
export function findAll(parent: Element | undefined, name: string, found: Element[] = []): Element[] {
  for (const each of parent?.children ?? []) {
    if (typeof each === "string") continue;
    if (each.name === name) found.push(each);
    else findAll(each, name, found);
  }
  return found;
}

export function textOf(node: Element | string | undefined, separator = ""): string {
  if (typeof node !== "object") return node ?? "";
  return node.children.map((each) => textOf(each, separator)).join(separator);
}

export type Relation = { type: string; part: string };

/** The parts of a zip. A part that is absent reads as empty. */
export type Parts = {
  names: string[];
  text(name: string | undefined): Promise<string>;
  tree(name: string | undefined): Promise<Element>;
  /** What an OOXML part refers to, by id. */
  relations(name: string): Promise<Map<string, Relation>>;
};

/** All parts together may be this many times as long as one. */
const PARTS_AT_LIMIT = 4;

/** Reads at most `limit` bytes of a part, and notes in `reading` when it stops short. */
export async function openParts(path: string, limit: number, reading: Reading): Promise<Parts> {
  const entries = new Map<string, ZipEntry>();
  for await (const entry of zipFileEntries(path)) entries.set(entry.name, entry);
  let left = limit * PARTS_AT_LIMIT;

  async function text(name: string | undefined): Promise<string> {
    const entry = entries.get(name ?? "");
    if (!entry) return "";
    const allowed = Math.min(limit, left);
    if (entry.size > allowed) reading.isPartial = true;
    if (allowed === 0) return "";
    const chunks: Buffer[] = [];
    let length = 0;
    for await (const chunk of entry.content()) {
      chunks.push(chunk);
      length += chunk.length;
      if (length > allowed) break;
    }
    const bytes = Buffer.concat(chunks, Math.min(length, allowed));
    left -= bytes.length;
    return bytes.toString(bytes[0] === 0xff ? "utf16le" : "utf8");
  }

  const tree = async (name: string | undefined): Promise<Element> => parseTree(await text(name));

  async function relations(name: string): Promise<Map<string, Relation>> {
    const folder = posix.dirname(name);
    const listed = findAll(await tree(`${folder}/_rels/${posix.basename(name)}.rels`), "Relationship");
    return new Map(
      listed.map(({ attributes: { Id = "", Type = "", Target = "" } }) => [
        Id,
        { type: posix.basename(Type), part: posix.resolve("/", folder, Target).slice(1) },
      ]),
    );
  }

  return { names: [...entries.keys()], text, tree, relations };
}

export function partsOfType(relations: Map<string, Relation>, type: string): string[] {
  return [...relations.values()].filter((relation) => relation.type === type).map(({ part }) => part);
}
