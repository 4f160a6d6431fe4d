import { MAX_STEPS } from "../../catalog/steps";
import { ConvertdError, ERROR_STATUS, type ErrorCode } from "../../core/errors";
import { headersFor } from "../error-response";
import { Refusal } from "./fields";
import { distinctAssets, fieldOf, nameOf } from "./job-files";
import type { Order, OrderStep } from "./route";

export const PLAIN_TEXT = "text/plain; charset=UTF-8";

/** Where Gotenberg's status is not ours. It also has no 422: a file that it cannot use is a 400. */
const STATUSES: Partial<Record<ErrorCode, number>> = { timeout: 503, cancelled: 503, engine_failed: 500 };

export function statusOf(error: ConvertdError): number {
  if (error instanceof Refusal) return error.status;
  const ours = ERROR_STATUS[error.code];
  return STATUSES[error.code] ?? (ours === 422 ? 400 : ours);
}

export function errorResponse(error: ConvertdError): Response {
  const status = statusOf(error);
  const headers = new Headers({ ...headersFor(error), "content-type": PLAIN_TEXT });
  headers.set("x-content-type-options", "nosniff");
  if (status === 401) headers.set("www-authenticate", 'Basic realm="convertd"');
  return new Response(error.message, { status, headers });
}

/** What an error is about: a step and the form's field, where it tells them, and its message in the form's terms. */
type Blame = { step?: OrderStep; field?: string; message: string };

function fieldOfOption(step: OrderStep, key: string | undefined): string | undefined {
  const option = key !== undefined && Object.hasOwn(step.options, key) ? step.options[key] : undefined;
  return typeof option === "object" ? option.field : undefined;
}

/** A key that is also a plain word, such as "scale", counts only as the first word. Quoted text is the user's. */
const OPTION_KEYS = /"[^"]*"|^[a-z]+\b(?!_)|\b[a-z]+(?:_[a-z0-9]+)+\b/g;

function blameStep(step: OrderStep, key: string | undefined, message: string): Blame {
  const named = message.match(OPTION_KEYS)?.map((word) => fieldOfOption(step, word)) ?? [];
  return {
    step,
    field: fieldOfOption(step, key) ?? named.find((field) => field !== undefined) ?? step.field,
    message: message.replace(OPTION_KEYS, (word) => fieldOfOption(step, word) ?? word),
  };
}

/** Only a field that is repeated, as for several stamps, can make so many steps. */
function blameRepetition({ steps }: Order): Blame {
  const byField = Map.groupBy(steps, ({ field }) => field);
  const [commonest] = [...byField.values()].sort((first, second) => second.length - first.length);
  const message = `It is repeated too often. A request can make ${MAX_STEPS} changes, and this one asks for ${steps.length}.`;
  return { field: commonest?.[0]?.field, message };
}

/** A refusal has a path to the mistake, such as `steps[1].angle` or `inputs[0]`. */
function blameRefusal(order: Order, { message, details }: ConvertdError): Blame | undefined {
  if (details.field === "steps" && order.steps.length > MAX_STEPS) return blameRepetition(order);
  const [, list, position, key] = /^(steps|inputs|assets)\[(\d+)\](?:\.(.+))?$/.exec(details.field ?? "") ?? [];
  if (list === undefined) return undefined;
  if (list === "steps") {
    const step = order.steps[Number(position)];
    if (!step) return undefined;
    const unsuited = `${step.op} does not take files`;
    if (!message.includes(unsuited)) return blameStep(step, key, message);
    return { step, field: "files", message: message.replace(unsuited, "This route does not take files") };
  }
  const file = (list === "inputs" ? order.inputs : distinctAssets(order))[Number(position)];
  return file && { field: key === "password" ? "password" : fieldOf(file), message };
}

function blameLock(step: OrderStep, message: string): Blame {
  const passwordField = fieldOfOption(step, "input_password");
  const advice = passwordField ? "Send its password in this field." : "This route cannot open it.";
  const field = passwordField ?? (message.startsWith("The asset ") ? step.field : "files");
  return { step, field, message: message.replace(/Send its password.*/, advice).replace("input_password", "password") };
}

/** A failed job's message starts with its step, which the caller has never heard of, and may go on with its file. */
function blameFailure(order: Order, { code, message }: ConvertdError): Blame | undefined {
  const [, number, file, why] =
    /^Steps? (\d+)[^(]*\([^)]*\) failed(?: on (".*?")| on the merged file)?\. (.*)$/s.exec(message) ?? [];
  const step = order.steps[Number(number) - 1];
  if (!step || why === undefined) return undefined;
  const isLocked = code === "password_required" || code === "wrong_password";
  const blame = isLocked ? blameLock(step, why) : blameStep(step, undefined, why);
  const generated = order.inputs.find((input) => "content" in input && file === JSON.stringify(nameOf(input)));
  if (generated) return { ...blame, field: blame.field ?? generated.field };
  const isAboutField = order.inputs.length === 1 && blame.message.startsWith(`${blame.field} `);
  return { ...blame, message: file && !isAboutField ? `${file}: ${blame.message}` : blame.message };
}

/** Rewords an error of the job so that it names the form's field, and lets the route choose its status. */
export function inFormTerms(order: Order, error: unknown): unknown {
  if (!(error instanceof ConvertdError) || error instanceof Refusal) return error;
  const { code } = error;
  const blame = blameRefusal(order, error) ?? blameFailure(order, error);
  const { step, field, message = error.message } = blame ?? {};
  const chosen = order.statusOf?.({ code, message, op: step?.op, field });
  if (!blame && chosen === undefined) return error;
  const status = chosen ?? statusOf(error);
  if (field === undefined || status >= 500) return new Refusal(status, message, code);
  if (!message.startsWith(`${field} `)) return new Refusal(status, `The form field '${field}': ${message}`, code);
  return new Refusal(status, `The form field '${field}'${message.slice(field.length)}`, code);
}
