import { AUDIO_TARGETS } from "../../catalog/routes/audio";
import type { Converter } from "../../catalog/task";
import type { ConverterContext } from "../context";
import { convertAudio } from "./audio";
import { installedEncoders } from "./installed";
import { probe } from "./probe";
import { convertVideo } from "./video";

/** Serves the audio family and the video family, each with its own limits. */
export function createMediaConverter(context: ConverterContext): Converter {
  return {
    engines: () => installedEncoders(context.launcher),
    async convert(task) {
      const probed = await probe(context.launcher, task);
      await (AUDIO_TARGETS.includes(task.target) ? convertAudio : convertVideo)(context, task, probed);
    },
    close: async () => undefined,
  };
}
