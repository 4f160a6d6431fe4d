import type { EngineWarning } from "../../../core/warnings";
import type { Stream } from "../probe";

export type Codec = "aac" | "opus" | "mp3" | "vorbis" | "flac" | "pcm";

/** `filters` go before the resampler, which then mixes to `layout` if there is one. */
export type Mix = { channels: number; layout?: string; filters: string[]; warnings: EngineWarning[] };

/** The layouts that players know, for 1 to 8 channels. Most refuse AAC in any other layout, even 5.1(side). */
const XIPH_LAYOUTS = ["mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"];
const AAC_LAYOUTS = ["mono", "stereo", "3.0", "4.0", "5.0", "5.1", "7.1", "7.1"];
const MOST_CHANNELS: Record<Codec, number> = { mp3: 2, aac: 8, opus: 8, vorbis: 8, flac: 8, pcm: Infinity };

const countOf = (layout: string): number => (layout === "4.0" ? 4 : XIPH_LAYOUTS.indexOf(layout) + 1);
const indexes = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

/** The smallest standard layout with a speaker for each of the source's. The others stay silent. */
function surroundLayout(codec: Codec, count: number, stated = ""): string {
  const layouts = codec === "aac" ? AAC_LAYOUTS : XIPH_LAYOUTS;
  if (layouts.includes(stated)) return stated;
  if (count < 6 && /^\d\.1|LFE/.test(stated)) return "5.1";
  if (stated && count < 5) return codec !== "aac" && stated.startsWith("quad") ? "quad" : "5.0";
  if (stated && count > 5 && !/^[56]\.1/.test(stated)) return "7.1";
  return layouts[count - 1] ?? "7.1";
}

/** With no speakers to go by, channels go left and right in turn. `<` scales each sum so that it cannot clip. */
function foldEvenly(count: number, channels: number): string {
  const sums = indexes(channels).map((side) => {
    const inputs = indexes(count).filter((index) => index % channels === side);
    return `c${side}<${inputs.map((index) => `c${index}`).join("+")}`;
  });
  return `pan=${XIPH_LAYOUTS[channels - 1]}|${sums.join("|")}`;
}

/** Gives unnamed channels the speakers of `layout`, by default the first `count` that there are. */
export function assignSpeakers(count: number, layout = `0x${((1n << BigInt(count)) - 1n).toString(16)}`): string {
  // With every gain at exactly 1, pan takes a short cut that refuses unnamed channels.
  return [`pan=${layout}`, ...indexes(count).map((index) => `c${index}=0.9999*c${index}`)].join("|");
}

/** Keeps every channel that the codec can hold, unless `wanted` asks for mono or stereo. */
export function mixChannels(stream: Stream, codec: Codec, wanted?: string): Mix {
  const count = stream.channels || 2;
  const stated = stream.channel_layout?.match(/^(?!unknown|ambisonic|\d+ channels$).+/)?.[0];
  const channels = wanted ? countOf(wanted) : count > MOST_CHANNELS[codec] ? 2 : count;
  const mix: Mix = { channels, filters: [], warnings: [] };
  if (!wanted && channels < count) {
    const message = `The ${count} channels were mixed to stereo: ${codec} holds at most ${MOST_CHANNELS[codec]}.`;
    mix.warnings.push({ code: "channels_reduced", message });
  }
  if (channels <= 2) {
    const layout = channels === 1 ? "mono" : "stereo";
    // The resampler would lower each side by 3 dB.
    if (count === 1) return { ...mix, layout, filters: [`pan=${layout}|c0=c0${channels === 2 ? "|c1=c0" : ""}`] };
    // Six or eight unnamed channels are nearly always 5.1 or 7.1, as ffmpeg assumes.
    const hasSpeakers = count <= 8 && (stated !== undefined || [2, 6, 8].includes(count));
    return { ...mix, layout, filters: hasSpeakers ? [] : [foldEvenly(count, channels)] };
  }
  if (codec === "pcm" || codec === "flac") return mix;
  const layout = surroundLayout(codec, count, stated);
  if (stated && stated.replace("(side)", "") !== layout) {
    const message = `The ${stated} channels were placed in ${layout}, the nearest layout that ${codec} players know.`;
    mix.warnings.push({ code: "channels_rearranged", message });
  }
  return { ...mix, channels: countOf(layout), layout, filters: stated ? [] : [assignSpeakers(count, layout)] };
}
