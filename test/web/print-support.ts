import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../support/folders";
import { tool } from "../support/tools";

export function written(content, name = "page.html") {
  const path = join(tempDir("page"), name);
  writeFileSync(path, content);
  return path;
}

export const textOf = (pdf) => tool("pdftotext", "-layout", pdf, "-").replace(/\s+/g, " ").trim();
