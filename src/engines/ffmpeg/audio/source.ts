import type { EngineWarning } from "../../../core/warnings";
import type { Probe, Stream } from "../probe";

/** Takes a sound track through `filters`, as the output's audio stream number `outputIndex`. */
export function filteredSound({ index, rightIndex }: Stream, filters: string[], outputIndex: number): string[] {
  if (rightIndex === undefined) return ["-map", `0:${index}`, `-filter:a:${outputIndex}`, filters.join(",")];
  const join = `[0:${index}][0:${rightIndex}]join=inputs=2:channel_layout=stereo:map=0.0-FL|1.0-FR`;
  const label = `[sound${outputIndex}]`;
  return ["-filter_complex", `${[join, ...filters].join(",")}${label}`, "-map", label];
}

/** Two mono streams are nearly always stereo. More may be surround, or several languages. */
export function pairingWarnings({ streams }: Probe): EngineWarning[] {
  const sounds = streams.filter(({ codec_type }) => codec_type === "audio");
  if (sounds.length < 2 || sounds.every(({ rightIndex }) => rightIndex === undefined)) return [];
  const message = "The mono tracks were joined in pairs, in their order, as stereo tracks.";
  return [{ code: "channels_rearranged", message }];
}
