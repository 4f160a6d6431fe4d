import type { Warning } from "../core/records";

const PROGRESS_INTERVAL_MS = 200;

/** The limit is for each code, so that a thousand files with one fault cannot hide another. */
const MAX_WARNINGS_OF_A_CODE = 20;

export type Progress = { update(fraction: number): void; stop(): void };

/** Passes on whole percents that have risen, a few times a second at most. 100 is left for a completed job. */
export function throttleProgress(report: (percent: number) => void): Progress {
  let latest = 0;
  let reported = 0;
  let reportedAt = Date.now();
  let timer: Timer | undefined;
  function flush(): void {
    timer = undefined;
    reported = latest;
    reportedAt = Date.now();
    report(latest);
  }
  return {
    update(fraction) {
      if (Number.isFinite(fraction)) latest = Math.max(latest, Math.min(99, Math.floor(fraction * 100)));
      if (latest > reported) timer ??= setTimeout(flush, Math.max(0, reportedAt + PROGRESS_INTERVAL_MS - Date.now()));
    },
    stop: () => clearTimeout(timer),
  };
}

export type WarningList = { add(warning: Warning): void; withdraw(code: string): void; all(): Warning[] };

/** Keeps each warning once, and counts those beyond the limit. */
export function collectWarnings(): WarningList {
  let kept: Warning[] = [];
  const leftOut = new Map<string, number>();
  return {
    add({ code, message }) {
      const alike = kept.filter((known) => known.code === code);
      if (alike.some((known) => known.message === message)) return;
      if (alike.length < MAX_WARNINGS_OF_A_CODE) kept.push({ code, message });
      else leftOut.set(code, (leftOut.get(code) ?? 0) + 1);
    },
    withdraw(code) {
      kept = kept.filter((known) => known.code !== code);
      leftOut.delete(code);
    },
    all: () => [
      ...kept,
      ...[...leftOut].map(([code, count]) => ({ code, message: `Further warnings of this kind: ${count}.` })),
    ],
  };
}
