// Runs one load in a process of its own, so that its requests never wait in the event loop that holds the stopwatch.
import { createClient } from "../client";
import { LOADS, type LoadInputs, type LoadName } from "./loads";

export type Assignment = { name: LoadName; url: string; key: string; inputs: LoadInputs };

export type LoadReport = {
  /** How much of the load each look found. */
  looks: number[];
  refusals: Record<string, number>;
  /** The share of one core that the generator used meanwhile. */
  coreShare: number;
};

const LOOK_EVERY_MS = 500;
const LONGEST_LIFE_MS = 180_000;
const LONGEST_START_MS = 20_000;

/** Returns once the load is on the server. `finish` ends it. */
export async function startGenerator(
  assignment: Assignment,
): Promise<AsyncDisposable & { finish(): Promise<LoadReport> }> {
  let message = Promise.withResolvers<unknown>();
  const child = Bun.spawn([process.execPath, import.meta.path], {
    ipc: (received) => message.resolve(received),
    timeout: LONGEST_LIFE_MS,
  });
  async function ask(question: unknown): Promise<unknown> {
    message = Promise.withResolvers();
    if (child.exitCode === null) child.send(question);
    const answer = await Promise.race([message.promise, child.exited.then(() => undefined)]);
    if (!answer) throw new Error(`The generator of the load "${assignment.name}" ended early.`);
    return answer;
  }
  await ask(assignment);
  return {
    finish: async () => (await ask("finish")) as LoadReport,
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.exited;
    },
  };
}

const nextMessage = (): Promise<unknown> => new Promise((resolve) => process.once("message", resolve));

async function generate(): Promise<void> {
  process.on("disconnect", () => process.exit());
  const { name, url, key, inputs } = (await nextMessage()) as Assignment;
  const refusals: LoadReport["refusals"] = {};
  const load = await LOADS[name].start(createClient(url, key), inputs, ({ status, code }) => {
    refusals[`${status} ${code}`] = (refusals[`${status} ${code}`] ?? 0) + 1;
  });
  const deadline = Date.now() + LONGEST_START_MS;
  while ((await load.look()) === 0 && Date.now() < deadline) await Bun.sleep(100);

  const finished = nextMessage();
  const started = { at: performance.now(), usage: process.cpuUsage() };
  process.send?.("ready");
  const looks: number[] = [];
  while (Bun.peek.status(finished) === "pending") {
    await Promise.race([finished, Bun.sleep(LOOK_EVERY_MS)]);
    looks.push(await load.look());
  }
  const { user, system } = process.cpuUsage(started.usage);
  const coreShare = (user + system) / 1000 / (performance.now() - started.at);
  await load.stop();
  process.send?.({ looks, refusals, coreShare } satisfies LoadReport);
}

if (import.meta.main) await generate();
