import type { Facts } from "../../core/facts";
import type { FormatId } from "../formats";

/** What is known of a file without reading it. It has facts only if somebody has asked for them. */
export type Subject = { format: FormatId | undefined; megabytes: number; facts: Facts };
