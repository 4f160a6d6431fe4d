import type { Family } from "./families";

/** What the service counts. Every label comes from a fixed set, never from a user. */
export type Metrics = {
  requestAnswered(route: string, status: number): void;
  /** `outcome` is "completed", "retried", or the code that the conversion failed with. */
  attemptEnded(family: Family, outcome: string, seconds: number): void;
  /** `result` is a verdict's kind, or an error's code. */
  scanEnded(result: string, seconds: number): void;
  /** In Prometheus's text format. */
  report(): Promise<string>;
};

export const NO_METRICS: Metrics = { requestAnswered() {}, attemptEnded() {}, scanEnded() {}, report: async () => "" };
