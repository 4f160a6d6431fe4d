import { expect, test } from "bun:test";
import { residentMb } from "../../src/system/process";
import { fileAt, order } from "../support/client";
import { inputPath } from "../support/folders";
import { descendants, isRunning, startService } from "../support/service";
import { IS_THOROUGH } from "../support/thorough";
import { until } from "../support/tools";

const MIX = [
  ["report.docx", "pdf"],
  ["semicolons.csv", "xlsx"],
  ["report.doc", "docx"],
  ["two-sheets.xlsx", "csv"],
  ["slides.pptx", "pdf"],
  ["notes.md", "odt"],
  ["report.pdf", "txt"],
  ["page.html", "pdf"],
];

const JOBS = Number(process.env.ENDURANCE_JOBS ?? (IS_THOROUGH ? 80 : 40));

test(`${JOBS} mixed documents complete though LibreOffice is killed twice, and leave no process or growth`, async () => {
  await using service = await startService({ env: { CONVERTD_WORKERS_DOCUMENT_SLOTS: "1" } });
  const user = service.admin();
  const orders = [];
  for (const [name, target] of MIX) {
    orders.push(order(await user.upload(fileAt(inputPath(name))), target, { preset: { id: "standard" } }));
  }
  const [seen, memory] = [new Set(), []];
  for (let index = 0; index < JOBS; index++) {
    const id = await user.enqueue(orders[index % MIX.length]);
    if (index === 4 || index === 9) process.kill(service.engines(/soffice\.bin/)[0].pid, "SIGKILL");
    const job = await user.ended(id);
    expect(job.status, `${job.input_name}: ${job.error_message}`).toBe("completed");
    for (const { pid } of descendants(service.pid())) seen.add(pid);
    memory.push(residentMb(service.pid()));
  }
  const median = (values) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];
  const middle = median(memory.slice(JOBS * 0.4, JOBS * 0.6));
  const end = median(memory.slice(JOBS * 0.8));
  console.log(`Server and engines: ${middle.toFixed()} MB in the middle, ${end.toFixed()} MB at the end`);
  expect(end).toBeLessThan(middle * 1.25);
  expect(service.engines(/soffice\.bin/)).toHaveLength(1);

  expect(await service.stop()).toBe(0);
  await until(() => ![...seen].some(isRunning), "every engine process to end", 5000);
}, 240_000);
