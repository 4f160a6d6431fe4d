import { option } from "./spec";

export const IMAGES = option({
  key: "images",
  label: "Keep pictures",
  group: "Output",
  help: "Only in a job: gives the pictures as further files, which the Markdown names.",
  jobOnly: true,
  type: "boolean",
  default: "false",
});

export const FOR_MARKDOWN = option({
  key: "for_markdown",
  label: "For Markdown",
  group: "Output",
  help: "A form feed ends each page of the text, and the chosen pages follow it as a PDF.",
  type: "boolean",
  default: "false",
});

/** Only plans set it. */
export const SHOWN_ONLY = option({
  key: "shown_only",
  label: "Only what is shown",
  group: "Output",
  help: "Removes a presentation's hidden shapes and layers, for a result that is only read.",
  type: "boolean",
});
