import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MARKER, sharedClamd } from "../support/clamd";
import { fileAt, ok, order, refused } from "../support/client";
import { inputPath, tempDir } from "../support/folders";
import { descendants, startService } from "../support/service";
import { attempt, SEVEN_ZIP, tool } from "../support/tools";

const PASSWORD = "correct-horse-battery";
const standard = (file, target, options) => order(file, target, { preset: { id: "standard" }, options });

test("a free key is refused a password, and is not offered one", async () => {
  await using service = await startService({ toml: "[tiers.free]\napi_access = true" });
  const user = await service.user({ tier: "free" });
  const file = await user.upload(fileAt(inputPath("tree.tar.gz")));
  const reply = await user.submit(standard(file, "zip", { password: PASSWORD }));
  expect(refused(reply, 403, "pro_option").field).toBe("options.password");
  expect(reply.text).not.toContain(PASSWORD);
  expect(ok(await user.get("/v1/formats")).formats[file.mime_type].zip.options.map(({ key }) => key)).not.toContain(
    "password",
  );
});

test("a password is in no response, log, process argument, variable or finished row", async () => {
  await using service = await startService({ env: { CONVERTD_LOG_LEVEL: "debug" } });
  const user = service.admin();
  const seen = new Set();
  const watcher = setInterval(() => {
    for (const { pid, args } of descendants(service.pid())) {
      seen.add(args.join(" "));
      Bun.file(`/proc/${pid}/environ`)
        .text()
        .then(
          (text) => seen.add(text),
          () => {},
        );
    }
  }, 1);
  const both = { password: PASSWORD, input_password: "open-sesame" };
  const outputs = [];
  for (const [name, target, options] of [
    ["locked.zip", "7z", both],
    ["locked.zip", "zip", both],
    ["locked.pdf", "pdf", both],
    ["locked.zip", "tar", { input_password: PASSWORD }],
  ]) {
    const reply = await user.submit(standard(await user.upload(fileAt(inputPath(name))), target, options));
    const job = await user.ended(ok(reply, 202).id);
    seen.add(reply.text).add(JSON.stringify(job));
    outputs.push(job.status === "completed" ? await user.save(job) : job.error_code);
  }
  clearInterval(watcher);
  for (const archive of outputs.slice(0, 2)) {
    expect([PASSWORD, "wrong"].map((password) => attempt(SEVEN_ZIP, "t", `-p${password}`, archive).code === 0)).toEqual(
      [true, false],
    );
  }
  expect([tool("qpdf", `--password=${PASSWORD}`, "--show-npages", outputs[2]), outputs[3]]).toEqual([
    "3",
    "wrong_password",
  ]);

  const stored = ["convertd.db", "convertd.db-wal"].map((name) => readFileSync(join(service.dataDir, name), "latin1"));
  expect([...seen].join("\n")).toMatch(/7z.*qpdf/s);
  expect(
    [...seen, ...stored, service.log()].filter((text) => text.includes(PASSWORD) || text.includes("open-sesame")),
  ).toEqual([]);
  using database = new Database(join(service.dataDir, "convertd.db"), { readonly: true });
  expect(database.query("select secrets from jobs").values().flat()).toEqual([null, null, null, null]);
});

test("what input_password unlocks is scanned", async () => {
  await using service = await startService({ clamd: await sharedClamd() });
  const user = service.admin();
  const folder = tempDir("locked");
  writeFileSync(join(folder, "a.txt"), MARKER);
  tool(SEVEN_ZIP, "a", `-p${PASSWORD}`, "-mem=AES256", join(folder, "a.zip"), join(folder, "a.txt"));
  const file = await user.upload(fileAt(join(folder, "a.zip")));
  expect((await user.convert(standard(file, "tar", { input_password: PASSWORD }))).error_code).toBe("malware_detected");
  refused(await user.remove(file), 404, "not_found");
});
