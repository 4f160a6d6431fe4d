import { rm, writeFile } from "node:fs/promises";
import { ConvertdError } from "../../../../core/errors";
import { refuseAbnormalExit, runProgram } from "../../../../system/worker-programs";
import { type Paragraph, readHocr } from "./hocr";
import type { PagePicture, Turn } from "./page-picture";

/** Tesseract's modes of page segmentation. */
const MODES = { orientation: "0", layout: "3", "one block": "6" };
/** Below this, tesseract's idea of the orientation is no better than a guess. */
const LEAST_ORIENTATION_CONFIDENCE = 2;

async function tesseract(picture: PagePicture, path: string, options: string[]) {
  await writeFile(path, Buffer.concat([Buffer.from(`P5\n${picture.width} ${picture.height}\n255\n`), picture.pixels]));
  let report = "";
  const exit = await runProgram(["tesseract", path, "-", "--dpi", `${Math.round(picture.dpi)}`, ...options], {
    // Tesseract's own threads make it several times slower than one process on each core.
    env: { OMP_THREAD_LIMIT: "1" },
    onLine(line) {
      report += `${line}\n`;
    },
  });
  await rm(path);
  refuseAbnormalExit("tesseract", exit);
  return { ...exit, report };
}

/** `path` is for a working file. */
export async function recognise(
  picture: PagePicture,
  path: string,
  languages: string,
  mode: "layout" | "one block",
): Promise<Paragraph[]> {
  const options = ["-l", languages, "--psm", MODES[mode], "-c", "tessedit_create_hocr=1"];
  const { code, stderr, report } = await tesseract(picture, path, options);
  // With several languages, tesseract would go on without one whose data is damaged.
  const [, unloaded] = /Failed loading language '(\w+)'/.exec(stderr) ?? [];
  if (unloaded) throw new ConvertdError("engine_failed", `tesseract cannot load its data for ${unloaded}.`);
  if (code !== 0) throw new ConvertdError("engine_failed", "tesseract failed on a page.", { cause: stderr });
  return readHocr(report);
}

/** The turn that makes a page upright. Undefined if it has too few letters to tell, or the data for this is missing. */
export async function detectTurn(picture: PagePicture, path: string): Promise<Turn | undefined> {
  const { report } = await tesseract(picture, path, ["-l", "osd", "--psm", MODES.orientation]);
  const [, turn, confidence] = /^Rotate: (0|90|180|270)\nOrientation confidence: (\S+)/m.exec(report) ?? [];
  return Number(confidence) >= LEAST_ORIENTATION_CONFIDENCE ? (Number(turn) as Turn) : undefined;
}
