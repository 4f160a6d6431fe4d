import assert from "node:assert/strict";
import { type Bench, to } from "./conversions";
import { samePdf } from "./equivalence";
import { command, race, timedRow } from "./measure";

const STYLE = `
@page { size: A4; margin: 20mm; @bottom-right { content: "Page " counter(page) " of " counter(pages) } }
body { font: 10pt "Liberation Sans"; margin: 0 }
header { display: flex; justify-content: space-between; border-bottom: 2px solid #246 }
table { width: 100%; border-collapse: collapse }
th { background: #246; color: white; text-align: left }
th, td { padding: 2mm; border-bottom: 1px solid #ccc }
td:nth-child(n + 3) { text-align: right }`;

/** Writes an invoice with this many lines. */
async function makeInvoice(path: string, lines: number): Promise<string> {
  const amounts = Array.from({ length: lines }, (_, line) => 10 + ((line * 37) % 90));
  const rows = amounts.map(
    (amount, line) => `<tr><td>Item-${line + 1}<td>Spare part, size ${line % 12}<td>1<td>${amount.toFixed(2)}`,
  );
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  await Bun.write(
    path,
    `<!doctype html><html lang="en"><meta charset="utf-8"><title>Invoice</title><style>${STYLE}</style>
<header><h1>Invoice 2041</h1><p>Harbour Tools<br>4 Quay Street</p></header>
<table><thead><tr><th>Item<th>Description<th>Quantity<th>Amount<tbody>${rows.join("\n")}</table>
<p>Total due: ${total.toFixed(2)}</p>`,
  );
  return path;
}

const invoice: Bench = async (client, at) => {
  const input = await makeInvoice(at("invoice.html"), 40);
  const ours = at("ours.pdf");
  const baseline = at("baseline.pdf");
  // Chromium refuses to start its own sandbox as root.
  const flags = ["--no-sandbox", "--no-pdf-header-footer", `--user-data-dir=${at("profile")}`];
  const times = await race(
    15,
    () => client.convert(input, ours, to("pdf", "standard")),
    () => command("chromium-headless-shell", ...flags, `--print-to-pdf=${baseline}`, input),
  );
  await samePdf(ours, baseline, 2);
  return [timedRow("A two-page invoice, html to pdf; `chromium-headless-shell --print-to-pdf`", times, 3)];
};

const longTable: Bench = async (client, at) => {
  async function printing(rows: number): Promise<() => Promise<void>> {
    const input = await makeInvoice(at(`${rows}.html`), rows);
    return () => client.convert(input, at(`${rows}.pdf`), to("pdf", "standard"));
  }
  const times = await race(2, await printing(12_000), await printing(1200));
  for (const rows of [12_000, 1200]) {
    const text = await command("pdftotext", "-raw", at(`${rows}.pdf`), "-");
    assert.equal(new Set(text.match(/Item-\d+/g)).size, rows, "the PDF lacks rows");
  }
  const row = timedRow("A table of 12,000 rows, html to pdf; 1,200 rows. The ratio is of cost", times);
  return [{ ...row, ratio: 1 / times.ratio, goal: { most: 12 } }];
};

export const WEB_BENCHES: Record<string, Bench> = { invoice, rows: longTable };
