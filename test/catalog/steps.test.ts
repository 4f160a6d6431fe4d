import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { createCatalog, fullCatalog } from "../../src/catalog/catalog";
import { relativeNameProblem, resultName, withDistinctNames, withStem } from "../../src/catalog/file-names";
import { FORMATS } from "../../src/catalog/formats";
import { ROUTES } from "../../src/catalog/routes";
import { ROUTE_OPTIONS, STEP_KINDS, STEP_NAMES } from "../../src/catalog/steps";
import { ConvertdError, ERROR_STATUS } from "../../src/core/errors";
import { restoreSecrets } from "../../src/core/job-secrets";
import { collectWarnings } from "../../src/worker/reporting";

const catalog = fullCatalog();
const filesOf = (formats) => formats.map((format) => ({ name: `a.${format}`, mime: FORMATS[format].mime }));
const accept = (formats, steps, paid = true) => catalog.acceptSteps(steps, filesOf(formats), paid);

function refusal(work) {
  try {
    work();
  } catch (error) {
    return [error.code, error.details.field, error.message];
  }
  throw new Error("It was accepted.");
}

test.each([
  [["pdf"], [], "invalid_request", "steps", /at least one/],
  [["pdf"], Array(21).fill({ op: "merge" }), "invalid_request", "steps", /at most 20/],
  [["pdf"], ["merge"], "invalid_request", "steps[0]", /object/],
  [["pdf"], [{ op: "merge" }, { op: "splitt" }], "unknown_operation", "steps[1].op", /did you mean split/],
  [["pdf"], [{ op: "merge" }, { op: "split", evry: 2 }], "unknown_option", "steps[1].evry", /did you mean every/],
  [["pdf"], [{ op: "rotate" }], "invalid_request", "steps[0].angle", /required/],
  [["pdf"], [{ op: "rotate", angle: 45 }], "invalid_value", "steps[0].angle", /90, 180, 270/],
  [["pdf", "mp3"], [{ op: "merge" }], "not_applicable", "steps[0].op", /a\.mp3/],
  [["pdf"], [{ op: "convert" }], "invalid_request", "steps[0].to", /required/],
  [["pdf", "png"], [{ op: "convert", to: "docx" }], "unsupported_target", "steps[0].to", /a\.png/],
  [["pdf", "png"], [{ op: "convert", to: "pdf", page_range: "1" }], "not_applicable", "steps[0].page_range", /a\.png/],
  [["png"], [{ op: "convert", to: "jpg", preset: "x" }], "unknown_preset", "steps[0].preset", /web, high/],
  [["mp4"], [{ op: "convert", to: "mp3" }, { op: "merge" }], "not_applicable", "steps[1].op", /audio\/mpeg/],
  [
    ["pdf"],
    [{ op: "convert", to: "pdf", password: "x" }, { op: "split" }],
    "invalid_value",
    "steps[0].password",
    /last/,
  ],
  [["zip"], [{ op: "unpack" }, { op: "convert", to: "png", width: 0 }], "invalid_value", "steps[1].width", /from 1/],
  [["zip"], [{ op: "unpack" }, { op: "convert", to: "png", widht: 9 }], "unknown_option", "steps[1].widht", /width/],
])("%j with %j is refused as %s at %s", (formats, steps, code, field, message) => {
  expect(refusal(() => accept(formats, steps))).toEqual([code, field, expect.stringMatching(message)]);
});

test("the tier holds for files that are still inside an archive", () => {
  const [code, field] = refusal(() => accept(["zip"], [{ op: "unpack" }, { op: "convert", to: "avif" }], false));
  expect([code, field]).toEqual(["tier_required", "steps[1].to"]);
});

test("a step whose engine is missing is not offered, and a request for it names the package", () => {
  const bare = createCatalog([]);
  expect(bare.offeredSteps(true).map(({ op }) => op)).not.toContain("merge");
  expect(refusal(() => bare.acceptSteps([{ op: "merge" }], filesOf(["pdf"]), true))[2]).toContain("qpdf");
});

test("a job waits in the queue of its slowest family, and its passwords are kept apart", () => {
  const steps = [
    { op: "convert", to: "JPEG", width: "20" },
    { op: "pack", password: "sesame" },
  ];
  const accepted = accept(["png", "mp4"], steps);
  expect(accepted).toEqual({
    steps: [{ op: "convert", to: "jpg", width: 20 }, { op: "pack" }],
    secrets: { "steps[1].password": "sesame" },
    family: "video",
    needs: expect.any(Array),
    plans: expect.any(Array),
    gathers: true,
  });
  const restored = restoreSecrets({ kind: "job", inputs: [], steps: accepted.steps }, accepted.secrets);
  expect(restored.steps[1]).toEqual(steps[1]);
  expect(accept(["docx"], [{ op: "convert", to: "zip" }])).toMatchObject({ family: "document", gathers: false });
});

test("any list of steps is either accepted, and then again as it was stored, or refused with a path", () => {
  const keys = [...STEP_KINDS.flatMap(({ options }) => options), ...ROUTE_OPTIONS].map(({ key }) => key);
  const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("pdf", "zip", "png", 90, "1-2", true));
  const options = fc.dictionary(fc.constantFrom("to", "preset", "__proto__", ...keys), value, { maxKeys: 2 });
  const step = fc.tuple(fc.constantFrom(...STEP_NAMES, "toString", null), options);
  const formats = fc.array(fc.constantFrom("pdf", "docx", "png", "zip", "mp3"), { minLength: 1, maxLength: 2 });
  let acceptedCount = 0;
  const holds = (formats, given) => {
    const steps = given.map(([op, options]) => ({ op, ...options }));
    let accepted;
    try {
      accepted = accept(formats, steps);
    } catch (error) {
      expect(error).toBeInstanceOf(ConvertdError);
      expect([ERROR_STATUS[error.code], error.details.field]).toEqual([400, expect.stringMatching(/^steps\[\d\]\./)]);
      return;
    }
    acceptedCount++;
    const restored = restoreSecrets({ kind: "job", inputs: [], steps: accepted.steps }, accepted.secrets);
    expect(accept(formats, restored.steps)).toEqual(accepted);
  };
  fc.assert(fc.property(formats, fc.array(step, { minLength: 1, maxLength: 2 }), holds), { seed: 1, numRuns: 1500 });
  expect(acceptedCount).toBeGreaterThan(10);
});

test("results are named after their inputs", () => {
  expect(resultName("scans/report.docx", "-2", "pdf")).toBe("scans/report-2.pdf");
  expect(withStem("report-2.pdf", "case", "-2")).toBe("case-2.pdf");
  expect(withStem("a.tar.gz", "All.TAR.GZ", "")).toBe("All.tar.gz");
  const named = withDistinctNames(["a.pdf", "a.pdf", "a (2).pdf", "b.xyz", "b.xyz"].map((name) => ({ name })));
  expect(named.map(({ name }) => name)).toEqual(["a.pdf", "a (3).pdf", "a (2).pdf", "b.xyz", "b (2).xyz"]);
});

test("names become distinct, and stay relative", () => {
  const name = fc
    .stringMatching(/^[ab.]{1,3}( \(2\))?(\/[ab.]{1,2})?(\.pdf)?$/)
    .filter((name) => !relativeNameProblem(name));
  const holds = (names) => {
    const distinct = withDistinctNames(names.map((name) => ({ name }))).map(({ name }) => name);
    expect(new Set(distinct).size).toBe(names.length);
    expect(distinct.filter(relativeNameProblem)).toEqual([]);
  };
  fc.assert(fc.property(fc.array(name, { maxLength: 30 }), holds), { seed: 1 });
});

test("many warnings of one kind are counted, and hide no other kind", () => {
  const warnings = collectWarnings();
  for (let file = 0; file < 100; file++) warnings.add({ code: "input_repaired", message: `File ${file}` });
  warnings.add({ code: "font_missing", message: "Last" });
  expect(warnings.all().slice(-2)).toEqual([
    { code: "font_missing", message: "Last" },
    { code: "input_repaired", message: "Further warnings of this kind: 80." },
  ]);
});

test("what needs a paid tier depends on the target alone, so unpacking first cannot get round it", () => {
  const paidByName = new Map();
  for (const { target, freeAllowed, options } of ROUTES) {
    const rules = [[target, !freeAllowed], ...options.map(({ key, proOnly }) => [`${target} ${key}`, !!proOnly])];
    for (const [name, paid] of rules) {
      expect({ name, paid }).toEqual({ name, paid: paidByName.get(name) ?? paid });
      paidByName.set(name, paid);
    }
  }
});
