import { closeSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { parse, TomlError } from "smol-toml";
import { errnoOf } from "../core/errors";
import { nearest, quoted } from "../core/spelling";
import { MB } from "../core/units";
import { acceptedKeys, type GivenSetting } from "./settings";

const READ_FAULTS: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "does not exist",
  EISDIR: "is a folder",
  EACCES: "may not be read by this user",
};

/** Reads a config or secret file, which may be a pipe, or says why it cannot. */
export function readSmallText(path: string): { text: string } | { fault: string } {
  const buffer = Buffer.allocUnsafe(MB + 1);
  let length = 0;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    for (let count = 1; count > 0 && length <= MB; length += count) {
      count = readSync(descriptor, buffer, length, buffer.length - length, null);
    }
  } catch (error) {
    return { fault: READ_FAULTS[errnoOf(error) ?? ""] ?? `cannot be read (${errnoOf(error)})` };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  if (length > MB) return { fault: "is larger than 1 MB" };
  const bytes = buffer.subarray(0, length);
  const mark = bytes.toString("hex", 0, 2);
  // PowerShell writes UTF-16. The decoder drops the byte order mark of each encoding.
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
  return { text: new TextDecoder(encoding as Bun.Encoding).decode(bytes) };
}

function syntaxFault(error: TomlError, text: string): string {
  // The rest of the parser's message quotes the nearby lines, which may hold a secret.
  const reason = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
  const line = text.split("\n")[error.line - 1] ?? "";
  let fix = 'Write each line as [section], key = "text", key = 1 or key = true.';
  if (/redefine/.test(reason ?? "")) fix = "Give each key and each section once.";
  else if (/[“”‘’]/.test(line)) fix = "Use straight quotes.";
  else if (/escape/.test(reason ?? "")) fix = "Put text that has a backslash in single quotes.";
  else if (/\u00a0/.test(line)) fix = "Replace the no-break space with an ordinary one.";
  return `line ${error.line}, column ${error.column}: not valid TOML (${reason}). ${fix}`;
}

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

const lastPart = (key: string): string => key.slice(key.lastIndexOf(".") + 1);
const parentOf = (key: string): string => key.slice(0, Math.max(0, key.lastIndexOf(".")));

/** Tries the right name in a wrong section, then a misspelling in the right one, then both mistakes together. */
function likelyMeant(section: string, name: string, known: string[]): string[] {
  const named = (wanted: string | undefined, keys: string[]): string[] =>
    keys.filter((key) => lastPart(key) === wanted);
  const siblings = known.filter((key) => parentOf(key) === section);
  const below = known.filter((key) => key.startsWith(`${section}.`));
  const whole = nearest(name, known);
  const guesses = [
    named(name, below),
    named(name, known),
    named(nearest(name, siblings.map(lastPart)), siblings),
    named(nearest(name, known.map(lastPart)), known),
    known.filter((key) => key === whole),
  ];
  return guesses.find((keys) => keys.length > 0) ?? [];
}

function adviceFor(section: string, name: string, known: string[], kind: "key" | "section"): string {
  const meant = likelyMeant(section, name, known);
  const [first] = meant;
  if (first === undefined) {
    const siblings = known.filter((key) => parentOf(key) === section).map(lastPart);
    return siblings.length > 0 ? `The ${kind}s here are ${siblings.join(", ")}.` : "Remove it.";
  }
  const question = `Did you mean ${meant.join(" or ")}?`;
  if (kind === "section" || meant.length > 1 || parentOf(first) === section) return question;
  return `${question} It belongs ${parentOf(first) === "" ? "above the first section" : `under [${parentOf(first)}]`}.`;
}

/** What a config file sets. `given` is null if it is not TOML, as nothing is then known of its keys. */
export function readConfigText(text: string, file: string): { given: GivenSetting[] | null; faults: string[] } {
  const keys = acceptedKeys();
  const sections = [...new Set([...keys.keys()].flatMap((key) => [parentOf(parentOf(key)), parentOf(key)]))].filter(
    Boolean,
  );
  const given: GivenSetting[] = [];
  const faults: string[] = [];

  function visit(table: Record<string, unknown>, section: string): void {
    for (const [name, raw] of Object.entries(table)) {
      const part = /^[\w-]{1,80}$/.test(name) ? name : quoted(name);
      const key = section === "" ? part : `${section}.${part}`;
      const accepted = keys.get(key);
      if (accepted) given.push({ ...accepted, raw, label: key, folder: dirname(file) });
      else if (sections.includes(key)) {
        if (isTable(raw)) visit(raw, key);
        else faults.push(`${key} is a section. Write [${key}] on a line of its own, with its keys below it.`);
      } else {
        const kind = isTable(raw) ? "section" : "key";
        const known = isTable(raw) ? sections : [...keys.keys()];
        faults.push(`${key} is not a ${kind}. ${adviceFor(section, name, known, kind)}`);
      }
    }
  }

  try {
    visit(parse(text), "");
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { given: null, faults: [syntaxFault(error, text)] };
  }
  return { given, faults };
}
