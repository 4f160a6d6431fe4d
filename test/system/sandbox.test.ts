import { describe, expect, test } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { measureMachine } from "../../src/system/machine";
import { run } from "../../src/system/run";
import { limitedTo, openSandbox } from "../../src/system/sandbox";
import { tempDir } from "../support/folders";
import { descendants, isRunning } from "../support/service";
import { until } from "../support/tools";

const LIMITS = { memoryMb: 100, fileSizeMb: 1 };
const shell = (script, more) => ({ command: ["bash", "-c", script], ...more });

function tree(files) {
  const root = tempDir("tree");
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

test("inside bubblewrap an engine sees its job's files, and no others, no variables and no network", async () => {
  const root = tree({
    "data/secret": "secret",
    "data/job/in": "input",
    "data/job/out/.keep": "",
    config: "config",
    open: "open",
  });
  const launcher = limitedTo(await openSandbox("required", [join(root, "data"), join(root, "config")]), LIMITS);
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const script = `cat open config data/secret data/job/in; echo changed > data/job/in; echo -n result > data/job/out/a;
    echo > /dev/tcp/127.0.0.1/${server.port} && echo connected; env | cut -d= -f1 | sort | xargs echo ''`;
  const access = { cwd: root, read: [root, join(root, "data/job/in")], write: [join(root, "data/job/out")] };
  expect((await run(launcher, shell(script, access))).stdout).toBe("openinput HOME LC_ALL PATH PWD SHLVL TZ _\n");
  expect(["in", "out/a"].map((name) => readFileSync(join(root, "data/job", name), "utf8"))).toEqual([
    "input",
    "result",
  ]);
});

describe.each(["required", "off"])("with sandbox = %s", (mode) => {
  const launcher = async () => limitedTo(await openSandbox(mode, []), LIMITS);

  test.each([
    ["tail /dev/zero", "limit_exceeded", /memory_mb/],
    ["head -c 2000000 /dev/zero > big", "limit_exceeded", /max_output_mb/],
    ["kill -SEGV $$", "engine_failed", /signal 11/],
  ])("%s is %s", async (script, code, message) => {
    const cwd = tempDir("job");
    const error = await run(await launcher(), shell(script, { cwd, write: [cwd] })).catch((error) => error);
    expect([error.code, error.message]).toEqual([code, expect.stringMatching(message)]);
  });

  test("an abort kills grandchildren too", async () => {
    const controller = new AbortController();
    const running = run(await launcher(), shell("sleep 987 & wait", { signal: controller.signal })).catch(
      (error) => error,
    );
    const { pid } = await until(() => descendants(process.pid).find(({ args }) => args[1] === "987"), "sleep");
    controller.abort("stop");
    expect(await running).toBe("stop");
    await until(() => !isRunning(pid), "sleep to end");
  });
});

test.each([
  [
    "version 2",
    {
      "proc/self/cgroup": "0::/a/b\n",
      "sys/fs/cgroup/a/cpu.max": "50000 100000",
      "sys/fs/cgroup/a/b/cpu.max": "max 100000",
      "sys/fs/cgroup/a/b/memory.max": "268435456",
    },
  ],
  [
    "version 1",
    {
      "proc/self/cgroup": "4:memory:/x\n3:cpu,cpuacct:/x\n",
      "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "100000",
      "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
      "sys/fs/cgroup/memory/memory.limit_in_bytes": "268435456",
    },
  ],
])("cgroup %s limits the cores and the memory", (_, files) => {
  expect(measureMachine(tree(files))).toEqual({ cores: 1, memoryMb: 256 });
});
