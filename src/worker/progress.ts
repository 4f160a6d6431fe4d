const INTERVAL_MS = 200;

/** Passes on whole percents that have risen, a few times a second at most. 100 is left for a completed job. */
export function throttleProgress(report: (percent: number) => void): { update(fraction: number): void; stop(): void } {
  let [latest, reported] = [0, 0];
  let reportedAt = Date.now();
  let timer: Timer | undefined;
  function flush(): void {
    [timer, reported, reportedAt] = [undefined, latest, Date.now()];
    report(latest);
  }
  return {
    update(fraction) {
      if (Number.isFinite(fraction)) latest = Math.max(latest, Math.min(99, Math.floor(fraction * 100)));
      if (latest > reported) timer ??= setTimeout(flush, Math.max(0, reportedAt + INTERVAL_MS - Date.now()));
    },
    stop: () => clearTimeout(timer),
  };
}
