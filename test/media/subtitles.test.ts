import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { restore } from "../../src/engines/ffmpeg/subtitles/literals";
import { tidy } from "../../src/engines/ffmpeg/subtitles/tidy";
import { tempDir } from "../support/folders";
import { media } from "../support/media";
import { attempt } from "../support/tools";

function file(name, content) {
  const path = join(tempDir("subtitles"), name);
  writeFileSync(path, content);
  return path;
}

async function converted(path, target, options) {
  const result = await media.convert(path, target, { options });
  return { ...result, text: readFileSync(result.output, "utf8").trim() };
}

const SRT = `1
00:00:01,000 --> 00:00:04,250
<i>Привет</i>, как у тебя дела сегодня?
a < b & {смеётся} C:\\new

2
00:00:02,500 --> 00:00:03,000
1984`;

test("overlapping cues, italics and literal marks survive a round through every format, from any encoding", async () => {
  const windows = SRT.replaceAll("\n", "\r\n");
  const cyrillic = attempt("iconv", "-t", "cp1251", file("a.srt", windows)).bytes;
  const vtt = await converted(file("a.srt", cyrillic), "vtt");
  expect(vtt.text).toBe(
    "WEBVTT\n\n00:01.000 --> 00:04.250\n<i>Привет</i>, как у тебя дела сегодня?\na &lt; b &amp; {смеётся} C:\\new\n\n00:02.500 --> 00:03.000\n1984",
  );
  const ass = await converted(vtt.output, "ass");
  expect([vtt.warnings, ass.warnings]).toEqual([[], []]);
  expect(ass.text).toContain("0:00:01.00,0:00:04.25,Default,,0,0,0,,{\\i1}Привет{\\i0}");
  expect((await converted(ass.output, "srt")).text).toBe(SRT);
  expect((await converted(file("a.srt", Buffer.from(`\ufeff${windows}`, "utf16le")), "srt")).text).toBe(SRT);
});

test("a vtt's notes, styles and ids are not taken for text, and do not end the file", async () => {
  const vtt = `WEBVTT - Title\n\nSTYLE\n::cue { color: red }\n\nNOTE secret\n\nintro\n00:01.000 --> 00:02.000 line:0
<v Ann><i.loud>Caf&#233;</i><00:00:01.500><c> time</c>\n\nNOTE more\n\n100:00:03.000 --> 100:00:04.000\n<ruby>漢<rt>kan</rt></ruby>`;
  const { text, warnings, messages } = await converted(file("a.vtt", vtt), "srt");
  expect(text).toBe(
    "1\n00:00:01,000 --> 00:00:02,000\n<i>Café</i> time\n\n2\n100:00:03,000 --> 100:00:04,000\n漢(kan)",
  );
  expect(warnings).toEqual(["styles_dropped"]);
  expect(messages[0]).toMatch(/speakers.*positions/);
});

test("a script gives its words in order, without drawings, comments or repeated layers", async () => {
  const event = (start, text, style = "Default") => `Dialogue: 0,0:00:0${start}.00,0:00:09.00,${style},,0,0,0,,${text}`;
  const script = [
    "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\nFormat: Name, Fontname, Fontsize, Bold, Italic",
    "Style: Default,Impact,60,0,0\nStyle: Thought,Impact,60,0,-1\n\n[Events]",
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text",
    event(5, "Later, maybe", "Thought"),
    event(1, "{\\an8\\blur2\\bord3}One{a note}\\N\\Ntwo"),
    event(1, "{\\pos(1,2)}One\\Ntwo"),
    event(2, "{\\p1}m 0 0 l 9 9{\\p0}"),
    event(3, "Hidden").replace("Dialogue", "Comment"),
  ];
  const { text, warnings } = await converted(file("a.ass", script.join("\n")), "srt");
  expect(text).toBe(
    "1\n00:00:01,000 --> 00:00:09,000\nOne\ntwo\n\n2\n00:00:05,000 --> 00:00:09,000\n<i>Later, maybe</i>",
  );
  expect(warnings).toEqual(["styles_dropped"]);
});

test("sloppy cues are read, an unreadable one is counted, and a file with none is refused", async () => {
  const sloppy =
    "0:0:1.5 --> 0:0:2\nOne\n\nstill one\n2\n00:00:0x,000 --> 00:00:04,000\nTwo\n3\n00:05,000-->00:06,000\nThree";
  const { text, messages } = await converted(file("a.srt", sloppy), "vtt");
  expect(text).toBe("WEBVTT\n\n00:01.500 --> 00:02.000\nOne\nstill one\n\n00:05.000 --> 00:06.000\nThree");
  expect(messages).toEqual([expect.stringContaining("2 of 3")]);
  await expect(converted(file("a.srt", "Just words"), "vtt")).rejects.toMatchObject({ code: "nothing_to_convert" });
});

test("escaped text in a vtt comes back as it was, whatever it spells", () => {
  const words = fc.array(fc.constantFrom("<i>", "&amp;", "{\\an8}", "\\N", "-->", "é", "x", "<", "}"), {
    minLength: 1,
  });
  const check = fc.property(words, (parts) => {
    const text = parts.join("");
    const tidied = tidy(`WEBVTT\n\n00:01.000 --> 00:02.000\n${Bun.escapeHTML(text)}\n`, "vtt", "srt");
    expect([tidied.cues, restore(tidied.text, "srt").split("\n")[3]]).toEqual([1, text]);
  });
  fc.assert(check, { seed: 1, numRuns: 200 });
});
