import type { BatchItem } from "../core/batch";
import type { OptionValues } from "../core/records";
import type { Context } from "./context";

// An item's passwords are sealed for its upload, so they open for no other item.

export function sealSecrets({ vault }: Context, { fileId }: BatchItem, secrets: OptionValues): string | null {
  const hasAny = Object.values(secrets).some((value) => value !== undefined);
  return hasAny ? vault.seal(secrets, fileId) : null;
}

export function keptSecrets({ vault }: Context, { secrets, fileId }: BatchItem): OptionValues {
  try {
    return secrets === null ? {} : vault.open(secrets, fileId);
  } catch {
    // The server's secret has changed. The passwords then count as missing, and are asked for again.
    return {};
  }
}

/** The passwords that the item is to be converted with, and that must be typed again. */
export function missingSecrets(context: Context, item: BatchItem): string[] {
  const kept = keptSecrets(context, item);
  return item.secretKeys.filter((key) => kept[key] === undefined);
}
