import { descendants, parseXml } from "../../../readers/xml-tree";
import { settingOf } from "./docx-hidden";

const LIST_REFERENCE = /(<w:numId w:val=")(\d+)/g;

/**
 * In Word, lists with one definition share their count until one of them restarts it. The library counts each by
 * itself, and would begin again at 1. So a list that only carries on gets the id of the one that it continues.
 */
export function withSharedCounts(body: string, numberingXml: string): string {
  if (!body.includes("<w:numId")) return body;
  const lists = descendants(parseXml((numberingXml.match(/<w:num\s.*?<\/w:num>/gs) ?? []).join("")), "w:num");
  const byId = new Map(lists.map((list) => [list.attribs["w:numId"], list]));
  const runningByDefinition = new Map<string | undefined, string>();
  return body.replace(LIST_REFERENCE, (reference, start: string, id: string) => {
    const list = byId.get(id);
    if (!list) return reference;
    const definition = settingOf(list, "w:abstractNumId");
    const hasOwnSettings = descendants(list, "w:lvlOverride").length > 0;
    if (hasOwnSettings || !runningByDefinition.has(definition)) runningByDefinition.set(definition, id);
    return start + runningByDefinition.get(definition);
  });
}
