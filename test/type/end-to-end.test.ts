import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { FORMATS } from "../../src/catalog/formats";
import { standardLocked } from "../document/office-locks";
import { fileAt } from "../support/client";
import { tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { runBinary, sharedService } from "../support/service";
import { SEVEN_ZIP, tool } from "../support/tools";

const service = await sharedService();
const user = await service.user();
const ANY = "application/octet-stream";

/** The parts of three split archives. One part of each 7z holds noise, and the other text. */
function splitArchives() {
  const folder = tempDir();
  const at = (name) => join(folder, name);
  writeFileSync(at("noise"), randomBytes(150_000));
  writeFileSync(at("words"), "Some plain words.\n".repeat(9000));
  tool("zip", "-qj0", "-s", "64k", at("a.zip"), at("noise"));
  tool("zip", "-qj0", "-s", "64k", at("text.zip"), at("words"));
  tool(SEVEN_ZIP, "a", "-v64k", at("a.7z"), at("noise"));
  tool(SEVEN_ZIP, "a", "-mx0", "-v64k", at("text.7z"), at("words"));
  const rar = readFileSync(samplePath("rar"));
  const isVolume = 1;
  rar[10] |= isVolume;
  rar.writeUInt16LE(crc32(rar.subarray(9, 20)) & 0xffff, 7);
  writeFileSync(at("a.part2.rar"), rar);
  return at;
}

const partAt = splitArchives();

/** The message of whichever comes first: a refused upload, a refused order or a failed job. */
async function refusalOf(file) {
  const stored = await user.finalize(await user.stage(file), file);
  if (stored.status !== 201) return stored.text;
  const ordered = await user.submit({
    input_file_id: stored.json.id,
    target_format: "tar",
    preset: { id: "standard" },
  });
  return ordered.status === 202 ? (await user.ended(ordered.json.id)).error_message : ordered.text;
}

test.each([
  ["a.z01", "zip"],
  ["a.z02", "zip"],
  ["text.z02", "zip"],
  ["a.7z.002", "7z"],
  ["text.7z.002", "7z"],
  ["a.part2.rar", "rar"],
])("%s is named as part of a split archive", async (name, format) => {
  for (const declared of [ANY, FORMATS[format].mime]) {
    expect(await refusalOf(fileAt(partAt(name), declared))).toContain("split archive");
  }
  const { code, err } = await runBinary(["convert", partAt(name), "--to", "tar"]);
  expect(err).toContain("split archive");
  expect(code).not.toBe(0);
});

test("a docx in Office's standard encryption is a docx, and opens with its password", async () => {
  const bytes = standardLocked(readFileSync(samplePath("docx")), "sésame");
  expect((await user.upload({ name: "a.docx", mime: ANY, bytes })).mime_type).toBe(FORMATS.docx.mime);
  const file = await user.upload({ name: "upload", mime: FORMATS.docx.mime, bytes });
  expect(file.mime_type).toBe(FORMATS.docx.mime);
  const convert = (input_password) =>
    user.convert({
      input_file_id: file.id,
      target_format: "txt",
      preset: { id: "standard" },
      options: { input_password },
    });
  expect((await convert("other")).error_code).toBe("wrong_password");
  expect(readFileSync(await user.save(await convert("sésame")), "utf8")).toContain("Quarterly");
});
