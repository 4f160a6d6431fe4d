import { expect, test } from "bun:test";
import { createWarming } from "../../src/app/warming";
import { FAMILIES } from "../../src/core/families";
import { formOf, ok, PNG } from "../support/client";
import { engineRig } from "../support/converter";
import { isRunning, startService } from "../support/service";
import { freePort, until } from "../support/tools";

const { engines } = await engineRig();

/** The engines that `act` asks to start on a node that runs these families. */
function startedBy(families, act) {
  const started = new Set();
  const pools = engines.pools.map(({ engine, family }) => {
    const start = () => started.add(engine);
    return { engine, family, pool: { warm: start, keepWarm: start } };
  });
  act(createWarming({ ...engines, pools }, families));
  return [...started];
}

test.each([
  ["Report.DOCX", "application/octet-stream", ["libreoffice"]],
  ["talk.pptx", "", ["libreoffice"]],
  ["page.html", "", ["chromium", "pdf"]],
  ["notes.md", "", ["chromium", "markdown", "pdf"]],
  ["rows.csv", "", ["tables"]],
  ["scan", "application/pdf", ["pdf"]],
  ["photo.heic", "", ["image"]],
  ["unknown.bin", "application/octet-stream", []],
])("an upload of %s warms its engines", (name, mime, expected) => {
  expect(startedBy(FAMILIES, (warming) => warming.expectUpload({ name, mime }))).toEqual(expected);
});

test("a node starts only the engines of its own families", () => {
  function act(warming) {
    warming.keep(["image", "libreoffice"]);
    warming.expectUpload({ name: "a.html", mime: "" });
  }
  expect(startedBy(["image"], act)).toEqual(["image"]);
  expect(startedBy([], act)).toBeEmpty();
});

test("a server starts its kept engine, again after a crash, and others for each way of uploading", async () => {
  const gotenberg = `127.0.0.1:${freePort()}`;
  const service = await startService({
    env: { CONVERTD_KEEP_WARM: "libreoffice" },
    toml: `[gotenberg]\nlisten = "${gotenberg}"\naccount = "admin"\n`,
  });
  const running = (pattern) => until(() => service.engines(pattern)[0], `${pattern}`);
  const first = await running(/soffice\.bin/);
  expect(service.engines(/(image|archive|pdf|browser)-worker/)).toBeEmpty();
  process.kill(first.pid, "SIGKILL");
  await until(() => service.engines(/soffice\.bin/).some(({ pid }) => pid !== first.pid), "another LibreOffice");

  const admin = service.admin();
  ok(await admin.presign({ ...PNG, name: "files.tar" }));
  await running(/archive-worker/);
  ok(await admin.post("/v2/files", formOf(PNG, {})), 201);
  await running(/image-worker/);
  // This form is refused before it becomes a job.
  const body = formOf({ ...PNG, name: "a.pdf" }, {});
  expect((await fetch(`http://${gotenberg}/forms/pdfengines/split`, { method: "POST", body })).status).toBe(400);
  await running(/pdf-worker/);

  const all = service.engines(/./);
  await service.stop("SIGKILL");
  await until(() => !all.some(({ pid }) => isRunning(pid)), "the engines to end with their server");
});
