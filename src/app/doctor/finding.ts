import { asConvertdError, messageOf } from "../../core/errors";

/** Every warning and fault has a `fix`. Findings are for the operator, and name paths on the server. */
export type Finding = { check: string; status: "ok" | "warning" | "fault"; message: string; fix?: string };

export const ok = (check: string, message: string): Finding => ({ check, status: "ok", message });

export function warning(check: string, message: string, fix: string): Finding {
  return { check, status: "warning", message, fix };
}

export function fault(check: string, message: string, fix: string): Finding {
  return { check, status: "fault", message, fix };
}

/** Turns what `work` throws into a fault, so that one broken part does not hide the others. */
export async function attempt(
  check: string,
  fix: string,
  work: () => Finding[] | Promise<Finding[]>,
): Promise<Finding[]> {
  try {
    return await work();
  } catch (error) {
    return [fault(check, messageOf(asConvertdError(error) ?? error), fix)];
  }
}
