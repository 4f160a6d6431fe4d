import { serveFunctions } from "../../../system/own-workers";
import { readEpubFacts, unpackEpub } from "./epub";
import { prepareOfficeXml, unpackMhtml } from "./exports";
import { hasText, preparePage, preparePlainText } from "./prepare";
import { standaloneHtml } from "./standalone";

const FUNCTIONS = {
  prepareOfficeXml,
  unpackMhtml,
  unpackEpub,
  readEpubFacts,
  hasText,
  preparePage,
  preparePlainText,
  standaloneHtml,
};

export type TextFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
