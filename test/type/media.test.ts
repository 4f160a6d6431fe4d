import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FORMATS } from "../../src/catalog/formats";
import { fileSource } from "../../src/core/file-source";
import { tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { detectorRig } from "./rig";

const { detectType } = await detectorRig();

function detect(content, declared, name = "file") {
  const path = join(tempDir(), "file");
  writeFileSync(path, content);
  return detectType(fileSource(path, Bun.file(path).size), declared, name);
}

const accepted = (id) => ({ mime: FORMATS[id].mime, matches: true });

test.each(["srt", "vtt", "ass"])("%s is known by its content, and may be declared as text", async (id) => {
  const text = readFileSync(samplePath(id), "utf8");
  for (const content of [text, Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")]) {
    for (const declared of ["text/plain", "application/octet-stream", "application/x-subrip", "text/vtt"]) {
      expect(await detect(content, declared)).toEqual(accepted(id));
    }
  }
});

test("a text that only quotes a cue stays text", async () => {
  const text = `A cue looks like this:\n\n${readFileSync(samplePath("srt"), "utf8")}`;
  expect(await detect(text, "text/plain", "notes.txt")).toEqual(accepted("txt"));
  expect(await detect(text, "text/plain", "film.srt")).toEqual(accepted("srt"));
});

test("mp2 and mp3 are told by their frames, and each may be declared as the other", async () => {
  const mp2 = readFileSync(samplePath("mp2"));
  expect(await detect(mp2, "audio/mpeg", "a.mp3")).toEqual(accepted("mp2"));
  expect(await detect(mp2.subarray(100), "audio/mpeg")).toEqual(accepted("mp2"));
  expect(await detect(readFileSync(samplePath("mp3")), "audio/mp2", "a.mp2")).toEqual(accepted("mp3"));
});
