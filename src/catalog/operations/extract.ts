import { IMAGES } from "../options/extract";
import { targetOption } from "../options/spec";
import { ENCODING } from "../options/text";
import { operation } from "./operation";

const BUILT_IN = { family: "document", needs: () => [] } as const;

const TO = targetOption(["md", "txt"]);

/**
 * Writes the content of a docx, pptx, ods, page, UTF-8 CSV or plain text as Markdown or text.
 * It also takes the text of a PDF, followed by that PDF.
 */
export const EXTRACT_CONTENT = operation({
  ...BUILT_IN,
  id: "extract.content",
  options: [TO, IMAGES, ENCODING],
  gathers: true,
  produces: (_, { to }) => to,
});

/** The same for a docx or pptx, unless LibreOffice must first unlock, complete or judge it. */
export const EXTRACT_DIRECTLY = operation({
  ...BUILT_IN,
  id: "extract.directly",
  options: [TO, IMAGES],
  isShortcut: true,
  produces: (input) => input,
});

export const EXTRACT_OPERATIONS = [EXTRACT_CONTENT, EXTRACT_DIRECTLY] as const;
