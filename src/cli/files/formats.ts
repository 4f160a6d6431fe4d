import type { Static } from "@sinclair/typebox";
import type { Command } from "commander";
import { formatOfMime } from "../../catalog/formats";
import { whyUnconvertible } from "../../catalog/formats/unconvertible";
import { trace } from "../../catalog/plan";
import { routesFrom } from "../../catalog/routes";
import { ConvertdError, messageOf } from "../../core/errors";
import type * as schemas from "../../http/api/schemas";
import { printable, printTable } from "../output";
import { configPathOf } from "../usage";
import { openApi } from "./api";
import { apiKey, type ServerFlags, valuesOf } from "./flags";
import { mimeOfFile, openDetector } from "./inputs";
import { interruptibly } from "./interrupt";
import { note } from "./report";

type Matrix = Static<typeof schemas.FormatMatrix>;

async function loadMatrix(command: Command, server: string | undefined, signal: AbortSignal): Promise<Matrix> {
  if (server) return openApi(server, apiKey(command), note).call("GET", "/formats", signal);
  const { openLocal } = await import("../../app/local");
  const { matrixView } = await import("../../http/api/views");
  await using local = await openLocal(configPathOf(command), note);
  return matrixView(local.catalog, true);
}

function printTargets(mime: string, targets: Matrix["formats"][string]): void {
  const lines = [mime];
  for (const [target, { presets, options }] of Object.entries(targets)) {
    lines.push("", `--to ${target}`, `  --preset ${presets.map(({ id }) => id).join("|")}`);
    for (const option of options) {
      const usual = option.default === undefined ? "" : ` Default: ${option.default}.`;
      lines.push(`  --set ${`${option.key}=${valuesOf(option)}`.padEnd(28)}  ${option.help}${usual}`);
    }
  }
  console.log(lines.map(printable).join("\n"));
}

async function mimeOfNamedFile(file: string, flags: ServerFlags, command: Command): Promise<string> {
  await using detector = openDetector(command, flags);
  return await mimeOfFile(detector.detectType, file).catch((error) => {
    throw new ConvertdError("unsupported_input", printable(`${file}: ${messageOf(error)}`));
  });
}

/** For a type that the matrix does not list. If it has routes, their engine is missing. */
export function whyNotOffered(mime: string, file: string): string {
  const [route] = routesFrom(formatOfMime(mime));
  const optional = route && trace(route.plan, route.source).needs.find(({ adds }) => adds);
  if (!optional) return whyUnconvertible(mime, file);
  return `Converting ${route.source} needs the server to install: ${optional.package}.`;
}

export async function showFormats(file: string | undefined, flags: ServerFlags, command: Command): Promise<void> {
  await interruptibly(async (signal) => {
    const mime = file && (await mimeOfNamedFile(file, flags, command));
    signal.throwIfAborted();
    const { formats } = await loadMatrix(command, flags.server, signal);
    if (mime) {
      const targets = formats[mime];
      if (!targets) throw new ConvertdError("unsupported_target", whyNotOffered(mime, file));
      if (flags.json) console.log(JSON.stringify({ formats: { [mime]: targets } }));
      else printTargets(mime, targets);
    } else if (flags.json) {
      console.log(JSON.stringify({ formats }));
    } else {
      const rows = Object.entries(formats).map(([type, to]) => [
        formatOfMime(type) ?? type,
        Object.keys(to).join(", "),
      ]);
      printTable(["SOURCE", "TARGETS"], rows);
      note('"convertd formats FILE" lists the presets and options for a file.');
    }
  });
}
