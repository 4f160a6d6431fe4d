/** Rounding may leave a sample this share of the range beyond what blending can give. */
const TOLERANCE = 0.01;

/**
 * Photoshop blends a merged picture's soft edges with white, and this undoes that. Other programs do not, which shows in
 * a pixel that is darker than its alpha allows. `white` is the sample of bare paper, and alpha is the last channel.
 */
export function removeWhiteMatte(samples: Uint8Array | Uint16Array, channels: number, white: number): void {
  const opaque = 2 ** (8 * samples.BYTES_PER_ELEMENT) - 1;
  for (let pixel = 0; pixel < samples.length; pixel += channels) {
    const most = (samples[pixel + channels - 1] ?? 0) + TOLERANCE * opaque;
    for (let at = pixel; at < pixel + channels - 1; at++) {
      if (Math.abs((samples[at] ?? 0) - white) > most) return;
    }
  }
  for (let pixel = 0; pixel < samples.length; pixel += channels) {
    const alpha = samples[pixel + channels - 1] ?? 0;
    if (alpha === 0 || alpha === opaque) continue;
    for (let at = pixel; at < pixel + channels - 1; at++) {
      const unblended = white + (((samples[at] ?? 0) - white) * opaque) / alpha;
      samples[at] = Math.max(0, Math.min(opaque, Math.round(unblended)));
    }
  }
}
