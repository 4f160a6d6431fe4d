import { expect, test } from "bun:test";
import { helpWithLabels } from "../../console/wording/option-names";
import { reword } from "../../console/wording/reword";
import { consoleVocabulary } from "../../scripts/console-vocabulary";
import { invalidOption } from "../../src/catalog/options/accept";
import { quoted } from "../../src/core/spelling";

const vocabulary = consoleVocabulary();
const forUser = (message) => reword(message, vocabulary, false);
const forAdmin = (message) => reword(message, vocabulary, true);

test("a field's help names other options by their labels, and keeps its own values", () => {
  const help = helpWithLabels("fit: as shift_jis. Default: as allow_edit.", vocabulary.labels);
  expect(help).toBe("fit: as shift_jis. Default: as “Allow editing”.");
});

test("every declared option is named by its label", () => {
  for (const [key, label] of Object.entries(vocabulary.labels)) {
    expect(forUser(invalidOption({ key, problem: "a number" }).message)).toBe(`${label} must be a number.`);
  }
});

test.each([
  ["trim_end must be later than trim_start, which is 5.", "End must be later than “Start”, which is 5."],
  ["The PDF's pictures exceed 9 MB. Set page_range.", "The PDF's pictures exceed 9 MB. Set “Pages”."],
  ["steps[1].level must be one of a, b.", "Level must be one of a, b."],
  ["It is unsure. If that is wrong, set encoding.", "It is unsure. If that is wrong, set “Encoding”."],
  ["To meet max_mb, the width of the page is cut.", "To meet “Largest size in MB”, the width of the page is cut."],
  [
    'Step 2 (page_numbers) failed on "page_range.pdf". page_range must be shorter.',
    'Step 2 (Page numbers) failed on "page_range.pdf". Pages must be shorter.',
  ],
])("%s", (message, shown) => {
  expect([forUser(message), forAdmin(message)]).toEqual([shown, shown]);
});

test.each([
  [
    "It took longer than 5 s. The server's limit is workers.video.timeout_seconds.",
    "It took longer than 5 s. An admin can change this.",
  ],
  ["A job takes up to 5 inputs (tiers.free.job_files_max), not more.", "A job takes up to 5 inputs, not more."],
  ["It is over 9 MB, the server's max_output_mb limit.", "It is over 9 MB, the server's limit."],
  ["Left out: it is larger than fetch.max_file_mb, 5 MB.", "Left out: it is larger than the server's limit, 5 MB."],
  ["It is too deep. Raise MaxRecursion in clamd.conf.", "It is too deep. An admin can change this."],
])("only an admin reads: %s", (message, plain) => {
  expect([forUser(message), forAdmin(message)]).toEqual([plain, message]);
});

test("users' own text stays as it is", () => {
  const bare = "page_range.pdf, my-trim_start, a/max_mb and server.log were left out.";
  expect(forUser(bare)).toBe(bare);

  const pieces = [
    "page_range",
    "limits.open_uploads",
    ". Set ",
    '"',
    '"0"',
    "\\",
    "$&",
    " ",
    "width must be",
    "(",
    "ü",
  ];
  let seed = 19;
  const pick = () => {
    seed = (seed * 48271) % 2147483647;
    return pieces[seed % pieces.length];
  };
  const name = () => quoted(Array.from({ length: 4 }, pick).join(""));
  for (let round = 0; round < 500; round++) {
    const start = `Sheet ${name()} of ${name()} is empty.`;
    expect(forUser(`${start} Set header_row.`)).toBe(`${start} Set “Header row”.`);
  }
});
