import { formatOfMime } from "../../src/catalog/formats";
import type { Target } from "./records";
import type { Choice } from "./workspace";

export type Targets = Record<string, Target>;

const USUAL_TARGETS: Record<Target["worker"], string[]> = {
  image: ["jpg", "webp"],
  audio: ["mp3", "m4a"],
  video: ["mp4", "webm", "mp3"],
  document: ["pdf", "docx"],
  archive: ["zip", "7z"],
};

/** JPEG would lose these formats' transparency or animation. */
const BETTER_AS_WEBP = ["png", "gif", "svg", "ico"];

export function firstChoice(mime: string, targets: Targets): Choice {
  const source = formatOfMime(mime) ?? "";
  // A video's list of targets starts with audio formats, which would drop its picture.
  const family = mime.startsWith("video/") ? "video" : Object.values(targets)[0]?.worker;
  const usual = [...(BETTER_AS_WEBP.includes(source) ? ["webp"] : []), ...(family ? USUAL_TARGETS[family] : [])];
  const target = [...usual, ...Object.keys(targets)].find((id) => id !== source && id in targets) ?? source;
  return { target, preset: targets[target]?.presets[0]?.id ?? "", options: {}, preserveMetadata: false };
}

/** Keeps the preset and the options that the new target has too. */
export function withTarget(choice: Choice, target: string, targets: Targets): Choice {
  const { presets = [], options = [] } = targets[target] ?? {};
  const preset = (presets.find(({ id }) => id === choice.preset) ?? presets[0])?.id ?? "";
  const kept = Object.entries(choice.options).filter(([key]) => options.some((option) => option.key === key));
  return { ...choice, target, preset, options: Object.fromEntries(kept) };
}

export function givenOptions({ options }: Choice): Record<string, string> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== ""));
}
