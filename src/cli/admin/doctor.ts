import { styleText } from "node:util";
import type { Command } from "commander";
import type { Finding } from "../../app/doctor";
import { printable } from "../output";
import { configPathOf } from "../usage";

const COLOURS = { ok: "green", warning: "yellow", fault: "red" } as const;

function printFindings(findings: Finding[]): void {
  const width = Math.max(...findings.map(({ check }) => check.length));
  for (const { check, status, message, fix } of findings) {
    const label = styleText(COLOURS[status], (status === "ok" ? status : status.toUpperCase()).padEnd(7));
    const lines = [...message.split("\n"), ...(fix ? [`Fix: ${fix}`] : [])].map(printable);
    console.log(`${label}  ${check.padEnd(width)}  ${lines.join(`\n${" ".repeat(width + 11)}`)}`);
  }
  function count(wanted: Finding["status"]): string {
    const { length } = findings.filter(({ status }) => status === wanted);
    return `${length} ${wanted}${length === 1 ? "" : "s"}`;
  }
  console.log(`\n${count("fault")}, ${count("warning")}.`);
}

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("check this installation, and say how to fix what is wrong")
    .option("--json", "print the findings as one JSON array")
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      const { runDoctorOnFile } = await import("../../app/doctor");
      const findings = await runDoctorOnFile(configPathOf(command));
      if (json) console.log(JSON.stringify(findings, null, 2));
      else printFindings(findings);
      if (findings.some(({ status }) => status === "fault")) process.exitCode = 1;
    });
}
