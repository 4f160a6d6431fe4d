import { rm } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import type { EngineChild, Launch, Launcher } from "../../system/sandbox";
import type { CallMediaWorker } from "./check-result";
import { type PreparedInput, prepareInput } from "./input";
import type { MediaTask, Plan } from "./plan";
import type { Probe } from "./probe";
import { launchOf } from "./transcode";

// ffprobe and ffmpeg each take 70 ms or more to load their libraries. So ffmpeg starts beside ffprobe, with a plan made
// from a guess at the input. That run is kept only if ffprobe's answer leads to the very same command. Checks and
// warnings never see the guess, so a wrong one can cost time and nothing else.

type Conversion = {
  /** Undefined if the conversion does not begin by writing its result. */
  firstPlan(probe: Probe): Plan | undefined;
  convert(launcher: Launcher, prepared: PreparedInput): Promise<void>;
};

/** Prepares the task's input and converts it. The conversion's launcher hands over an ffmpeg that is already running. */
export async function withHeadStart(
  launcher: Launcher,
  callWorker: CallMediaWorker,
  task: MediaTask,
  { firstPlan, convert }: Conversion,
): Promise<void> {
  let early: { launch: Launch; child: EngineChild } | undefined;

  function firstLaunch(probe: Probe): Launch | undefined {
    const plan = firstPlan(probe);
    return plan && launchOf(task, plan);
  }

  function startEarly(guess: Probe): void {
    const launch = firstLaunch(guess);
    if (!launch || task.signal.aborted) return;
    early = { launch, child: launcher.start(launch) };
    early.child.priority.lend();
  }

  function takeOverOrStart(launch: Launch): EngineChild {
    if (!early || !isDeepStrictEqual(launch, early.launch)) return launcher.start(launch);
    const { child } = early;
    early = undefined;
    return child;
  }

  async function discardEarly(): Promise<void> {
    if (!early) return;
    const { child } = early;
    early = undefined;
    child.kill();
    await Promise.all([child.exited, child.stdout.cancel()]);
    await rm(task.output, { force: true });
  }

  try {
    const prepared = await prepareInput(launcher, callWorker, task, startEarly);
    if (early && !isDeepStrictEqual(firstLaunch(prepared.probe), early.launch)) await discardEarly();
    await convert({ ...launcher, start: takeOverOrStart }, prepared);
  } finally {
    await discardEarly();
  }
}
