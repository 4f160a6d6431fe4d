import type { Command } from "commander";
import { printable, timeOrDash } from "../output";
import { withAdmin } from "./database";

export function addAuditCommand(program: Command): void {
  program
    .command("audit")
    .description("print the audit log, oldest first")
    .option("--json", "one JSON object a line")
    .action(({ json }: { json?: true }) =>
      withAdmin(program, async ({ store }) => {
        for await (const { at, event, account, details } of store.audit.entries()) {
          const facts = Object.entries(details).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
          const line = json
            ? JSON.stringify({ at: timeOrDash(at), event, account, ...details })
            : [timeOrDash(at), event, account ?? "-", ...facts].join("  ");
          console.log(printable(line));
        }
      }),
    );
}
