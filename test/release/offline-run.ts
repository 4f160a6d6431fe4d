// Run inside a network namespace by release.test.ts: converts files with the service that the arguments start.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { apiClient, fileAt, order } from "../support/client";
import { endRun, inputPath } from "../support/folders";
import { tool, until } from "../support/tools";

const { command, dataDir, out, conversions } = JSON.parse(process.argv[2]);
const url = "http://127.0.0.1:8080";
const server = Bun.spawn([...command, "serve"], { stdout: "ignore", stderr: "inherit" });
try {
  await until(async () => {
    if (server.exitCode !== null) throw new Error("convertd did not start");
    return (await fetch(`${url}/readyz`).catch(() => null))?.ok;
  }, "convertd");
  const api = apiClient(url, readFileSync(join(dataDir, "initial-key"), "utf8").trim());
  for (const [input, target, id] of conversions) {
    const job = await api.convert(order(await api.upload(fileAt(inputPath(input))), target, { preset: { id } }));
    copyFileSync(await api.save(job), join(out, `result.${target}`));
  }
  console.log(tool(...command, "account", "list"));
} finally {
  server.kill();
  await server.exited;
  await endRun();
}
