import { FORMATS, formatOfMime, splitExtension } from "../../src/catalog/formats";
import type { Matrix, Settings, Target } from "./records";
import type { Item } from "./workspace";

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

function usualSettings(mime: string, targets: Targets): Settings {
  const source = formatOfMime(mime) ?? "";
  // A video's list of targets starts with audio formats, which would drop its picture.
  const family = mime.startsWith("video/") ? "video" : Object.values(targets)[0]?.worker;
  const usual = [...(BETTER_AS_WEBP.includes(source) ? ["webp"] : []), ...(family ? USUAL_TARGETS[family] : [])];
  const target = [...usual, ...Object.keys(targets)].find((id) => id !== source && id in targets) ?? source;
  return { target, preset: targets[target]?.presets[0]?.id ?? "", options: {}, preserve_metadata: false };
}

/** Until the server has looked at the file, its name is taken at its word. */
export function mimeOf({ file, name }: Item): string {
  if (file) return file.mime_type;
  const { format } = splitExtension(name);
  return format ? FORMATS[format].mime : "";
}

export function targetsOf(item: Item, matrix: Matrix): Targets {
  return matrix[mimeOf(item)] ?? {};
}

/** Keeps the preset if the new target has it. The options all stay, in case the user steps on to a target that has them. */
export function withTarget(settings: Settings, target: string, targets: Targets): Settings {
  const presets = targets[target]?.presets ?? [];
  const preset = (presets.find(({ id }) => id === settings.preset) ?? presets[0])?.id ?? "";
  return { ...settings, target, preset };
}

/** The chosen target may not be on offer, if the file's name was misleading or the account's tier has changed. */
export function settingsOf(item: Item, matrix: Matrix): Settings {
  const targets = targetsOf(item, matrix);
  if (item.settings && item.settings.target in targets) return item.settings;
  const usual = usualSettings(mimeOf(item), targets);
  return withTarget(item.settings ?? usual, usual.target, targets);
}
