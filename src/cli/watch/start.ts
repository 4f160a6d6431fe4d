import { mkdirSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Command } from "commander";
import { temporaryFolder } from "../../app/doctor/workspace";
import { fullCatalog } from "../../catalog/catalog";
import { ConvertdError, errnoOf, messageOf } from "../../core/errors";
import { openScratch, removeTree } from "../../system/scratch";
import { openApi } from "../files/api";
import { apiKey } from "../files/flags";
import { identity, isFolder, openDetector } from "../files/inputs";
import { jobJson, note, type Outcome, openReport } from "../files/report";
import { checkSteps } from "../files/step-list";
import { configPathOf, wrongUsage } from "../usage";
import type { Converter } from "./context";
import { entryAt } from "./disk";
import type { WatchFlags } from "./flags";
import { type Folders, openFolders } from "./folders";
import { type Journal, openJournal } from "./journal";
import { runLoop } from "./loop";
import { readRecipe } from "./recipe";
import { openRemoteConverter } from "./remote";
import { listenForStop } from "./stop";

async function takeFolders(command: Command, input: string, output: string): Promise<Folders> {
  if (identity(input) === identity(output)) wrongUsage(command, "--out must not be the watched folder itself.");
  try {
    mkdirSync(output, { recursive: true });
    const folders = openFolders(realpathSync(input), realpathSync(output));
    folders.requirePresent();
    await folders.lock();
    return folders;
  } catch (error) {
    if (error instanceof ConvertdError || !errnoOf(error)) throw error;
    throw new ConvertdError("misconfigured", `The watcher must be able to write to both folders: ${messageOf(error)}`);
  }
}

/** Makes one folder for all working files, the engines' too. It removes those that killed watchers of `input` left. */
async function claimTemporaryFolder(input: string): Promise<string> {
  const prefix = `convertd-watch-${Bun.SHA256.hash(identity(input) + input, "hex").slice(0, 8)}-`;
  const folder = await temporaryFolder(prefix);
  for (const name of readdirSync(dirname(folder))) {
    const path = join(dirname(folder), name);
    if (!name.startsWith(prefix) || name === basename(folder) || entryAt(path)?.uid !== process.geteuid?.()) continue;
    await removeTree(path).catch((error) => note(`${path} could not be removed: ${messageOf(error)}`));
  }
  process.env.TMPDIR = folder;
  return folder;
}

async function openConverter(command: Command, { server }: WatchFlags, journal: Journal): Promise<Converter> {
  if (server) return openRemoteConverter(openApi(server, apiKey(command), note), journal);
  return (await import("./local")).openLocalConverter(configPathOf(command));
}

function reportOutcome(outcome: Outcome, asJson = false): void {
  using report = openReport(1, asJson ? jobJson : undefined);
  report.outcome(outcome);
  // A file that fails is no failure of the watcher.
  process.exitCode = 0;
}

export async function watch(input: string, flags: WatchFlags, command: Command): Promise<void> {
  if (!isFolder(input)) wrongUsage(command, `${input} is not a folder.`);
  if (flags.out === "") wrongUsage(command, "--out takes the path of a folder.");
  if (flags.server) apiKey(command);
  using stop = listenForStop();
  const { stopping, signal } = stop;
  const catalog = fullCatalog();
  const recipe = await readRecipe(command, flags, catalog, signal);

  await using opened = new AsyncDisposableStack();
  const folders = opened.use(await takeFolders(command, input, flags.out));
  const temporary = opened.adopt(await claimTemporaryFolder(folders.input), removeTree);
  const scratch = await openScratch(join(temporary, "copies"));
  const journal = openJournal(folders.state);
  const { detectType } = opened.use(openDetector(command, flags));
  const converter = opened.use(await openConverter(command, flags, journal));
  if (converter.catalog) checkSteps(command, converter.catalog, recipe.steps);
  const report = (outcome: Outcome): void => reportOutcome(outcome, flags.json);

  note(`Watching ${folders.input}. Results go to ${folders.output}.`);
  await runLoop(
    { folders, journal, recipe, timing: flags, catalog, converter, detectType, scratch, report, stopping, signal },
    new Set(recipe.assets.map(({ path }) => realpathSync(path))),
  );
}
