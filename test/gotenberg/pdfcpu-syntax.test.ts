import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { fullCatalog } from "../../src/catalog/catalog";
import { chosenPages } from "../../src/catalog/page-selection";
import { ConvertdError } from "../../src/core/errors";
import { Refusal } from "../../src/http/gotenberg/fields";
import { readPageFilter } from "../../src/http/gotenberg/pdf/page-selection";
import { marksOf } from "../../src/http/gotenberg/pdf/stamps";
import { plainSteps } from "../../src/http/gotenberg/route";

const formOf = (fields) => ({
  fields: new Map(Object.entries(fields).map(([name, value]) => [name, [value]])),
  files: [],
});

describe("a choice of pages", () => {
  const pagesOf = (text) => chosenPages({ page_filter: readPageFilter(formOf({ pages: text }), "pages").value }, 6);

  // These are the pages that pdfcpu 0.12 keeps of six.
  test.each([
    ["1-2,4", [1, 2, 4]],
    ["4,1", [1, 4]],
    ["5-9", [5, 6]],
    ["n2,1-", [1, 2, 3, 4, 5, 6]],
    ["even,l", [2, 4, 6]],
    ["n2,even", [4, 6]],
    ["l-1", [5]],
    ["l-2-", [4, 5, 6]],
    ["-l-1", [1, 2, 3, 4, 5]],
    ["2-l-1", [2, 3, 4, 5]],
    ["odd,n1,nl", [3, 5]],
  ])("%s gives %j", (text, pages) => {
    expect(pagesOf(text)).toEqual(pages);
  });

  test("of any text gives pages of the file, or a clear error", () => {
    const texts = fc.array(fc.constantFrom(..."0129,,--ln! r", "odd", "even"), { maxLength: 8 });
    function holds(pieces) {
      try {
        return pagesOf(pieces.join("")).every((page) => page >= 1 && page <= 6);
      } catch (error) {
        return error instanceof ConvertdError;
      }
    }
    fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 1000 });
  });
});

describe("a mark's options", () => {
  function stepOf(options, stampExpression = "Draft") {
    const form = formOf({ stampSource: "text", stampExpression, stampOptions: JSON.stringify(options) });
    return plainSteps(marksOf(form, "stamp").steps)[0];
  }

  test.each([
    [{}, { page_share: 50, diagonal: "up", opacity: 1, position: "center" }],
    [{ points: 48 }, { page_share: 50 }],
    [{ points: "48", scalefactor: ".5 abs" }, { font_size: 24 }],
    [{ scale: 2 }, { font_size: 48 }],
    [
      { c: ".6 .2 1", d: 2 },
      { color: "#9933ff", diagonal: "down" },
    ],
    [
      { fontname: "Times-Roman", mo: 1, al: "j" },
      { font: "Liberation Serif", letters: "outlined", align: "justify" },
    ],
    [
      { bgcol: "LightGray", bo: "7 round .2 .2 .2" },
      { background: "#e6e6e6", border_color: "#333333", rounded: true },
    ],
  ])("%j becomes %j", (options, expected) => {
    expect(stepOf(options)).toMatchObject(expected);
  });

  test("codes in the text become placeholders, and its braces stay braces", () => {
    expect(stepOf({}, "%p3/%P\\n{total} 5%% 6%").text).toBe("{n+3}/{total}\n{{total} 5% 6%");
  });

  test.each([
    [{ size: 3 }, 'unknown key "size"'],
    [{ o: 0.7 }, "could mean offset or opacity"],
    [{ rotation: 0, diagonal: 1 }, "both rotation and diagonal"],
    [{ rotation: 270 }, '"rotation" to be a number from -180 to 180'],
    [{ scale: "2 rel" }, '"scale" to be a factor'],
    [{ points: 5000, scale: 2 }, "font_size must be a number from 1 to 5000"],
    [{ font: "ZapfDingbats" }, "not a symbol font"],
  ])("%j is refused", (options, message) => {
    expect(() => stepOf(options)).toThrow(message);
  });

  test("whatever is not refused is a step that the catalog takes", () => {
    const catalog = fullCatalog();
    const keys = "points pos off scale al strokec color bgcol rot d op mode ma bo rtl".split(" ");
    const word = fc.constantFrom(0, 1, 2, 0.5, 0.001, -3, "abs", "rel", "round", "tl", "c", "red", "#00ff00", "on", "");
    const value = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(" "));
    function holds(options) {
      try {
        return catalog.plan(stepOf(options), "application/pdf").length === 1;
      } catch (error) {
        if (error instanceof Refusal) return true;
        throw error;
      }
    }
    const options = fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 2 });
    fc.assert(fc.property(options, holds), { seed: 1, numRuns: 3000 });
  });
});
