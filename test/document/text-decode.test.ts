import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { encodingNamed } from "../../src/catalog/options/text";
import { decodeText } from "../../src/readers/decode-text";
import { tempDir } from "../support/folders";

const path = join(tempDir("decode"), "input");
const SEEDED = { seed: 7, numRuns: 150 };

function encode(text, encoding) {
  const result = Bun.spawnSync(["iconv", "-f", "utf-8", "-t", encoding], { stdin: Buffer.from(text) });
  expect(result.exitCode).toBe(0);
  return result.stdout;
}

async function read(bytes, encoding?) {
  writeFileSync(path, bytes);
  return (await Array.fromAsync((await decodeText(path, encoding)).chunks)).join("");
}

const SAMPLES = {
  cp1252: [
    "café",
    "Größe",
    "5 €",
    "20 °C, 3 m², ½",
    "São João, informações",
    "“It’s” – fine…",
    "Søren;Michèle;José;Müller;Ibáñez;Åsa;Niccolò;François",
    "ÄÖÜ äöüß",
    "l’été à Noël",
    "Þórður á Íslandi",
    "5µm, £20, nº 3",
  ],
  cp1251: ["Привет, мир", "name;city\nИван;Москва", "ИТОГО ЗА МЕСЯЦ", "Київ є столицею України"],
  "koi8-r": ["Привет, это простой текст"],
  cp866: ["Привет, это простой текст"],
  cp1250: [
    "Příliš žluťoučký kůň úpěl ďábelské ódy",
    "Zażółć gęślą jaźń",
    "Łódź;Wrocław",
    "Jiří Dvořák, město Děčín",
    "Árvíztűrő tükörfúrógép, első idő",
  ],
  "iso-8859-2": ["Zażółć gęślą jaźń", "Příliš žluťoučký kůň úpěl ďábelské ódy"],
  cp1253: ["Καλημέρα κόσμε, τι κάνεις"],
  cp1254: ["Işık ve yağmur, çalışkan öğrenci"],
  cp1255: ["שלום עולם, מה שלומך היום"],
  cp1256: ["مرحبا بالعالم، كيف حالك اليوم"],
  cp932: ["こんにちは、世界", "名前,住所\n山田太郎,東京都"],
  "euc-jp": ["これは日本語の文章です。"],
  gbk: ["你好，世界。这是一个测试", "姓名,城市\n张三,北京"],
  big5: ["你好，世界。這是一個測試"],
  "euc-kr": ["안녕하세요 세계", "이름,도시\n김철수,서울"],
  "utf-16le": ["Größe", "Привет мир", "plain"],
  "utf-16be": ["Größe 😀 text"],
  "utf-32le": ["Größe 😀"],
  "utf-32be": ["Größe 😀"],
};

test.each(Object.entries(SAMPLES).flatMap(([name, texts]) => texts.map((text) => [name, text])))(
  "detects %s: %j",
  async (encoding, text) => {
    expect(await read(encode(text, encoding))).toBe(text);
  },
);

test("any text with a mark comes back, across chunk ends", () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: "grapheme" }),
      fc.integer({ min: 0, max: 8 }),
      fc.constantFrom("utf8", "utf16le"),
      async (tail, short, encoding) => {
        const text = "a".repeat(65_535 - short) + tail;
        expect(await read(Buffer.from(`\uFEFF${text}`, encoding))).toBe(text);
      },
    ),
    SEEDED,
  ));

test("a few Western accents stay Western", () => {
  const word = fc.tuple(
    fc.stringMatching(/^[A-Z][a-z]{0,5}$/),
    fc.constantFrom(..."àáâäåçèéêëíñóôöøúüß"),
    fc.stringMatching(/^[a-z]{0,4}$/),
  );
  return fc.assert(
    fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 2 }), async (words) => {
      const text = words.map((parts) => parts.join("")).join(" ");
      expect(await read(Buffer.from(text, "latin1"))).toBe(text);
    }),
    SEEDED,
  );
});

test("any bytes give text or corrupt_input", () =>
  fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 60 }), async (bytes) => {
      await read(bytes).catch((error) => expect(error.code).toBe("corrupt_input"));
    }),
    SEEDED,
  ));

test("one accent far into the file decides", async () => {
  const text = `${"plain line\n".repeat(30_000)}café`;
  expect(await read(Buffer.from(text, "latin1"))).toBe(text);
});

test("a stated encoding is obeyed, and bytes that it forbids are an error", async () => {
  expect(await read(Buffer.from([0xe9]), "cp1251")).toBe("й");
  await expect(read(Buffer.from("café au lait", "latin1"), "utf-8")).rejects.toThrow("not valid utf-8");
});

test("encodings go by their usual names", () => {
  const names = ["UTF8", "latin-1", "cp932", "Shift-JIS", "win1251", "constructor", "klingon"];
  expect(names.map(encodingNamed)).toEqual([
    "utf-8",
    "windows-1252",
    "shift_jis",
    "shift_jis",
    "windows-1251",
    undefined,
    undefined,
  ]);
});
