export function quantile(values: number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * fraction;
  return ((sorted[Math.floor(at)] ?? Number.NaN) + (sorted[Math.ceil(at)] ?? Number.NaN)) / 2;
}

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export type Race = { ours: number; baseline: number; ratio: number };

/** Runs the two in turn, after one untimed round. The ratio is the median of each round's baseline over ours. */
export async function race(
  rounds: number,
  ours: () => Promise<unknown>,
  baseline: () => Promise<unknown>,
): Promise<Race> {
  const times: [number, number][] = [];
  for (let round = 0; round <= rounds; round++) times.push([await milliseconds(ours), await milliseconds(baseline)]);
  const median = (pick: (pair: [number, number]) => number): number => quantile(times.slice(1).map(pick), 0.5);
  return { ours: median(([a]) => a), baseline: median(([, b]) => b), ratio: median(([a, b]) => b / a) };
}

/** One line of the report. A row without a goal is only reported. */
export type Row = {
  work: string;
  ours: string;
  baseline: string;
  ratio: number;
  goal?: { least: number } | { most: number };
};

export function timedRow(work: string, { ours, baseline, ratio }: Race, least?: number): Row {
  const shown = (time: number): string => `${time.toFixed(time < 100 ? 1 : 0)} ms`;
  return {
    work,
    ours: shown(ours),
    baseline: shown(baseline),
    ratio,
    goal: least === undefined ? undefined : { least },
  };
}

export function formatRow({ work, ours, baseline, ratio, goal }: Row): string {
  const met = goal && ("least" in goal ? ratio >= goal.least : ratio <= goal.most);
  const target = !goal ? "" : `${"least" in goal ? `≥ ${goal.least}` : `≤ ${goal.most}`}×${met ? "" : ", missed"}`;
  return `| ${[work, ours, baseline, `${ratio.toFixed(2)}×`, target].join(" | ")} |`;
}

/** Runs a program, and returns what it wrote to both streams. */
export async function command(...args: string[]): Promise<string> {
  const child = Bun.spawn(args, { stdin: "ignore", stderr: "pipe" });
  const [out, err, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}: ${err}`);
  return out + err;
}
