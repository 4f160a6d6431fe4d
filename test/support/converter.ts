import { copyFileSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { createCatalog } from "../../src/catalog/catalog";
import { FORMATS, splitExtension } from "../../src/catalog/formats";
import { resolveOptions } from "../../src/catalog/options";
import { limitedTo, openSandbox } from "../../src/system/sandbox";
import { openScratch } from "../../src/system/scratch";
import { atEnd, tempDir } from "./folders";

/**
 * Drives one converter with the real sandbox and the real catalog, and no server.
 * `convert(path, target, request)` resolves to `{ output, warnings, messages, progress }` or throws its error.
 */
export async function converterRig(create, limits = {}, sandboxMode = "auto") {
  const scratch = await openScratch(join(tempDir("rig"), "scratch"));
  const sandbox = await openSandbox(sandboxMode, []);
  const launcher = limitedTo(sandbox, { memoryMb: 4096, fileSizeMb: 4096, ...limits });
  const converter = create({ launcher, scratch, threads: () => 2 });
  atEnd(() => converter.close());
  const catalog = createCatalog(await converter.engines());

  async function convert(path, target, request = {}) {
    const sourceMime = FORMATS[request.source ?? splitExtension(path).format].mime;
    const { source, route, preset, options, secrets } = catalog.accept({ ...request, sourceMime, target }, true);
    const folder = scratch.create("job");
    const [input, workDir] = [join(folder, `input.${source}`), join(folder, "work")];
    copyFileSync(path, input);
    mkdirSync(workDir);
    const result = { output: join(workDir, `output.${target}`), warnings: [], messages: [], progress: [] };
    await converter.convert({
      input,
      output: result.output,
      workDir,
      inputName: request.inputName ?? basename(path),
      source,
      target,
      preset: preset.id,
      options: resolveOptions(route, preset, { ...options, ...secrets }),
      preserveMetadata: request.preserveMetadata ?? false,
      signal: request.signal ?? new AbortController().signal,
      progress(fraction) {
        result.progress.push(fraction);
        request.onProgress?.(fraction);
      },
      warn(code, message) {
        result.warnings.push(code);
        result.messages.push(message);
      },
      extendTimeout: request.extendTimeout ?? (() => {}),
      scan: request.scan ?? (async () => {}),
    });
    return result;
  }

  return { convert, converter, catalog, scratch, sandbox };
}
