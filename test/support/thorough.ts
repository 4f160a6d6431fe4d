/** `npm run test:thorough` sets it. A usual run tries fewer variants of one case, to fit the time that CI has. */
export const IS_THOROUGH = Boolean(process.env.THOROUGH);

/** All the variants in a thorough run. Otherwise every `step`th, counted from `offset`. */
export function someOf(variants, step, offset = 0) {
  return variants.filter((_, position) => IS_THOROUGH || (position + offset) % step === 0);
}
