export const SHEET_STEPS = {};
