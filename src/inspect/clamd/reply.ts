import { ConvertdError } from "../../core/errors";
import { unavailable } from "./protocol";

export function incomplete(reason: string): ConvertdError {
  return new ConvertdError("scan_incomplete", `The file could not be scanned in full: ${reason}.`);
}

/** The clamd.conf setting that a reply to INSTREAM says was exceeded, if any. */
export function exceededLimit(reply: string): string | null {
  if (reply.startsWith("INSTREAM size limit exceeded")) return "StreamMaxLength";
  const alert = /^stream: Heuristics\.Limits\.Exceeded(?:\.(\w+))?.* FOUND$/.exec(reply);
  return alert ? (alert[1] ?? "MaxFileSize, MaxScanSize, MaxFiles or MaxRecursion") : null;
}

/** The threat that a reply to INSTREAM names, or null for a clean file. Every other reply throws. */
export function threatIn(reply: string): string | null {
  if (reply === "stream: OK") return null;
  const limit = exceededLimit(reply);
  if (limit) throw incomplete(`it exceeds a limit of the virus scanner. Raise ${limit} in clamd.conf`);
  const threat = /^stream: (.+) FOUND$/.exec(reply)?.[1];
  if (!threat) throw unavailable("clamd reported an error instead of a verdict", reply);
  // A password is no threat, and what it unlocks is scanned once it has been unlocked.
  return threat.startsWith("Heuristics.Encrypted.") ? null : threat;
}
