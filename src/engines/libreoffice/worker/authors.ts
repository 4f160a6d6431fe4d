import { readFileSync, writeFileSync } from "node:fs";
import { type Zippable, zipSync } from "fflate";
import { editXml, type XmlElement } from "../../../readers/xml";
import type { WorkerJob } from "../../../system/own-workers";
import { readParts } from "./packages";

type Alias = (name: string) => string;

/** Where a kind of part says who made a comment or a tracked change. Names get an alias, and the rest is erased. */
type Rule = {
  part: RegExp;
  /** A part that holds none of these words need not be parsed. */
  words: string[];
  nameAttribute?: RegExp;
  erasedAttribute?: RegExp;
  nameElement?: string;
  isErased?(element: XmlElement): boolean;
};

const RULES: Rule[] = [
  {
    part: /^word\/.*\.xml$/,
    words: [":author=", ":initials="],
    nameAttribute: /^w\d*:author$/,
    erasedAttribute: /^w:initials$/,
  },
  { part: /^xl\/comments\d*\.xml$/, words: ["<author>"], nameElement: "author" },
  {
    part: /^xl\/revisions\/(revisionHeaders|userNames)\.xml$/,
    words: ["userName=", "name="],
    nameAttribute: /^(userName|name)$/,
  },
  {
    part: /^ppt\/commentAuthors\.xml$/,
    words: ["name=", "initials="],
    nameAttribute: /^name$/,
    erasedAttribute: /^initials$/,
  },
  {
    part: /(^|\/)(content|styles)\.xml$/,
    words: ["<dc:creator>", "-initials>"],
    nameElement: "dc:creator",
    isErased: ({ name }) => /^(meta:creator|text:sender|loext:sender)-initials$/.test(name),
  },
  {
    part: /(^|\/)settings\.xml$/,
    words: ["PrinterName"],
    isErased: ({ attributes }) => attributes["config:name"] === "PrinterName",
  },
];

/** Each person becomes a number, so that a reader can still tell reviewers apart. */
function aliases(): Alias {
  const known = new Map<string, string>();
  return (name) => {
    if (name && !known.has(name)) known.set(name, `Author ${known.size + 1}`);
    return known.get(name) ?? "";
  };
}

function anonymousXml(xml: string, rule: Rule, alias: Alias): string {
  return editXml(xml, {
    attribute(_element, name, value) {
      if (rule.nameAttribute?.test(name)) return alias(value);
      return rule.erasedAttribute?.test(name) ? "" : undefined;
    },
    text(element, text) {
      if (element.name === rule.nameElement) return alias(text);
      return rule.isErased?.(element) ? "" : undefined;
    },
  });
}

async function anonymousPackage(input: string): Promise<Uint8Array> {
  const alias = aliases();
  const parts: Zippable = {};
  for (const [path, content] of await readParts(input)) {
    let result = content;
    for (const rule of RULES) {
      const applies = rule.part.test(path) && rule.words.some((word) => content.includes(word));
      if (applies) result = Buffer.from(anonymousXml(result.toString(), rule, alias));
    }
    // ODF requires that `mimetype` is stored, and pictures are packed already.
    parts[path] = [result, { level: /^mimetype$|\/$|\.(png|jpe?g|gif|mp[34])$/i.test(path) ? 0 : 6 }];
  }
  return zipSync(parts);
}

function anonymousRtf(bytes: Buffer): Uint8Array {
  const alias = aliases();
  const text = bytes
    .toString("latin1")
    .replace(/(\{\\\*\\atnauthor )((?:\\.|[^\\{}])*)/g, (_, lead: string, name: string) => lead + alias(name))
    .replace(/(\{\\\*\\atnid )(?:\\.|[^\\{}])*/g, "$1")
    .replace(/(\{\\\*\\revtbl\s*)((?:\{(?:\\.|[^\\{}])*\}\s*)*)/g, (_, lead: string, table: string) => {
      return lead + table.replace(/\{((?:\\.|[^\\{}])*);\}/g, (_entry, name: string) => `{${alias(name)};}`);
    });
  return Buffer.from(text, "latin1");
}

/** Works on the saved file, because UNO cannot change the author of a tracked change or of a cell's note. */
export async function removeAuthors(job: WorkerJob, { rtf }: { rtf: boolean }): Promise<void> {
  writeFileSync(job.output, rtf ? anonymousRtf(readFileSync(job.input)) : await anonymousPackage(job.input));
}
