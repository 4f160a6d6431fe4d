import type { Command } from "commander";
import { accountNamed } from "../../service/accounts";
import { cancelAccountJobs, cancelAnyJob, runningSeconds } from "../../service/admin-jobs";
import { printTable } from "../output";
import { wrongUsage } from "../usage";
import { withAdmin } from "./database";

const MOST_LISTED = 1000;

export function addJobCommands(program: Command): void {
  const job = program.command("job").description("list and cancel the jobs of any account");

  job
    .command("list")
    .description("list the jobs that are running or waiting")
    .option("--account <name>", "only this account's")
    .action(({ account }: { account?: string }) =>
      withAdmin(program, async (context) => {
        const owner = account === undefined ? undefined : await accountNamed(context, account);
        const found = await context.store.overview.unfinished(MOST_LISTED + 1, owner?.id);
        const rows = found
          .slice(0, MOST_LISTED)
          .map(({ job, account, inputBytes }) => [
            job.id,
            account,
            job.status,
            `${runningSeconds(job, Date.now()) ?? "-"}`,
            `${inputBytes ?? "-"}`,
            `${job.inputs[0]?.name ?? "-"}${job.inputs.length > 1 ? ` and ${job.inputs.length - 1} more` : ""}`,
          ]);
        printTable(["ID", "ACCOUNT", "STATUS", "SECONDS", "BYTES", "FILE"], rows);
        if (found.length > MOST_LISTED) console.error(`convertd: These are the first ${MOST_LISTED}.`);
      }),
    );

  job
    .command("cancel [id]")
    .description("cancel a job, or all of an account's")
    .option("--account <name>", "cancel every job of this account that is running or waiting, and print how many")
    .action((id: string | undefined, { account }: { account?: string }, command: Command) => {
      if (id !== undefined && account === undefined) return withAdmin(program, (context) => cancelAnyJob(context, id));
      if (id !== undefined || account === undefined) wrongUsage(command, "give either a job's id or --account");
      return withAdmin(program, async (context) =>
        console.log(`${await cancelAccountJobs(context, await accountNamed(context, account))}`),
      );
    });
}
