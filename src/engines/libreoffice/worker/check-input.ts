import { join } from "node:path";
import { ConvertdError } from "../../../core/errors";
import { isWholeXml } from "../../../readers/xml";
import { lines } from "../../../system/lines";
import type { WorkerJob } from "../../../system/own-workers";
import { findProgram } from "../../../system/platform";
import { startInWorker } from "../../../system/process";
import type { OfficeFormat } from "../formats";
import { findDamage } from "./damage";
import { looksLocked } from "./lock";
import { countMark, hasMacros } from "./marks";
import { hasBrokenXml, requireWholeZip } from "./packages";
import { type Findings, type RewriteSettings, rewriteInput } from "./rewrite-input";

const PARTS = { sheet: "sheets", slides: "slides", drawing: "pages" };
const SECONDS_PER_PDF_PAGE = 2;
const CELLS_PER_SECOND = 10_000;

/** If `rewritten` is set, the output folder holds a copy of that name, which is to be loaded instead. */
export type InputCheck = Findings & {
  looksLocked: boolean;
  /** False unless `findMacros` was set. */
  hasMacros: boolean;
  /** How much longer than usual LibreOffice may take. */
  extraSeconds: number;
};

async function refuseDamage(path: string, format: OfficeFormat, locked: boolean): Promise<void> {
  const { id, kind, container } = format;
  const damage = await findDamage(path, id, container);
  if (damage) throw new ConvertdError("corrupt_input", `This ${id} file ${damage}.`);
  const isOpenPackage = (container === "ooxml" || container === "odf") && !locked;
  if (kind !== "text" && isOpenPackage && (await hasBrokenXml(path))) {
    throw new ConvertdError("corrupt_input", `The ${PARTS[kind]} in this ${id} file are damaged or cut off.`);
  }
  const isUploadedXml = container === "flat-odf" && !format.prepared;
  if (isUploadedXml && !(await isWholeXml(Bun.file(path).stream()))) {
    throw new ConvertdError("corrupt_input", `The XML of this ${id} file is damaged or cut off.`);
  }
  if (container === "zip") await requireWholeZip(path);
}

async function countPdfPages(path: string): Promise<number> {
  const child = startInWorker({
    command: [findProgram("qpdf") ?? "qpdf", "--no-warn", "--show-npages", path],
    env: {},
  });
  const [count] = await Array.fromAsync(lines(child.stdout));
  await child.exited;
  return Number(count) || 0;
}

async function extraSecondsFor(path: string, { id }: OfficeFormat): Promise<number> {
  if (id === "pdf") return (await countPdfPages(path)) * SECONDS_PER_PDF_PAGE;
  if (id === "fods") return Math.floor((await countMark(path, "<table:table-cell")) / CELLS_PER_SECOND);
  return 0;
}

/** All that must be read from a file's bytes before LibreOffice gets it. Throws if it is damaged. */
export async function checkInput(
  job: WorkerJob,
  { format, findMacros, ...settings }: RewriteSettings & { format: OfficeFormat; findMacros: boolean },
): Promise<InputCheck> {
  const locked = await looksLocked(job.input, format);
  await refuseDamage(job.input, format, locked);
  return {
    looksLocked: locked,
    hasMacros: findMacros && !format.prepared && (await hasMacros(job.input)),
    ...(await rewriteInput(job, join(job.outputFolder, "rewritten"), format, settings)),
    extraSeconds: await extraSecondsFor(job.input, format),
  };
}
