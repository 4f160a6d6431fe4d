// Float, signed and 32-bit samples have no agreed black and white. They may be light, heights or any measurement.

export type Measurements = {
  /** Interleaved. */
  values: Float32Array;
  channels: number;
  hasAlpha: boolean;
  /** The largest number of an integer type, and 1 for floats. */
  fullScale: number;
};

type Range = { low: number; high: number };

const MAX_SAMPLE = 65_535;
/** Maps mark a missing value with a number near the limit of a float. */
const NO_DATA = 1e30;
/** Scaling and sharpening leave floats a little outside 0 to 1. */
const OVERSHOOT = 0.1;
/** Float colour up to here is taken for light with bright highlights, and not for numbers on another scale. */
const BRIGHTEST_HIGHLIGHT = 32;

function isAlpha({ channels, hasAlpha }: Measurements, index: number): boolean {
  return hasAlpha && index % channels === channels - 1;
}

function rangeOf(measurements: Measurements): Range {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  const { values } = measurements;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? 0;
    if (!(Math.abs(value) < NO_DATA) || isAlpha(measurements, index)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return { low, high };
}

/** Which values become black and white. Undefined when the values fit the scale of their type. */
function unusualRange(measurements: Measurements): Range | undefined {
  const { channels, fullScale } = measurements;
  const { low, high } = rangeOf(measurements);
  const isColour = channels >= 3;
  if (fullScale === 1) {
    if (low >= -OVERSHOOT && high <= 1 + OVERSHOOT) return undefined;
    if (isColour && high <= BRIGHTEST_HIGHLIGHT) return { low: 0, high: 1 };
    if (isColour && low >= 0) return { low: 0, high: Math.max(high, 255) };
  } else if (low >= 0 && high > fullScale / 4) {
    return undefined;
  }
  return high > low ? { low, high } : { low: -fullScale, high: fullScale };
}

/** `chosen` is the range that was shown, if it had to be chosen. */
export function toSixteenBits(
  measurements: Measurements,
  mayChoose: boolean,
): { samples: Uint16Array; chosen?: Range } {
  const { values, fullScale } = measurements;
  const chosen = mayChoose ? unusualRange(measurements) : undefined;
  const { low, high } = chosen ?? { low: 0, high: fullScale };
  const samples = new Uint16Array(values.length);
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? 0;
    const fraction = isAlpha(measurements, index) ? value / fullScale : (value - low) / (high - low);
    samples[index] = Math.round(MAX_SAMPLE * Math.min(Math.max(fraction, 0), 1));
  }
  return { samples, chosen };
}
