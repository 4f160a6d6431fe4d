import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { newStep } from "../../console/tools/chain";
import { curlLine } from "../../console/tools/curl";
import * as pages from "../../console/tools/pages";
import { TOOLS } from "../../console/tools/tools";
import { STEP_KINDS } from "../../src/catalog/steps";

const SEEDED = { seed: 19, numRuns: 100 };
const TOTAL = 9;

test("every option that a tool shows at once is declared by its operation", () => {
  for (const { op, main } of TOOLS) {
    expect(STEP_KINDS.find((kind) => kind.op === op).options.map(({ key }) => key)).toEqual(
      expect.arrayContaining(main),
    );
  }
});

test("the steps made of an arrangement give that arrangement, and replace those of an earlier one", () => {
  const page = fc.record({ number: fc.integer({ min: 1, max: TOTAL }), turn: fc.constantFrom(0, 90, 180, 270) });
  const arrangement = fc.array(page, { minLength: 1 }).map((list) => list.map((one) => ({ ...one, kept: true })));
  const property = fc.property(arrangement, arrangement, (earlier, wanted) => {
    const steps = pages.withArrangement(pages.withArrangement([newStep("pages")], 0, earlier), 0, wanted);
    expect(pages.pagesAfter(steps, [TOTAL])).toEqual(wanted.map(({ number, turn }) => ({ input: 0, number, turn })));
    expect(pages.arrangementOf(steps, 0, TOTAL).filter(({ kept }) => kept)).toMatchObject(wanted);
  });
  fc.assert(property, SEEDED);
});

test("cuts become ranges that hold each page once", () => {
  const property = fc.property(fc.subarray(pages.numbersUpTo(TOTAL, 2)), (cuts) => {
    const ranges = pages.rangesOfCuts(cuts);
    expect(ranges.split(";").flatMap((range) => pages.numbersIn(range, TOTAL))).toEqual(pages.numbersUpTo(TOTAL));
    expect(pages.cutsOf(newStep("split", { ranges }), TOTAL)).toEqual(cuts);
  });
  fc.assert(property, SEEDED);
});

test("a shell hands curl the recipe's steps and password as they are", () => {
  const text = fc.string({ unit: fc.constantFrom(..."'\"\\$`;!&% aü"), minLength: 1 });
  const property = fc.property(text, text, (words, password) => {
    const steps = [{ op: "watermark", text: `${words}\n` }, { op: "encrypt" }];
    const line = curlLine({ steps, passwords: ["steps[1].password"] }, "http://127.0.0.1/v2/run");
    const env = { PATH: process.env.PATH, PDF_PASSWORD: password };
    const shown = Bun.spawnSync(["sh", "-c", line.replace(/^curl/, "printf '%s\\n'")], { env }).stdout.toString();
    expect(JSON.parse(/^steps=(.*)$/m.exec(shown)[1])).toEqual([steps[0], { op: "encrypt", password }]);
  });
  fc.assert(property, { ...SEEDED, numRuns: 25 });
});
