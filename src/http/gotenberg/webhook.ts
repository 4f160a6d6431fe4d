import type { CallbackAnswers, CallbackRequest } from "../../core/callbacks";
import { ConvertdError, type ErrorCode } from "../../core/errors";
import type { Context } from "../../service/context";
import { queueWithCallback } from "../../service/transient";
import { writeResult } from "./answer";
import { inFormTerms, statusOf } from "./errors";
import type { Exchange } from "./exchange";
import type { Form, Order, Route } from "./route";
import { ROUTES } from "./routes";
import { checkedRequest } from "./run-order";
import type { Webhook } from "./webhook-headers";

// A request with a webhook is answered with 204, and its real answer is made later, perhaps after a restart or on
// another node. An order holds functions and cannot be stored. So the form is, and its route makes the order again.

const OUTPUT_FILENAME = "gotenberg-output-filename";

/** `text` is there if the route read it. */
type KeptFile = { part: string; name: string; size: number; text?: string };

type KeptRequest = { path: string; fields: [string, readonly string[]][]; files: KeptFile[]; outputFilename: string };

/** Makes the order, and notes all that it was made from. */
function orderAndKeep({ request }: Exchange, route: Route, form: Form): { order: Order; kept: KeptRequest } {
  const keptFiles: KeptFile[] = [];
  const files = form.files.map((file) => {
    const kept: KeptFile = { part: file.part, name: file.name, size: file.size };
    keptFiles.push(kept);
    return { ...file, text: (): string => (kept.text ??= file.text()) };
  });
  const order = route.order({ ...form, files });
  // The files have been fetched, and the field may hold the keys to their servers.
  const fields = [...form.fields].filter(([field]) => field !== "downloadFrom");
  const outputFilename = request.headers.get(OUTPUT_FILENAME) ?? "";
  return { order, kept: { path: route.path, fields, files: keptFiles, outputFilename } };
}

function orderAgain({ path, fields, files }: KeptRequest): Order {
  const form = {
    fields: new Map(fields),
    files: files.map(({ text = "", ...file }) => ({ ...file, path: "", text: (): string => text })),
  };
  const plain = { inputs: [], steps: [] };
  try {
    return ROUTES.find((route) => route.path === path)?.order(form) ?? plain;
  } catch (error) {
    // If a later release refuses the form, the result is still sent, under a default name.
    if (error instanceof ConvertdError) return plain;
    throw error;
  }
}

/** Queues the job together with its callback, so that both outlast a crash once the client has its 204. */
export async function answerLater(exchange: Exchange, route: Route, form: Form, webhook: Webhook): Promise<Response> {
  const { context, caller, trace, logFields } = exchange;
  const { order, kept } = orderAndKeep(exchange, route, form);
  try {
    const callback = { ...webhook, trace, answer: kept };
    const { id } = await queueWithCallback(context, caller, await checkedRequest(exchange, order), callback);
    logFields.job = id;
    return new Response(null, { status: 204 });
  } catch (error) {
    throw inFormTerms(order, error);
  }
}

export function callbackAnswers(context: Context): CallbackAnswers {
  const keptOf = ({ answer }: CallbackRequest): KeptRequest => answer as KeptRequest;
  return {
    result(found, callback, folder) {
      const kept = keptOf(callback);
      const request = { headers: new Headers({ [OUTPUT_FILENAME]: kept.outputFilename }) };
      return writeResult({ context, folder, request }, orderAgain(kept).answer ?? { as: "files" }, found);
    },

    error({ code, message }, callback) {
      const failure = new ConvertdError(code as ErrorCode, message);
      const reworded = inFormTerms(orderAgain(keptOf(callback)), failure);
      const error = reworded instanceof ConvertdError ? reworded : failure;
      return { status: statusOf(error), message: error.message };
    },
  };
}
