export const OFFICE_STEPS = {};
