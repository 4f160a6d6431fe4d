import { ENCODING, FOR_OFFICE } from "../options/text";
import { operation } from "./operation";

/** Turns Markdown into one UTF-8 page that holds its styles and fonts. Its pictures stay links. */
export const RENDER_MARKDOWN = operation({
  id: "markdown.render",
  family: "document",
  options: [ENCODING, FOR_OFFICE],
  produces: () => "html",
  needs: () => [],
});

/** Puts the job's Markdown assets into an HTML page, in the places that the page marks. */
export const FILL_TEMPLATE = operation({
  id: "markdown.fill_template",
  family: "document",
  options: [ENCODING],
  produces: () => "html",
  needs: () => [],
});

export const MARKDOWN_OPERATIONS = [RENDER_MARKDOWN, FILL_TEMPLATE] as const;
