import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startProcess } from "../../src/system/process";
import { tempDir } from "../support/folders";
import { BINARY, descendants, isRunning } from "../support/service";
import { until } from "../support/tools";

function marked(mark) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(mark);
    } catch {
      return false;
    }
  });
}

/** Gives the processes that are still there after a few seconds, and ends them. */
async function survivors(find) {
  for (let turn = 0; turn < 250 && find().length > 0; turn++) await Bun.sleep(20);
  const left = find();
  // Killing one may end others, so some of them can be gone by their turn.
  if (left.length > 0) Bun.spawnSync(["sh", "-c", `kill -s KILL ${left.join(" ")}`]);
  return left;
}

test.each(["required", "off"])("with sandbox = %s, no program survives a kill during its start", async (mode) => {
  const mark = `${process.pid}${Date.now()}`;
  for (const delay of [0, 1, 3, 6, 12]) {
    const host = Bun.spawn([process.execPath, join(import.meta.dir, "killed-host.ts"), mode, mark, `${delay}`]);
    await host.exited;
    expect(host.signalCode).toBe("SIGKILL");
  }
  expect(await survivors(() => marked(mark))).toEqual([]);
});

test("without the sandbox, a hung Chromium and its worker end with a killed command", async () => {
  const cwd = tempDir("page");
  await Bun.write(join(cwd, "page.html"), "<script>for (;;);</script>");
  const command = Bun.spawn([BINARY, "convert", "page.html", "--to", "pdf", "--set", "javascript=true"], {
    cwd,
    env: { ...process.env, TMPDIR: cwd, CONVERTD_SANDBOX: "off" },
  });
  const isRenderer = ({ args }) => args.join(" ").includes("--type=renderer");
  await until(() => descendants(command.pid).some(isRenderer), "a renderer");
  const engines = descendants(command.pid);
  expect(engines.filter(({ args }) => args[0].endsWith("bwrap"))).toEqual([]);
  // A stopped process cannot notice that its pipes have closed.
  for (const { pid, args } of engines) {
    if (/chromium|browser-worker/.test(args.join(" ")) && isRunning(pid)) process.kill(pid, "SIGSTOP");
  }
  command.kill("SIGKILL");
  expect(await survivors(() => engines.map(({ pid }) => pid).filter(isRunning))).toEqual([]);
});

test("a program that has ended leaves no descriptor open", async () => {
  const open = () => readdirSync("/proc/self/fd").length;
  const before = open();
  for (let count = 0; count < 30; count++) {
    const child = startProcess({ command: ["/bin/true"], env: {} });
    await Promise.all([new Response(child.stdout).text(), child.exited]);
  }
  expect(open()).toBeLessThan(before + 10);
});
