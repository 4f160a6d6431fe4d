import { FORMATS, type FormatId, formatOfMime, isOfKind, splitExtension } from "../catalog/formats";
import type { EngineName } from "../core/engine-names";
import type { Family } from "../core/families";
import type { WarmPool } from "../system/warm-pool";

// Starts engines before a job needs them.

export type EnginePool = { engine: EngineName; family: Family; pool: WarmPool };

export type WarmableEngines = {
  /** Those of the engines that are installed. */
  pools: EnginePool[];
  /** The engines that a file of this format probably needs, whatever it is to become. */
  enginesFor(format: FormatId): EngineName[];
};

export type Warming = {
  /** Keeps these engines running until they are closed, and returns the ones that are not installed. */
  keep(names: readonly EngineName[]): EngineName[];
  /** The name and the type are only the client's word. A wrong one starts an engine that is not used. */
  expectUpload(file: { name: string; mime: string }): void;
};

function familyOf(format: FormatId): Family {
  return isOfKind(format, "image", "audio", "video", "archive") ? FORMATS[format].kind : "document";
}

/** `families` are those whose jobs this node runs. */
export function createWarming({ pools, enginesFor }: WarmableEngines, families: readonly Family[]): Warming {
  const served = pools.filter(({ family }) => families.includes(family));
  return {
    keep(names) {
      for (const { engine, pool } of served) if (names.includes(engine)) pool.keepWarm();
      if (!families.includes("document")) return [];
      return names.filter((name) => !pools.some(({ engine }) => engine === name));
    },

    expectUpload({ name, mime }) {
      const format = splitExtension(name).format ?? formatOfMime(mime);
      if (!format) return;
      const needed = enginesFor(format);
      for (const { engine, family, pool } of served) {
        if (family === familyOf(format) && needed.includes(engine)) pool.warm();
      }
    },
  };
}
