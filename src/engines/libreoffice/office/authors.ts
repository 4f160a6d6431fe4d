import { readFileSync, writeFileSync } from "node:fs";
import { unzipSync, type Zippable, zipSync } from "fflate";
import type { WorkerJob } from "../../../system/own-workers";

type Rule = [part: RegExp, name: RegExp];

/** Where LibreOffice writes who made a comment or a tracked change. The second group is the name. */
const RULES: Rule[] = [
  [/^word\/.*\.xml$/, /(<w\d*:\w+ (?:[^<>]* )?w\d*:author=")([^"]*)/g],
  [/^word\/comments\.xml$/, /(<w:comment (?:[^<>]* )?w:initials=")([^"]*)/g],
  [/^xl\/comments\d*\.xml$/, /(<author>)([^<]*)/g],
  [/^xl\/revisions\/(revisionHeaders|userNames)\.xml$/, /( (?:userName|name)=")([^"]*)/g],
  [/^ppt\/commentAuthors\.xml$/, /( (?:name|initials)=")([^"]*)/g],
  [/(^|\/)(content|styles)\.xml$/, /(<(?:dc:creator|meta:creator-initials|(?:text|loext):sender-initials)>)([^<]*)/g],
  [/(^|\/)settings\.xml$/, /(config:name="PrinterName" config:type="string">)([^<]*)/g],
];

/** Each person becomes a number, so that a reader can still tell reviewers apart. */
function aliases(): (name: string) => string {
  const known = new Map<string, string>();
  return (name) => {
    if (name && !known.has(name)) known.set(name, `Author ${known.size + 1}`);
    return known.get(name) ?? "";
  };
}

function anonymousPackage(bytes: Buffer): Uint8Array {
  const alias = aliases();
  const parts: Zippable = {};
  for (const [path, content] of Object.entries(unzipSync(bytes))) {
    let result = Buffer.from(content.buffer, content.byteOffset, content.length);
    for (const [, pattern] of RULES.filter(([part]) => part.test(path))) {
      const text = result.toString().replace(pattern, (_, lead: string, name: string) => {
        return /(initials(="|>)|"string">)$/.test(lead) ? lead : lead + alias(name);
      });
      result = Buffer.from(text);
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
export async function removeAuthors(job: WorkerJob, { rtf }: { rtf: boolean }): Promise<null> {
  writeFileSync(job.output, (rtf ? anonymousRtf : anonymousPackage)(readFileSync(job.input)));
  return null;
}
