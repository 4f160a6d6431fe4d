import { statSync } from "node:fs";
import { AUDIO_TARGETS } from "../../catalog/routes/audio";
import type { Converter } from "../../catalog/task";
import { fileSource } from "../../core/file-source";
import type { ConverterContext } from "../context";
import { withoutApeTag } from "./ape-tag";
import { convertAudio } from "./audio";
import { endsEarly } from "./ending";
import { installedEncoders } from "./installed";
import { probe } from "./probe";
import { cutOff } from "./verdict";
import { convertVideo } from "./video";

/** Serves the audio family and the video family, each with its own limits. */
export function createMediaConverter(context: ConverterContext): Converter {
  return {
    engines: () => installedEncoders(context.launcher),
    async convert(given) {
      const task = await withoutApeTag(given);
      if (await endsEarly(task.source, fileSource(task.input, statSync(task.input).size))) throw cutOff(task.source);
      const probed = await probe(context.launcher, task);
      await (AUDIO_TARGETS.includes(task.target) ? convertAudio : convertVideo)(context, task, probed);
    },
    close: async () => undefined,
  };
}
