import { join } from "node:path";
import { engineRig } from "./converter";
import { tempDir } from "./folders";
import { tool } from "./tools";

export const media = await engineRig();

/** Makes an input with ffmpeg. `args` is split at white space. */
export function made(name, args) {
  const path = join(tempDir("media"), name);
  tool("ffmpeg", "-v", "error", ...args.trim().split(/\s+/), path);
  return path;
}

export function probed(path, ...more) {
  return JSON.parse(tool("ffprobe", "-v", "error", "-of", "json", "-show_format", "-show_streams", ...more, path));
}
