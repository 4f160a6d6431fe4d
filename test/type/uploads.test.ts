import { expect, test } from "bun:test";
import { FORMATS } from "../../src/catalog/formats";
import { fileAt, ok } from "../support/client";
import { samplePath } from "../support/samples";
import { startService } from "../support/service";

const IDS = ["docx", "xls", "odp", "svg", "zip", "tar.gz", "tar.bz2", "tar.xz", "tar.zst", "png"];

test("200 uploads that are finalized at once all get their type, though a worker is killed", async () => {
  await using service = await startService();
  const user = await service.user();
  const ids = Array.from({ length: 200 }, (_, index) => IDS[index % IDS.length]);
  const files = ids.map((id) => ({ ...fileAt(samplePath(id)), name: "upload" }));
  const reservations = await Promise.all(files.map(user.stage));
  expect(service.engines(/type-worker/)).toBeEmpty();

  const replies = reservations.map((reservation, index) => user.finalize(reservation, files[index]));
  await replies[0];
  const [worker] = service.engines(/type-worker/);
  process.kill(worker.pid, "SIGKILL");

  const types = (await Promise.all(replies)).map((reply) => ok(reply, 201).mime_type);
  expect(types).toEqual(ids.map((id) => FORMATS[id].mime));
});
