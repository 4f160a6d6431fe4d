import { makeScan } from "../compress";
import { makeDocx, makePhoto, makeVideo } from "../inputs";
import { command } from "../measure";
import type { LoadInputs } from "./loads";
import type { QuickInputs } from "./quick-jobs";

export type CrowdInputs = LoadInputs & QuickInputs;

export async function makeCrowdInputs(at: (name: string) => string): Promise<CrowdInputs> {
  const [shortVideo, scan] = await Promise.all([makeVideo(at("short.mov")), makeScan(at, 200, 1)]);
  await command("ffmpeg", "-v", "error", "-stream_loop", "11", "-i", shortVideo, "-c", "copy", at("long.mov"));
  await command("qpdf", "--empty", "--pages", scan, Array(40).fill(1).join(), "--", at("long.pdf"));
  return {
    smallPicture: await makePhoto(at("small.png"), 640, 480),
    largePicture: await makePhoto(at("large.jpg"), 2400, 1800),
    shortVideo,
    longVideo: at("long.mov"),
    shortDocx: makeDocx(at("short.docx"), false),
    longDocx: makeDocx(at("long.docx"), true, 500),
    longScan: at("long.pdf"),
  };
}
