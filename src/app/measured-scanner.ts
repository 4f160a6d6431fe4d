import { asConvertdError } from "../core/errors";
import type { Scanner } from "../core/inspection";
import type { Metrics } from "../core/metrics";
import { SECOND_MS } from "../core/units";

export function measuredScanner(scanner: Scanner, metrics: Metrics): Scanner {
  return {
    ...scanner,
    async scan(source, signal) {
      const started = performance.now();
      let result = "aborted";
      try {
        const verdict = await scanner.scan(source, signal);
        result = verdict.kind;
        return verdict;
      } catch (error) {
        result = asConvertdError(error)?.code ?? result;
        throw error;
      } finally {
        metrics.scanEnded(result, (performance.now() - started) / SECOND_MS);
      }
    },
  };
}
