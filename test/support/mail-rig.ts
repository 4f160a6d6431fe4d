import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeHTML } from "entities";
import { RENDER_MAIL } from "../../src/catalog/operations/mail";
import { engineRig } from "./converter";
import { tempDir } from "./folders";

/** Runs mail.render alone, on mails of one format that are given as their content. */
export async function mailRig(format) {
  const rig = await engineRig();
  const folder = tempDir("mail");
  let count = 0;

  function write(content) {
    const path = join(folder, `mail-${count++}.${format}`);
    writeFileSync(path, content);
    return path;
  }

  async function render(content, options = {}) {
    const seen = { warnings: [], messages: [], scanned: [] };
    const stage = { operation: RENDER_MAIL, options: { attachments: "list", ...options } };
    const [{ path }, ...files] = await rig.engines.run(stage, [{ path: write(content), name: "mail", format }], {
      workDir: rig.scratch.create("job"),
      signal: new AbortController().signal,
      progress() {},
      warn(code, message) {
        seen.warnings.push(code);
        seen.messages.push(message);
      },
      isScanning: async () => true,
      scan: async (scanned) => void seen.scanned.push(readFileSync(scanned)),
    });
    const page = readFileSync(path, "utf8");
    const words = page
      .slice(page.indexOf("<body>"))
      .replaceAll("<br>", " ")
      .replace(/<[^>]*>/g, "");
    return { ...seen, page, files, text: decodeHTML(words).replace(/\s+/g, " ").trim() };
  }

  return { rig, folder, write, render };
}
