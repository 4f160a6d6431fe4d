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

export const MARKDOWN_OPERATIONS = [RENDER_MARKDOWN] as const;
