import { availableParallelism } from "node:os";
import type { VideoOptions } from "../src/engines/ffmpeg/plan";
import { planVideo } from "../src/engines/ffmpeg/video/plan";
import { command } from "./measure";

/** The ffmpeg command that convertd would run for mov to mp4, with nothing around it. */
export async function bareTranscode(input: string, output: string, options: Partial<VideoOptions>): Promise<string[]> {
  const probe = JSON.parse(
    await command("ffprobe", "-v", "error", "-of", "json", "-show_format", "-show_streams", input),
  );
  const request = {
    source: "mov",
    target: "mp4",
    options: { ...options, to: "mp4", preset: "web", enlarge: true },
    preserveMetadata: false,
  } as const;
  const plan = planVideo({ ...probe, remarks: "" }, { ...request, threads: availableParallelism() });
  return ["ffmpeg", "-y", "-v", "error", ...plan.inputOptions, "-i", input, ...plan.outputOptions, output];
}
