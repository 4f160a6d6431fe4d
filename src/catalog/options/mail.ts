import { option } from "./spec";

const COMMON = { key: "attachments", label: "Attachments", group: "Output", type: "enum", default: "list" } as const;

export const ATTACHMENTS = option({
  ...COMMON,
  help: "A mail's attachments are listed by name. embed also puts them into the PDF as files, and append adds their pages.",
  values: ["list", "embed", "append"],
});

/** For a target that is made of pages, but cannot hold files. */
export const ATTACHMENTS_AS_PAGES = option({
  ...COMMON,
  help: "A mail's attachments are listed by name. append also adds their pages.",
  values: ["list", "append"],
});
