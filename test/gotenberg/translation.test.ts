import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { resultName, withDistinctNames } from "../../src/catalog/file-names";
import { ConvertdError } from "../../src/core/errors";
import { inFormTerms, statusOf } from "../../src/http/gotenberg/errors";
import * as fields from "../../src/http/gotenberg/fields";
import { documents } from "../../src/http/gotenberg/files";
import { describeOutputs } from "../../src/http/gotenberg/outputs";
import { from, step } from "../../src/http/gotenberg/route";

const runs = { seed: 17, numRuns: 300 };
const read = (reader, text, ...more) => reader({ fields: new Map([["f", [text]]]) }, "f", ...more);
const READERS = [fields.readBoolean, fields.readInteger, fields.readNumber, fields.readDurationMs, fields.readJsonList];

test("fields are read as Go reads them", () => {
  const each = (reader, texts) => texts.map((text) => read(reader, text));
  expect(each(fields.readBoolean, ["1", "T", "True", "0", "f", "FALSE"])).toEqual([
    true,
    true,
    true,
    false,
    false,
    false,
  ]);
  expect(each(fields.readInteger, ["+7", "-007"])).toEqual([7, -7]);
  expect(each(fields.readNumber, [".5", "2.", "1e2"])).toEqual([0.5, 2, 100]);
  expect(each(fields.readDurationMs, ["0", "1m30s", "1.5h", "500ms", "-2s"])).toEqual([0, 90_000, 5.4e6, 500, -2000]);
  for (const reader of READERS) expect(read(reader, "")).toBeUndefined();
  const wrong = [
    ["yes", "tRue"],
    ["1.0", "0x10"],
    ["1e999", "1,5"],
    ["5", "5 s", "1sx"],
    ["{}", "["],
  ];
  for (const [at, reader] of READERS.entries()) {
    for (const text of wrong[at]) expect(() => read(reader, text)).toThrow("The form field 'f' must be");
  }
  expect(() => read(fields.readInteger, "0", { min: 1, max: 9 })).toThrow("must be an integer from 1 to 9.");
});

test("any text gives a value, or a refusal that does not repeat it", () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: fc.constantFrom(..."0123456789.+-emsh[]") }));
  const property = fc.property(fc.constantFrom(...READERS), text, fc.constantFrom("", "§"), (reader, start, mark) => {
    let value;
    try {
      value = read(reader, start + mark);
    } catch (error) {
      return error instanceof fields.Refusal && !error.message.includes("§");
    }
    return typeof value !== "number" || Number.isFinite(value);
  });
  fc.assert(property, runs);
});

test("documents come in alphanumeric order, from any part but those that steps use", () => {
  const sorted = ["1b", "2_a", "2_b", "3", "010", "25z", "-x", "B", "a", "file2", "file10", "z1"];
  const sent = fc.shuffledSubarray(sorted, { minLength: sorted.length });
  const property = fc.property(sent, (stems) => {
    const files = stems.map((stem) => ({ part: stem, name: `${stem}.PDF` }));
    files.push({ part: "embeds", name: "0.pdf" }, { part: "files", name: "0.txt" });
    expect(documents({ files }, [".pdf"]).map(({ part }) => part)).toEqual(sorted);
  });
  fc.assert(property, { ...runs, numRuns: 20 });
});

test("each part is traced to its input, however alike the inputs' names are", () => {
  const name = fc.constantFrom("a.pdf", "a.docx", "a-1.pdf", "a-2.pdf", "a (2).pdf", "a.b.odt", ".pdf");
  const inputs = fc.array(fc.record({ name, parts: fc.integer({ min: 1, max: 3 }) }), { minLength: 1, maxLength: 5 });
  const property = fc.property(inputs, (given) => {
    const made = given.flatMap(({ name, parts }) =>
      Array.from({ length: parts }, (_, index) => ({
        name: resultName(name, `-${index + 1}`, "pdf"),
        source: { inputName: name, index },
      })),
    );
    const names = (files) => files.map(({ name }) => name);
    const outputs = describeOutputs(names(given), names(withDistinctNames(made)), false);
    expect(outputs).toMatchObject(made.map(({ source }) => source));
  });
  fc.assert(property, runs);
});

test("the job's errors are given in the form's terms", () => {
  const order = {
    inputs: [{ file: { part: "files", name: "a.pdf" } }],
    steps: [
      step("merge"),
      step("rotate", { angle: from("rotateAngle", 5), page_range: from("rotatePages", "9") }, "x"),
    ],
    statusOf: ({ code, op }) => (code === "not_conformant" && op === "rotate" ? 409 : undefined),
  };
  function said(code, message, field) {
    const error = inFormTerms(order, new ConvertdError(code, message, { field }));
    return `${statusOf(error)} ${error.message}`;
  }
  expect([
    said("invalid_value", "angle must be 90.", "steps[1].angle"),
    said("invalid_range", 'Step 2 (rotate) failed on "page_range.pdf". page_range names page 9.'),
    said("invalid_range", 'Step 2 (rotate) failed on "page_range.pdf". It is too short for page_range.'),
    said("not_conformant", "Step 2 (rotate) failed. It cannot."),
    said("timeout", "Steps 1 to 2 (merge, rotate) failed. It took too long."),
    said("not_applicable", '"a.pdf": merge does not take files of type audio/wav.', "steps[0].op"),
    said("malware_detected", "It is infected.", "inputs[0]"),
  ]).toEqual([
    "400 The form field 'rotateAngle' must be 90.",
    "400 The form field 'rotatePages' names page 9.",
    `400 The form field 'rotatePages': "page_range.pdf": It is too short for rotatePages.`,
    "409 The form field 'x': It cannot.",
    "503 It took too long.",
    `400 The form field 'files': "a.pdf": This route does not take files of type audio/wav.`,
    "400 The form field 'files': It is infected.",
  ]);
});
