import type { WarmPool } from "../../system/warm-pool";
import type { ConverterContext } from "../context";
import type { Fonts } from "./fonts";
import type { RunStep } from "./steps";

/** What the parts of the document converter work with. */
export type Kit = ConverterContext & { office: WarmPool; fonts: Fonts; runStep: RunStep; maxMegapixels: number };
