import { ConvertdError } from "../../core/errors";
import type { Context } from "../../service/context";
import { PLAIN_TEXT } from "./errors";

/** The release whose documented fields this port follows. Clients compare it to decide which fields to send. */
const GOTENBERG_VERSION = "8.34.0";

/** Ours goes in the part of a semantic version that comparisons leave out. */
export function versionResponse(ownVersion: string): Response {
  return new Response(`${GOTENBERG_VERSION}+convertd-${ownVersion}`, { headers: { "content-type": PLAIN_TEXT } });
}

function offersPdfFrom({ catalog }: Context, mime: string): boolean {
  try {
    catalog.acceptSteps([{ op: "convert", to: "pdf" }], [{ name: "", mime }], true);
    return true;
  } catch (error) {
    if (error instanceof ConvertdError) return false;
    throw error;
  }
}

export function healthResponse(context: Context, checks: Record<string, string>): Response {
  const timestamp = new Date().toISOString();
  const parts = {
    chromium: offersPdfFrom(context, "text/html"),
    libreoffice: offersPdfFrom(context, "application/msword"),
    ...Object.fromEntries(Object.entries(checks).map(([name, result]) => [name, result === "ok"])),
  };
  const details = Object.entries(parts).map(([name, isUp]) => [
    name,
    isUp ? { status: "up", timestamp } : { status: "down", timestamp, error: `${name} is not available` },
  ]);
  const isUp = Object.values(parts).every(Boolean);
  return Response.json(
    { status: isUp ? "up" : "down", details: Object.fromEntries(details) },
    { status: isUp ? 200 : 503 },
  );
}
