import { ConvertdError, type ErrorCode } from "../../core/errors";
import { isPaid } from "../../core/tiers";
import { checkJobSettings } from "../../service/jobs";
import { identifyFiles } from "../../service/received-files";
import { type TransientRequest, withTransientJob } from "../../service/transient";
import { type Result, writeResult } from "./answer";
import { inFormTerms } from "./errors";
import type { Exchange } from "./exchange";
import { placeFiles } from "./job-files";
import { type Order, plainSteps } from "./route";

/** Finds the types of the order's files, and checks its steps against them. */
export async function checkedRequest({ context, caller, folder }: Exchange, order: Order): Promise<TransientRequest> {
  const settings = { steps: plainSteps(order.steps), preserveMetadata: order.preserveMetadata ?? true };
  const files = await identifyFiles(context, caller, await placeFiles(order, folder));
  // Queueing makes these checks too, but by then the files would have been scanned and stored for nothing.
  context.catalog.acceptSteps(settings.steps, files.slice(0, order.inputs.length), isPaid(caller.account.tier));
  checkJobSettings(context, caller, settings);
  return { ...settings, files };
}

async function run(exchange: Exchange, order: Order, signals: AbortSignal[]): Promise<Result> {
  const { context, caller, logFields } = exchange;
  return withTransientJob(context, caller, await checkedRequest(exchange, order), signals, (found) => {
    const { id, errorCode, errorMessage } = found.job;
    logFields.job = id;
    if (errorCode) throw new ConvertdError(errorCode as ErrorCode, errorMessage ?? "The job failed.");
    return writeResult(exchange, order.answer ?? { as: "files" }, found);
  });
}

/** Runs an order as a job, which a signal that aborts cancels. Its errors name the form's fields. */
export async function runOrder(exchange: Exchange, order: Order, signals: AbortSignal[]): Promise<Result> {
  try {
    return await run(exchange, order, signals);
  } catch (error) {
    if (exchange.closing.aborted) throw new ConvertdError("server_stopping", "The server is stopping. Try again.");
    throw inFormTerms(order, error);
  }
}
