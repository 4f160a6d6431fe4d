export const KB = 2 ** 10;
export const MB = 2 ** 20;

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** For a message that a size is too large, which rounding down could contradict. */
export const roundedUpMb = (bytes: number): number => Math.ceil((bytes / MB) * 100) / 100;
