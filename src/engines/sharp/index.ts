import { join } from "node:path";
import { assetFor, type Engine, oneToOne } from "../../catalog/engine";
import { type FormatId, isOfKind } from "../../catalog/formats";
import { PICTURE_PROGRAMS, type PicturePrograms, programsFor } from "../../catalog/operations/picture-programs";
import {
  CONVERT_IMAGE,
  FRAME_DRAWING,
  MAKE_THUMBNAIL,
  markedFormat,
  type SHARP_OPERATIONS,
  WATERMARK_IMAGE,
} from "../../catalog/operations/sharp";
import { IMAGE_PRESETS, type ImageSource } from "../../catalog/options/pictures";
import { parseSetFormats, parseWidths } from "../../catalog/options/thumbnails";
import { MB } from "../../core/units";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { callerOf, ownWorkers } from "../../system/own-workers";
import { findProgram } from "../../system/platform";
import { imageOptions } from "./job";
import type { ImageFunctions } from "./worker";

export type ImageSettings = WarmSettings & { max_megapixels: number };

/** A worker keeps up to 32 MB of freed memory, because getting it from the kernel again for each job is slow. */
const KEEP_FREED_MEMORY = { MALLOC_MMAP_THRESHOLD_: `${32 * MB}`, MALLOC_TRIM_THRESHOLD_: `${32 * MB}` };

/** High enough that a photo which is encoded once more shows no loss. */
const MARKED_QUALITY = 92;

const isInstalled = ({ programs }: PicturePrograms): boolean => programs.every((name) => findProgram(name));

function imageSource(format: FormatId | undefined): ImageSource {
  if (format && isOfKind(format, "image")) return format;
  throw new Error(`The image engine was given ${format}, which is not a picture.`);
}

export function createSharpEngine(
  context: EngineContext,
  settings: ImageSettings,
  fonts: Fonts,
): Engine<typeof SHARP_OPERATIONS> {
  const pool = ownWorkers("image", context, settings, {
    read: fonts.read,
    env: { ...fonts.env, ...KEEP_FREED_MEMORY },
  });
  const callWorker = callerOf<ImageFunctions>(pool);

  return {
    operations: {
      "sharp.convert": oneToOne(CONVERT_IMAGE, async (task) => {
        const files = { input: task.input, output: task.output };
        await callWorker("convert", task, files, {
          source: imageSource(task.source),
          target: task.options.to,
          options: imageOptions(task.options),
          preserveMetadata: task.preserveMetadata,
          maxMegapixels: settings.max_megapixels,
          threads: context.threads(),
        });
      }),

      "sharp.thumbnail": oneToOne(MAKE_THUMBNAIL, async (task) => {
        const files = { input: task.input, output: task.output };
        await callWorker("thumbnail", task, files, {
          source: imageSource(task.source),
          target: task.options.to,
          options: imageOptions(task.options),
          neededSide: Math.max(task.options.width, task.options.height),
          preserveMetadata: false,
          maxMegapixels: settings.max_megapixels,
          threads: context.threads(),
        });
      }),

      async "sharp.image_set"([file], options, run) {
        const outputFolder = join(run.workDir, "set");
        const formats = parseSetFormats(options.formats) ?? [];
        const preset = IMAGE_PRESETS.find(({ id }) => id === options.preset);
        const files = { input: file?.path ?? [], outputFolder };
        const widths = await callWorker("imageSet", run, files, {
          source: imageSource(file?.format),
          // The picture is read once, for the format that holds the most.
          target: formats.includes("png") ? "png" : "webp",
          options: imageOptions({ to: "png", fit: "inside", ...preset?.params }),
          preserveMetadata: run.preserveMetadata,
          maxMegapixels: settings.max_megapixels,
          threads: context.threads(),
          widths: parseWidths(options.widths) ?? [],
          formats,
        });
        // The names are made here, so that a worker cannot point at any other file.
        return widths
          .map(Number)
          .flatMap((width) =>
            formats.map((format) => ({ path: join(outputFolder, `${width}.${format}`), format, suffix: `-${width}` })),
          );
      },

      "sharp.watermark": oneToOne(WATERMARK_IMAGE, async (task) => {
        const { image } = task.options;
        const asset = image === undefined ? undefined : assetFor(WATERMARK_IMAGE, image, task);
        const files = { input: asset ? [task.input, asset.path] : task.input, output: task.output };
        const target = markedFormat(task.source);
        await callWorker("watermark", task, files, {
          source: imageSource(task.source),
          target,
          options: imageOptions({ to: target, fit: "inside", quality: MARKED_QUALITY }),
          preserveMetadata: task.preserveMetadata,
          maxMegapixels: settings.max_megapixels,
          threads: context.threads(),
          mark: task.options,
          asset: asset && { name: asset.name, format: imageSource(asset.format), givenFormat: asset.givenFormat },
        });
      }),

      "sharp.frame_drawing": oneToOne(FRAME_DRAWING, async (task) => {
        const files = { input: [task.input, ...task.assets.map(({ path }) => path)], output: task.output };
        await callWorker("frameDrawing", task, files, {
          name: task.inputName,
          assets: task.assets.map(({ name, format }) => ({ name, format })),
          options: imageOptions({ ...task.options, to: "pdf" }),
        });
      }),
    },

    installed: async () => PICTURE_PROGRAMS.filter(isInstalled).map(({ id }) => id),

    async readFacts(file, caller) {
      if (!programsFor(file.format).every(isInstalled)) return {};
      return callWorker("readFacts", caller, { input: file.path }, { source: imageSource(file.format) });
    },

    close: () => pool.close(),
  };
}
