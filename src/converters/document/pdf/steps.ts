export const PDF_STEPS = {};
