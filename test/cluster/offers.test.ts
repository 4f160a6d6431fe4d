import { expect, test } from "bun:test";
import { catalogFollowing } from "../../src/catalog/catalog";
import { FORMAT_IDS, FORMATS } from "../../src/catalog/formats";
import { LANGUAGES } from "../../src/catalog/options/ocr";
import { trace } from "../../src/catalog/plan";
import { ROUTES } from "../../src/catalog/routes";
import { STEP_KINDS } from "../../src/catalog/steps";

const plans = [
  ...ROUTES,
  ...STEP_KINDS.flatMap((kind) => FORMAT_IDS.map((source) => ({ source, plan: kind.plan(source, {}) ?? [] }))),
];
const REQUIREMENTS = plans.flatMap(({ plan, source }) => trace(plan, source).needs);
const language = (name) => LANGUAGES.installable.prefix + name;

/** A worker with every package but those that match `lacks`. */
function worker(family, lacks, languages = ["eng"]) {
  const ids = REQUIREMENTS.filter((requirement) => !lacks.test(requirement.package)).map(({ id }) => id);
  return { served: [family], installed: new Set([...ids, ...languages.map(language)]) };
}

const NOTHING = /^$/;
const catalogOf = (live, gone = []) => catalogFollowing(() => ({ live, gone }));
const sources = (catalog) => catalog.offered(true).map(({ source }) => source);
const step = (catalog, op) => catalog.offeredSteps(true).find((offered) => offered.op === op);
const odtToPdf = (catalog) => catalog.accept({ sourceMime: FORMATS.odt.mime, target: "pdf" }, true);
const accept = (catalog, format, ...steps) =>
  catalog.acceptSteps(steps, [{ name: "a", mime: FORMATS[format].mime }], true);

test("a worker without LibreOffice takes nothing out of the matrix, and suits none of its jobs", () => {
  const [full, lean] = [worker("document", NOTHING), worker("document", /libreoffice/)];
  const catalog = catalogOf([lean, full]);
  expect(sources(catalog)).toEqual(sources(catalogOf([full])));
  expect(step(catalog, "merge").accepts).toContain("odt");
  const suitsLean = ({ needs }) => needs.every((id) => lean.installed.has(id));
  expect(suitsLean(odtToPdf(catalog))).toBe(false);
  expect(suitsLean(accept(catalog, "pdf", { op: "merge" }))).toBe(true);
  // The archive may hold a document.
  expect(suitsLean(accept(catalog, "zip", { op: "unpack" }, { op: "merge" }))).toBe(false);
});

test("the engines of an image worker do not count for documents", () => {
  const catalog = catalogOf([worker("image", NOTHING, ["eng", "heb"]), worker("document", /libreoffice/)]);
  expect(sources(catalog)).not.toContain("ods");
  expect(step(catalog, "merge").accepts).not.toContain("odt");
  expect(() => odtToPdf(catalog)).toThrow("install: libreoffice");
});

test("a job is refused if its engines or languages are on different workers", () => {
  const catalog = catalogOf([
    worker("document", /libreoffice/, ["eng", "heb"]),
    worker("document", NOTHING, ["eng", "deu"]),
  ]);
  const { key } = LANGUAGES;
  const ocr = (format, languages) => accept(catalog, format, { op: "ocr", [key]: languages });
  expect(step(catalog, "ocr").options.find((option) => option.key === key).values).toEqual(["deu", "eng", "heb"]);
  expect(ocr("pdf", "heb").needs).toContain(language("heb"));
  expect(ocr("odt", "deu").needs).toContain(language("deu"));
  expect(() => ocr("pdf", "heb+deu")).toThrow("tesseract-ocr-heb");
  expect(() => ocr("odt", "heb")).toThrow("tesseract-ocr-heb");
});

test("what only a worker that has just gone could do is not listed, but is accepted", () => {
  const catalog = catalogOf([worker("document", /libreoffice/)], [worker("document", NOTHING)]);
  expect(step(catalog, "merge").accepts).not.toContain("odt");
  expect(odtToPdf(catalog).needs).not.toEqual([]);
});
