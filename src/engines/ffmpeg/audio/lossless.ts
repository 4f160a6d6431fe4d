import type { PlanPart } from "../plan";
import type { Stream } from "../probe";

type Depth = "u8" | "s16" | "s24" | "s32" | "f32" | "f64";

/** Lossy codecs decode to floats, but have no depth of their own to keep. */
function depthOf({ codec_name = "", sample_fmt = "", bits_per_raw_sample, bits_per_sample }: Stream): Depth {
  if (/^(pcm_f|wavpack)/.test(codec_name) && /^(flt|dbl)/.test(sample_fmt)) {
    return sample_fmt.startsWith("dbl") ? "f64" : "f32";
  }
  if (sample_fmt.startsWith("u8")) return "u8";
  if (!/^s(32|64)/.test(sample_fmt)) return "s16";
  const bits = Number(bits_per_raw_sample) || bits_per_sample || 24;
  return bits <= 16 ? "s16" : bits <= 24 ? "s24" : "s32";
}

export function encodeLossless(stream: Stream, codec: "flac" | "pcm"): PlanPart {
  const depth = depthOf(stream);
  if (codec === "pcm") return { args: ["-c:a", depth === "u8" ? "pcm_u8" : `pcm_${depth}le`], warnings: [] };
  if (depth === "u8" || depth === "s16") return { args: ["-c:a", "flac", "-sample_fmt", "s16"], warnings: [] };
  const message = `The ${depth.slice(1)}-bit samples were reduced to 24 bits for flac. Convert to wav to keep them.`;
  return {
    args: ["-c:a", "flac", "-sample_fmt", "s32", "-bits_per_raw_sample", "24"],
    warnings: depth === "s24" ? [] : [{ code: "bit_depth_reduced", message }],
  };
}
