export const TEXT_STEPS = {};
