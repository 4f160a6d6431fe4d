import { type Command, InvalidArgumentError, Option } from "commander";
import { AUDIT_CSV_HEADER, auditCsvLine, auditJson } from "../../core/audit-export";
import { messageOf } from "../../core/errors";
import type { AuditEntry } from "../../core/records";
import { type AuditQuestion, auditFilter, parseTimeBound } from "../../service/audit";
import { printable, timeOrDash } from "../output";
import { withAdmin } from "./database";

function checkTime(field: "since" | "until"): (text: string) => string {
  return (text) => {
    try {
      parseTimeBound(field, text);
      return text;
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

function plainLine({ at, event, account, actor, details }: AuditEntry): string {
  const facts = Object.entries({ actor, ...details }).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return [timeOrDash(at), event, account ?? "-", ...facts].join("  ");
}

export function addAuditCommand(program: Command): void {
  program
    .command("audit")
    .description("print the audit log, oldest first")
    .option("--json", "one JSON object a line")
    .addOption(new Option("--csv", "columns for a spreadsheet").conflicts("json"))
    .option("--event <event>", "only this event, such as key.revoked")
    .option("--account <name>", "only what concerns this account")
    .option("--actor <name>", 'only what this account did, or "command line"')
    .option("--since <time>", "from this day (UTC) or time, such as 2026-03-31T14:00Z", checkTime("since"))
    .option("--until <time>", "to the end of this day, or before this time", checkTime("until"))
    .action(({ json, csv, ...question }: AuditQuestion & { json?: true; csv?: true }) =>
      withAdmin(program, async (context) => {
        const entries = context.store.audit.entries(await auditFilter(context, question));
        if (csv) console.log(AUDIT_CSV_HEADER.trimEnd());
        for await (const entry of entries) {
          const line = csv ? auditCsvLine(entry).trimEnd() : json ? auditJson(entry) : plainLine(entry);
          console.log(printable(line));
        }
      }),
    );
}
