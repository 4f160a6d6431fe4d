import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import iconv from "iconv-lite";
import { checkResult } from "../../src/engines/archive/write/check";
import { engineRig } from "../support/converter";
import { tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { tool } from "../support/tools";

const sevenZip = Bun.which("7zz") ?? "7z";
const { convert, run } = await engineRig();

function written(name, ...parts) {
  const path = join(tempDir(), name);
  writeFileSync(path, Buffer.concat(parts));
  return path;
}

function folderOf(names, encoding = "utf8") {
  const folder = tempDir();
  for (const name of names)
    writeFileSync(Buffer.concat([Buffer.from(`${folder}/`), iconv.encode(name, encoding)]), name);
  return folder;
}

function archiveOf(folder, format, ...flags) {
  const path = join(tempDir(), `in.${format}`);
  if (format === "zip") tool("env", "-C", folder, "LC_ALL=C", "zip", "-qr", ...flags, path, ".");
  else tool("tar", "-caf", path, "-C", folder, ...flags, ".");
  return path;
}

const namesIn = (tar) => tool("tar", "--quoting-style=literal", "-tf", tar).split("\n").sort();

const OLD_NAMES = [
  ["cp932", "会議の資料.txt", "表示テスト.txt", "見積書について.doc"],
  ["gbk", "中文文件名.txt", "年度工作报告.doc", "公司的产品价格.xls"],
  ["big5", "中文檔案名稱.txt", "年度工作報告.doc", "公司的產品價格.xls"],
  ["euc-kr", "회의 자료.txt", "사업 보고서.doc", "고객 주소록.xls", "표.txt"],
  ["cp866", "Отчет за март.txt", "Список клиентов.xls"],
  ["cp1251", "Отчет за март.txt", "Список клиентов.xls"],
  ["cp437", "Größe.txt", "Übersicht März.doc", "résumé.doc"],
  ["cp850", "Relatório de produção.txt", "Søknad på ferie.doc"],
  ["cp852", "Příliš žluťoučký.txt", "Zażółć gęślą.doc"],
  ["cp1252", "Größe.txt", "año.doc", "résumé.doc"],
];

test.each(OLD_NAMES)("names in %s are detected", async (encoding, ...names) => {
  for (const format of ["zip", "tar.gz"]) {
    const { output, warnings } = await convert(archiveOf(folderOf(names, encoding), format), "tar");
    expect([format, namesIn(output), warnings]).toEqual([format, names.toSorted(), []]);
  }
});

test.each([
  ["cp932", "表.txt"],
  ["gbk", "报告.txt"],
  ["euc-kr", "글.txt"],
  ["cp866", "Да.txt"],
  ["cp1251", "я.txt"],
])("too little %s to be sure of warns, unless name_encoding is set", async (encoding, name) => {
  const zip = archiveOf(folderOf([name], encoding), "zip");
  expect((await convert(zip, "tar")).messages).toEqual([expect.stringContaining("name_encoding")]);
  const { output, warnings } = await convert(zip, "tar", { options: { name_encoding: encoding } });
  expect([namesIn(output), warnings]).toEqual([[name], []]);
});

const TWINS = ["café.txt".normalize("NFD"), "café.txt".normalize("NFC")];

test.each([
  ["zip", {}, []],
  ["zip", { password: "a" }, []],
  ["7z", {}, []],
  ["7z", {}, ["--mode=000"]],
  ["tar.gz", {}, []],
])("composed and decomposed names stay apart in %s %j %j", async (to, options, flags) => {
  const tar = archiveOf(folderOf(TWINS), "tar", "--format=pax", ...flags);
  const converted = await convert(tar, to, { options });
  const packed = await run([tar], [{ op: "unpack" }, { op: "pack", to, ...options }]);
  for (const { output, warnings } of [converted, packed]) {
    const { outputs } = await run([{ path: output, password: options.password }], [{ op: "unpack" }]);
    expect(outputs.map(({ name, path }) => [name, readFileSync(path, "utf8")]).sort()).toEqual(
      TWINS.map((name) => [name, name]),
    );
    expect(warnings).toEqual([]);
  }
});

test.each([
  ["a script", Buffer.from('#!/bin/sh\nexec unzip "$0"\n')],
  ["a program", readFileSync("/bin/true")],
  ["a large program", Buffer.concat([Buffer.from("MZ"), Buffer.alloc(9 << 20, "stub")])],
])("a zip after %s opens, with its offsets adjusted or not", async (_, stub) => {
  for (const flags of [[], ["-fz"]]) {
    const zip = archiveOf(folderOf(["a.txt"]), "zip", ...flags);
    const path = written("setup.zip", stub, readFileSync(zip));
    const content = async () => tool("tar", "-xOf", (await convert(path, "tar")).output, "a.txt");
    expect(await content()).toBe("a.txt");
    // zip cannot adjust the offsets of a zip64.
    if (flags.length === 0) tool("zip", "-qA", path);
    expect(await content()).toBe("a.txt");
  }
});

async function expectSplit(path, source, inputName) {
  const error = await convert(path, "tar", { source, inputName }).catch((thrown) => thrown);
  expect([error.code, error.message]).toEqual(["unsupported_input", expect.stringContaining("split")]);
}

test("one part of a split zip or 7z is named as such", async () => {
  const folder = join(written("noise", randomBytes(100_000)), "..");
  const zip = archiveOf(folder, "zip", "-s", "64k");
  await expectSplit(zip, "zip", "a.zip");
  await expectSplit(zip.replace(/zip$/, "z01"), "zip", "a.zip");
  for (const format of ["7z", "zip"]) {
    const path = join(tempDir(), `a.${format}`);
    tool(sevenZip, "a", "-v64k", path, folder);
    await expectSplit(`${path}.001`, format);
  }
});

test("one volume of a RAR is named as such", async () => {
  const rar4 = readFileSync(samplePath("rar"));
  rar4[10] |= 1;
  rar4.writeUInt16LE(crc32(rar4.subarray(9, 20)) & 0xffff, 7);
  await expectSplit(written("a.rar", rar4), "rar");
  const block = (...bytes) => [Buffer.from(Uint32Array.of(crc32(Buffer.from(bytes))).buffer), Buffer.from(bytes)];
  const signature = Buffer.from("Rar!\x1a\x07\x01\0");
  await expectSplit(written("first.rar", signature, ...block(3, 1, 0, 1), ...block(3, 5, 0, 1)), "rar");
  await expectSplit(written("last.rar", signature, ...block(4, 1, 0, 3, 1), ...block(3, 5, 0, 0)), "rar");
});

test("the check of a result says what it lacks", async () => {
  const folder = folderOf(["a.txt"]);
  mkdirSync(join(folder, "empty"));
  const warnings = [];
  const job = {
    output: archiveOf(folder, "zip"),
    settings: { max_entries: 9 },
    warn: (...warning) => warnings.push(warning),
  };
  const given = [
    { name: "a.txt", kind: "file", size: 5 },
    { name: "empty", kind: "folder", size: 0 },
  ];
  await checkResult(job, { format: "zip" }, given);
  await checkResult(job, { format: "zip" }, [...given, { name: "b.txt", kind: "file", size: 2 }]);
  expect(warnings).toEqual([["content_missing", "The result holds only 1 of 2 files and 5 of 7 bytes."]]);
});

test("a zip's comment is reported as lost when metadata is to be kept", async () => {
  const plain = archiveOf(folderOf(["a.txt"]), "zip");
  const commented = written("a.zip", readFileSync(plain).subarray(0, -2), Buffer.from("\x05\0Hello"));
  expect((await convert(commented, "tar", { preserveMetadata: true })).warnings).toEqual(["metadata_dropped"]);
  expect((await convert(commented, "tar")).warnings).toEqual([]);
  expect((await convert(plain, "tar", { preserveMetadata: true })).warnings).toEqual([]);
});
