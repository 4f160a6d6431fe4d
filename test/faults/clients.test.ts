import { expect, test } from "bun:test";
import { connect } from "node:net";
import { hasMinio, startMinio } from "../support/minio";
import { startService } from "../support/service";
import { until } from "../support/tools";
import { audit, reasons } from "./audit";
import { bucketObjects } from "./holdings";
import { KINDS, recorder, seeded } from "./load";

/** Sends a PUT's headers and its first bytes, and then nothing. */
function beginPut({ upload_url }, { mime, bytes }, sent) {
  const { hostname, port, host, pathname, search } = new URL(upload_url);
  const socket = connect(Number(port), hostname).on("error", () => {});
  const headers = [`Host: ${host}`, `Content-Type: ${mime}`, `Content-Length: ${bytes.length}`];
  socket.write(`PUT ${pathname}${search} HTTP/1.1\r\n${headers.join("\r\n")}\r\n\r\n`);
  socket.write(bytes.subarray(0, sent));
  return socket;
}

test("uploads that stall hold nobody up, and once dropped leave nothing and can be sent again", async () => {
  await using service = await startService();
  const ledger = recorder(service.admin());
  const [random, { image }] = [seeded("drops"), KINDS];
  const partials = () => service.objects().filter((name) => name.startsWith("partial/")).length;
  const reservations = await Promise.all(Array.from({ length: 20 }, () => ledger.presign(image)));
  const sockets = reservations.map((each) => beginPut(each, image.file, 1 + random(image.file.bytes.length - 1)));
  await until(() => partials() === 20, "every upload to begin");

  const [id] = await ledger.convert(await ledger.upload(image), image);
  await ledger.user.reaches(id, "completed");
  expect(partials()).toBe(20);

  for (const socket of sockets) random(2) ? socket.resetAndDestroy() : socket.end();
  await until(() => partials() === 0, "the partial files to go", 20_000);
  for (const reservation of reservations) {
    expect(await ledger.finalize(reservation, image)).toBeUndefined();
    await ledger.put(reservation, image);
    expect(await ledger.finalize(reservation, image)).toBeDefined();
  }
  expect(ledger.refusals.map(({ code }) => code)).toEqual(Array(20).fill("upload_missing"));
  await audit(service, ledger);
});

async function race(service, storage) {
  const ledger = recorder(service.admin());
  const [random, { image }] = [seeded("races"), KINDS];
  // On a busy machine a finalize can outlast every pause, so the pauses grow until a conversion has got in after one.
  for (let round = 0; round < 30 || (ledger.jobs.size === 0 && round < 60); round++) {
    const reservation = await ledger.presign(image);
    await ledger.put(reservation, image);
    const file = { id: reservation.file_id };
    const finalize = () => ledger.finalize(reservation, image);
    const [convert, remove] = [() => ledger.convert(file, image), () => ledger.remove(file)];
    const steps = [finalize, finalize, finalize, convert, convert, convert, remove, remove];
    const spread = 1 + random(40 * Math.max(1, round - 28));
    const replies = await Promise.all(steps.map((step) => Bun.sleep(random(spread)).then(step)));
    expect(replies.slice(-2).filter(Boolean).length).toBeLessThan(2);
  }
  const { completed, cancelled, failed } = await audit(service, ledger, storage);
  expect(reasons(failed)).toEqual([]);
  expect(completed.length + cancelled.length).toBeGreaterThan(0);
  expect(ledger.refusals.filter(({ code }) => code !== "not_found")).toEqual([]);
  expect(ledger.unanswered).toBe(0);
}

test("finalize, delete and convert race on one file, on disk", async () => {
  await using service = await startService();
  await race(service);
});

test.skipIf(!hasMinio)("finalize, delete and convert race on one file, in a bucket", async () => {
  const minio = await startMinio();
  await using service = await startService({ toml: minio.toml });
  await race(service, bucketObjects(minio.settings));
  await minio.stop();
});
