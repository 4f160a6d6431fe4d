import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "../../system/platform";
import { PYTHON } from "./office/pool";

/** LibreOffice is split into packages, and each leaves a file of its own beside the program. */
const OFFICE_PARTS = { writer: "libswlo.so", calc: "libsclo.so", impress: "simpress", draw: "sdraw", uno: "pyuno.so" };

export function installedEngines(): string[] {
  const soffice = findProgram("soffice");
  const folder = soffice && existsSync(PYTHON) ? dirname(realpathSync(soffice)) : undefined;
  const office = Object.entries(OFFICE_PARTS).filter(([, file]) => folder && existsSync(join(folder, file)));
  return office.map(([part]) => `libreoffice-${part}`);
}
