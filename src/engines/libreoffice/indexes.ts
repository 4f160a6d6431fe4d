import { join } from "node:path";
import type { RunContext } from "../../catalog/engine";
import { type OpenDocument, storeAs } from "./document";
import { exportFilter } from "./formats";
import { reload } from "./open";
import { indexed, type Uno, type UnoObject } from "./uno";

// An index is any list that Writer builds from the text: the contents, a list of figures, or one of keywords.

const HEADING_LEVELS = 9;

/** Word knows its heading styles by name, so a script need not give them the outline level that LibreOffice goes by. */
export async function giveHeadingsLevels({ uno, document }: OpenDocument): Promise<void> {
  const styles = await uno.call(await uno.get(document, "StyleFamilies"), "getByName", "ParagraphStyles");
  for (let level = 1; level <= HEADING_LEVELS; level++) {
    const style = await uno.call(styles, "getByName", `Heading ${level}`);
    if ((await uno.get<number>(style, "OutlineLevel")) === 0) await uno.set(style, "OutlineLevel", level);
  }
}

/** An index's text without its title. */
export async function entriesOf(uno: Uno, index: UnoObject): Promise<string> {
  const text = await uno.call<string>(await uno.call(index, "getAnchor"), "getString");
  return text.replace(await uno.get<string>(index, "Title"), "").trim();
}

async function indexesOf({ uno, document }: OpenDocument): Promise<UnoObject[]> {
  return Array.fromAsync(indexed(uno, await uno.call(document, "getDocumentIndexes")));
}

const lettersOf = (text: string): string => text.replace(/\P{L}/gu, "");

/** An update cannot be undone, so it is tried on a copy. Gives the letters of each index that it leaves with entries. */
async function tryUpdates(context: RunContext, open: OpenDocument): Promise<Set<string>> {
  const { uno } = open;
  const path = join(context.workDir, "trial.odt");
  const FilterName = exportFilter("text", "odt");
  await storeAs(open, { FilterName }, path);
  const trial = { ...open, replaced: [] };
  await reload(trial, path, FilterName);
  open.replaced.push(trial.document);
  const survivors = new Set<string>();
  for (const index of await indexesOf(trial)) {
    const before = await entriesOf(uno, index);
    await uno.call(index, "update");
    const after = await entriesOf(uno, index);
    // An emptied index may still hold its heading.
    const hasEntries = /[\d\t\n]/.test(after) || !before.includes(after);
    if (hasEntries || before === after) survivors.add(lettersOf(before));
  }
  return survivors;
}

/** Rebuilds every index, but none that would lose all its entries. Returns the text that was replaced. */
export async function updateIndexes(context: RunContext, open: OpenDocument): Promise<string> {
  const { uno } = open;
  const indexes = await indexesOf(open);
  if (indexes.length === 0) return "";
  await giveHeadingsLevels(open);
  const survivors = await tryUpdates(context, open);
  const replaced = new Map<UnoObject, string>();
  for (const index of indexes) {
    const entries = await entriesOf(uno, index);
    if (survivors.has(lettersOf(entries))) replaced.set(index, entries);
  }
  // An index that has grown pushes the headings to later pages, so it is filled twice.
  for (const index of [...replaced.keys(), ...replaced.keys()]) await uno.call(index, "update");
  if (replaced.size < indexes.length) {
    const kept = `${indexes.length - replaced.size} of ${indexes.length}`;
    context.warn("index_not_updated", `Indexes are left as they were, as the text marks nothing for them: ${kept}.`);
  }
  return [...replaced.values()].join("\n");
}
