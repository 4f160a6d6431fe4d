import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { engineRig } from "../support/converter";
import { documents } from "../support/document";
import { tempDir } from "../support/folders";
import { tool } from "../support/tools";

function written(name, text) {
  const path = join(tempDir("fonts"), name);
  writeFileSync(path, text);
  return path;
}

test("the world's scripts and emoji are drawn, with no warning", async () => {
  const { output, warnings } = await documents.convert(
    written("a.md", "- Größe 東京 한국 العربية हिन्दी ไทย 😀 ❤️"),
    "pdf",
  );
  expect(warnings).toEqual([]);
  expect(tool("pdffonts", output)).toContain("Symbola");
});

test.each([
  ["a.txt", "\u{30000}\u{30001}", "U+30000"],
  ["a.txt", "\uf523", "U+F523"],
  ["a.csv", "\u{30000}\u{30001}", "U+30001"],
])("in %s, text that no font can draw is named", async (name, text, named) => {
  const { warnings, messages } = await documents.convert(written(name, `name,sign\none,${text}\n`), "pdf");
  expect([warnings, messages[0]]).toEqual([["font_missing"], expect.stringContaining(named)]);
});

test("a font in font_dir is used", async () => {
  const folder = tempDir("extra");
  const font = tool("fc-match", "--format", "%{file}", "Liberation Mono");
  // The same font under a name that the system does not have, in both encodings of its name table.
  const wide = (text) => Buffer.from(text, "utf16le").swap16().toString("latin1");
  const bytes = Buffer.from(await Bun.file(font).bytes()).toString("latin1");
  const renamed = bytes.replaceAll("Liberation", "Housestyle").replaceAll(wide("Liberation"), wide("Housestyle"));
  writeFileSync(join(folder, "own.ttf"), Buffer.from(renamed, "latin1"));

  const rig = await engineRig({ workers: { document: { font_dir: folder } } });
  const { output } = await rig.convert(written("a.rtf", "{\\rtf1{\\fonttbl{\\f0 Housestyle Mono;}}\\f0 Hello}"), "pdf");
  expect(tool("pdffonts", output)).toContain("HousestyleMono");
  await rig.engines.close();
});
