import type { OptionSpec } from "../route";

/** The options of txt, html and md sources. */
export const TEXT_OPTIONS: OptionSpec[] = [];
