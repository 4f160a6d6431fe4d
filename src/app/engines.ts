import type { Converter } from "../catalog/task";
import type { Config } from "../config/schema";
import { createArchiveConverter } from "../converters/archive";
import type { ConverterContext } from "../converters/context";
import { createDocumentConverter } from "../converters/document";
import { createImageConverter } from "../converters/image";
import { createMediaConverter } from "../converters/media";
import { FAMILIES, type Family } from "../core/families";
import { measureMachine } from "../system/machine";
import { limitedTo, type Sandbox } from "../system/sandbox";
import type { Scratch } from "../system/scratch";
import type { Lane } from "../worker/context";
import { defaultSlots } from "../worker/slots";

export type Engines = { lanes: Lane[]; installed: string[]; close(): Promise<void> };

/** Builds each family's converter, and asks it what is installed. */
export async function openEngines(
  { workers }: Config,
  sandbox: Sandbox,
  scratch: Scratch,
  families: readonly Family[] = FAMILIES,
): Promise<Engines> {
  const machine = measureMachine();
  let busy = 0;
  const threads = (): number => Math.ceil(machine.cores / Math.max(1, busy));

  function lane(family: Family, create: (context: ConverterContext) => Converter): Lane {
    const settings = workers[family];
    const memoryMb = Math.min(settings.memory_mb, Math.floor(machine.memoryMb * 0.8));
    const launcher = limitedTo(sandbox, { memoryMb, fileSizeMb: settings.max_output_mb });
    const converter = create({ launcher, scratch, threads });
    const convert: Converter["convert"] = (task) => {
      busy++;
      return converter.convert(task).finally(() => busy--);
    };
    const slots = settings.slots || defaultSlots(family, machine);
    return { family, converter: { ...converter, convert }, slots, timeoutSeconds: settings.timeout_seconds };
  }

  const lanes = [
    lane("image", (context) => createImageConverter(context, workers.image)),
    lane("audio", createMediaConverter),
    lane("video", createMediaConverter),
    lane("archive", (context) => createArchiveConverter(context, workers.archive)),
    lane("document", (context) => createDocumentConverter(context, workers.document)),
  ].filter(({ family }) => families.includes(family));
  return {
    lanes,
    installed: (await Promise.all(lanes.map(({ converter }) => converter.engines()))).flat(),
    close: async () => void (await Promise.all(lanes.map(({ converter }) => converter.close()))),
  };
}
