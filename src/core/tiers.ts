export const TIERS = ["free", "pro", "max"] as const;
export type Tier = (typeof TIERS)[number];

/** What the operator allows a tier. For `daily_conversions` and `max_stored_mb`, 0 means no limit. */
export type TierLimits = {
  api_access: boolean;
  max_file_mb: number;
  bulk_max: number;
  job_files_max: number;
  daily_conversions: number;
  max_stored_mb: number;
  retention_hours: number;
};

export function isPaid(tier: Tier): boolean {
  return tier !== "free";
}

export const HIGHEST_PRIORITY = 1;

/** Lower runs first. */
export function queuePriority(tier: Tier): number {
  return isPaid(tier) ? HIGHEST_PRIORITY : 5;
}
