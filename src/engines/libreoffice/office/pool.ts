import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { EngineContext, WarmSettings } from "../../../system/engine-context";
import type { Fonts } from "../../../system/fonts";
import { embeddedPath, findProgram } from "../../../system/platform";
import { createWarmPool, type WarmPool } from "../../../system/warm-pool";

/** The system's Python, which python3-uno installs into. */
export const PYTHON = "/usr/bin/python3";

/** Each document asks for the memory that the last one freed, so glibc keeps some of it at hand. */
const KEEP_MEMORY = {
  MALLOC_TRIM_THRESHOLD_: String(64 * 2 ** 20),
  MALLOC_MMAP_THRESHOLD_: String(16 * 2 ** 20),
  GLIBC_TUNABLES: "glibc.malloc.tcache_count=1000",
};

export function createOfficePool(context: EngineContext, settings: WarmSettings, fonts: Fonts): WarmPool {
  return createWarmPool({
    name: "LibreOffice",
    launcher: context.launcher,
    scratch: context.scratch,
    jobsPerWorker: settings.jobs_per_worker,
    idleSeconds: settings.idle_seconds,
    launch({ home, outbox }) {
      const [bridge, profile] = [join(home, "bridge.py"), join(home, "profile")];
      mkdirSync(join(profile, "user"), { recursive: true });
      writeFileSync(bridge, readFileSync(embeddedPath("office/bridge.py")));
      const settingsFile = "registrymodifications.xcu";
      writeFileSync(join(profile, "user", settingsFile), readFileSync(embeddedPath(`office/${settingsFile}`)));
      const flags = ["--headless", "--invisible", "--nologo", "--nodefault", "--norestore", "--nolockcheck"];
      const office = [findProgram("soffice") ?? "soffice", `-env:UserInstallation=${pathToFileURL(profile)}`, ...flags];
      return {
        command: [PYTHON, bridge, ...office],
        read: [...fonts.read],
        write: [outbox],
        env: { HOME: home, TMPDIR: home, ...KEEP_MEMORY, ...fonts.env },
      };
    },
  });
}
