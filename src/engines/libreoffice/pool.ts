import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { embeddedPath, findProgram } from "../../system/platform";
import { createWarmPool, type WarmPool } from "../../system/warm-pool";
import type { WarmWorker } from "../../system/warm-worker";
import { properties, type Uno, unoOver } from "./uno";

/** The system's Python, which python3-uno installs into. */
const PYTHON = "/usr/bin/python3";

/** Each document asks for the memory that the last one freed, so glibc keeps some of it at hand. */
const KEEP_MEMORY = {
  MALLOC_TRIM_THRESHOLD_: String(64 * 2 ** 20),
  MALLOC_MMAP_THRESHOLD_: String(16 * 2 ** 20),
  GLIBC_TUNABLES: "glibc.malloc.tcache_count=1000",
};

/** Much of LibreOffice is loaded only for its first document, so a copy that starts ahead of its job opens an empty one. */
async function warmUp(worker: WarmWorker): Promise<void> {
  if (!installedParts().includes("libreoffice-writer")) return;
  const uno = unoOver(worker);
  const hidden = properties({ Hidden: true });
  const empty = await uno.call(uno.desktop, "loadComponentFromURL", "private:factory/swriter", "_blank", 0, hidden);
  await uno.call(empty, "close", true);
  await uno.forget();
}

function prepareProfile(profile: string): void {
  const user = join(profile, "user");
  const settingsFile = "registrymodifications.xcu";
  mkdirSync(join(user, "extensions"), { recursive: true });
  writeFileSync(join(user, settingsFile), readFileSync(embeddedPath(`office/${settingsFile}`)));
  // LibreOffice starts a second time unless the profile names its build.
  writeFileSync(join(user, "extensions", "buildid"), installedValue("versionrc", "buildid"));
}

export function createOfficePool(context: EngineContext, settings: WarmSettings, fonts: Fonts): WarmPool {
  const pool = createWarmPool({
    name: "LibreOffice",
    launcher: context.launcher,
    scratch: context.scratch,
    jobsPerWorker: settings.jobs_per_worker,
    idleSeconds: settings.idle_seconds,
    spare: { maxWorkers: context.placesWithQuickRoom ?? 0, warmUp },
    launch({ home, outbox }) {
      const bridge = join(home, "bridge.py");
      const profile = join(home, "profile");
      prepareProfile(profile);
      writeFileSync(bridge, readFileSync(embeddedPath("office/bridge.py")));
      const flags = ["--headless", "--invisible", "--nologo", "--nodefault", "--norestore", "--nolockcheck"];
      const office = ["soffice", `-env:UserInstallation=${pathToFileURL(profile)}`, ...flags];
      return {
        command: [PYTHON, bridge, ...office],
        read: [...fonts.read],
        write: [outbox],
        env: { HOME: home, TMPDIR: home, ...KEEP_MEMORY, ...fonts.env },
      };
    },
  });
  context.onPool?.(pool);
  return pool;
}

/** LibreOffice is split into packages, and each leaves a file of its own beside the program. */
const OFFICE_PARTS = {
  writer: "libswlo.so",
  calc: "libsclo.so",
  impress: "simpress",
  draw: "sdraw",
  math: "libsmlo.so",
  dbase: "libdbaselo.so",
  uno: "pyuno.so",
};

function programFolder(): string | undefined {
  const soffice = findProgram("soffice");
  return soffice && existsSync(PYTHON) ? dirname(realpathSync(soffice)) : undefined;
}

/** Reads a key of one of the files beside the program. It is empty if either is missing. */
function installedValue(file: string, key: string): string {
  const folder = programFolder();
  const path = folder && join(folder, file);
  if (!path || !existsSync(path)) return "";
  return new RegExp(`^${key}=(.*)`, "m").exec(readFileSync(path, "utf8"))?.[1] ?? "";
}

/** Whether the installed LibreOffice has this version or a later one. */
export function isAtLeast(major: number, minor: number): boolean {
  const version = /\d+\.\d+/.exec(installedValue("bootstraprc", "ProductKey"))?.[0] ?? "0.0";
  return Bun.semver.order(`${version}.0`, `${major}.${minor}.0`) >= 0;
}

export function installedParts(): string[] {
  const folder = programFolder();
  const office = Object.entries(OFFICE_PARTS).filter(([, file]) => folder && existsSync(join(folder, file)));
  return office.map(([part]) => `libreoffice-${part}`);
}

/** Files, the insides of packages and open documents, and LibreOffice's own resources. */
const LOCAL_SCHEME = /^"?(file|private|vnd\.sun\.star\.(pkg|zip|tdoc|expand|hier|extension)|vnd\.libreoffice\.image)\b/;

const offline = new WeakSet<WarmWorker>();

/** Puts nothing in the place of each part of LibreOffice that fetches URLs, for when the sandbox is off. */
export async function takeOffline(uno: Uno, worker: WarmWorker): Promise<void> {
  if (offline.has(worker)) return;
  const broker = await uno.call(uno.serviceManager, "createInstance", "com.sun.star.ucb.UniversalContentBroker");
  const providers = await uno.call<{ Scheme: string }[]>(broker, "queryContentProviders");
  for (const { Scheme } of providers) {
    if (!LOCAL_SCHEME.test(Scheme)) await uno.call(broker, "registerContentProvider", null, Scheme, true);
  }
  offline.add(worker);
}
