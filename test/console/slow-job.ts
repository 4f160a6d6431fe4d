import { join } from "node:path";
import { fileAt } from "../support/client";
import { tempDir } from "../support/folders";
import { tool, until } from "../support/tools";

/** Takes seconds to encode as VP9. */
export function slowVideo() {
  const path = join(tempDir("video"), "holiday.mkv");
  const source = ["-f", "lavfi", "-i", "testsrc2=size=320x240:duration=20"];
  tool("ffmpeg", "-v", "error", ...source, "-c:v", "libx264", "-preset", "ultrafast", "-crf", "45", path);
  return fileAt(path, "video/x-matroska");
}

/** Freezes the service's encoder, so that it neither ends nor reports progress until it is killed. Returns its id. */
export async function stuckEngine(service) {
  const { pid } = await until(() => service.engines(/ffmpeg .*vp9/)[0], "ffmpeg");
  process.kill(pid, "SIGSTOP");
  return pid;
}
