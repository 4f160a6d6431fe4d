import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { FAMILIES } from "../core/families";
import type { Metrics } from "../core/metrics";
import type { Store } from "../core/store";
import { SECOND_MS } from "../core/units";

const buckets = [0.01, 0.05, 0.25, 1, 5, 30, 120, 600, 3600];

export function createMetrics(store: Store): Metrics {
  const registry = new Registry();
  const named = (
    name: string,
    help: string,
    ...labelNames: string[]
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } => ({
    name: `convertd_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const requests = new Counter(named("http_requests_total", "Requests answered.", "route", "status"));
  const durations = new Histogram({
    ...named("conversion_duration_seconds", "From claim to stored result.", "family"),
    buckets,
  });
  const failures = new Counter(
    named("conversion_failures_total", "Conversions that failed for good.", "family", "code"),
  );
  const retries = new Counter(named("conversion_retries_total", "Attempts put back in the queue.", "family"));
  const scans = new Counter(named("scans_total", "Scans, by verdict or error.", "result"));
  const scanDurations = new Histogram({ ...named("scan_duration_seconds", "How long scans take."), buckets });
  const depth = new Gauge(named("queue_depth", "Conversions that are waiting.", "family"));
  const running = new Gauge(named("conversions_running", "Conversions that are being worked on.", "family"));
  const age = new Gauge(named("queue_oldest_age_seconds", "How long the oldest has waited.", "family"));
  const memory = new Gauge(named("resident_memory_bytes", "The server's memory, without its engines."));

  return {
    requestAnswered: (route, status) => requests.inc({ route, status }),

    attemptEnded(family, outcome, seconds) {
      if (outcome === "completed") durations.observe({ family }, seconds);
      else if (outcome === "retried") retries.inc({ family });
      else failures.inc({ family, code: outcome });
    },

    scanEnded(result, seconds) {
      scans.inc({ result });
      scanDurations.observe(seconds);
    },

    async report() {
      const loads = await store.jobs.load();
      for (const family of FAMILIES) {
        const load = loads.find((load) => load.family === family);
        depth.set({ family }, load?.queued ?? 0);
        running.set({ family }, load?.running ?? 0);
        age.set({ family }, (Date.now() - (load?.oldestQueuedAt ?? Date.now())) / SECOND_MS);
      }
      memory.set(process.memoryUsage.rss());
      return registry.metrics();
    },
  };
}
