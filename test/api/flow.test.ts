import { beforeAll, describe, expect, test } from "bun:test";
import { MARKER, startClamd } from "../support/clamd";
import { fileAt, ok, order, PNG, refused } from "../support/client";
import { inputPath } from "../support/folders";
import { hasMinio, sharedMinio, startMinio } from "../support/minio";
import { startService } from "../support/service";
import { tool, until } from "../support/tools";

const INFECTED = { ...PNG, bytes: Buffer.concat([PNG.bytes, Buffer.from(MARKER)]) };

for (const driver of ["disk", "s3"]) {
  describe.skipIf(driver === "s3" && !hasMinio)(`on ${driver} storage`, () => {
    let service;
    let clamd;
    let user;
    beforeAll(async () => {
      clamd = await startClamd();
      service = await startService({ clamd, toml: driver === "s3" ? (await sharedMinio()).toml : "" });
      user = service.admin();
    });

    test("a photo goes up, is converted and comes down upright", async () => {
      const file = await user.upload({ ...fileAt(inputPath("sideways.jpg"), "image/jpg"), name: "Urlaub Größe.JPEG" });
      expect(file).toMatchObject({ original_name: "Urlaub Größe.JPEG", mime_type: "image/jpeg" });
      expect(Date.parse(file.expires_at) - Date.parse(file.created_at)).toBe(7 * 24 * 3600_000);

      const created = ok(await user.submit(order(file, "webp", { options: { width: "64" } })), 202);
      expect(created).toMatchObject({ status: "queued", worker_type: "image", options: { width: 64 } });
      const job = await user.ended(created.id);
      expect(job).toMatchObject({ progress_pct: 100, attempt_count: 1, warnings: [], error_code: null });
      expect(job.output.filename).toBe("Urlaub Größe.webp");
      expect(tool("identify", "-format", "%m %wx%h", await user.save(job))).toBe("WEBP 64x32");

      const redirect = await user.get(`/v1/conversions/${job.id}/output`);
      const download = await fetch(redirect.headers.get("location"), { headers: { range: "bytes=8-11" } });
      expect([redirect.status, download.status, await download.text()]).toEqual([302, 206, "WEBP"]);
    });

    test("finalize can be repeated, and run several times at once", async () => {
      const reservation = ok(await user.presign(PNG));
      refused(await user.finalize(reservation, PNG), 409, "upload_missing");
      await user.put(reservation, PNG);
      const replies = await Promise.all([1, 2, 3].map(() => user.finalize(reservation, PNG)));
      const files = [...replies, await user.finalize(reservation, PNG)].map((reply) => ok(reply, 201));
      expect(new Set(files.map((file) => JSON.stringify(file))).size).toBe(1);
      expect((await user.put(reservation, PNG)).ok).toBe(false);
      refused(await user.finalize({ ...reservation, storage_key: "other" }, PNG), 404, "not_found");
    });

    test("a wrong type and malware are refused for good, and leave no bytes", async () => {
      const before = driver === "disk" && service.objects();
      for (const [file, code] of [
        [{ ...PNG, mime: "application/pdf" }, "mime_mismatch"],
        [INFECTED, "malware_detected"],
      ]) {
        const reservation = await user.stage(file);
        refused(await user.finalize(reservation, file), 422, code);
        refused(await user.finalize(reservation, PNG), 404, "not_found");
        expect((await user.put(reservation, file)).ok).toBe(false);
      }
      expect((await service.audit()).at(-1)).toMatchObject({
        event: "file.quarantined",
        account: "admin",
        threat: "Test.Marker.UNOFFICIAL",
      });
      if (before) expect(service.objects().sort()).toEqual(before.sort());
    });

    test("a deleted output is gone from the status, the redirect and storage", async () => {
      const job = await user.convert(order(await user.upload()));
      ok(await user.remove(job.output), 204);
      expect(await user.status(job.id)).toMatchObject({ status: "completed", output: null });
      refused(await user.get(`/v1/conversions/${job.id}/output`), 404, "not_found");
      expect((await fetch(job.output.download_url)).status).toBe(404);
    });

    test("while the scanner is down uploads are kept, and jobs wait without using an attempt", async () => {
      const { output } = await user.convert(order(await user.upload()));
      const reservation = await user.stage(PNG);
      await clamd.stop();
      const reply = await user.finalize(reservation, PNG);
      refused(reply, 503, "scanner_unavailable");
      expect(Number(reply.headers.get("retry-after"))).toBeGreaterThan(0);
      const id = await user.enqueue(order({ id: output.file_id }, "png"));
      await until(() => service.log().includes(`"job":"${id}"`), "the job to meet the outage");
      await until(async () => (await user.get("/readyz")).json.checks.scanner === "unavailable", "/readyz to notice");
      await clamd.start();
      ok(await user.finalize(reservation, PNG), 201);
      expect(await user.ended(id)).toMatchObject({ status: "completed", attempt_count: 1 });
    });
  });
}

test("a file stored while nothing was scanned is scanned before it is converted", async () => {
  await using service = await startService();
  const user = service.admin();
  const file = await user.upload(INFECTED);
  await service.stop();
  const clamd = await startClamd();
  await service.start({ CONVERTD_ANTIVIRUS_MODE: "required", CONVERTD_ANTIVIRUS_ADDRESS: clamd.socket });
  expect(await user.convert(order(file))).toMatchObject({ status: "failed", error_code: "malware_detected" });
  await until(() => service.objects().length === 0, "the input to be deleted");
  expect((await service.audit()).at(-1)).toMatchObject({ event: "file.quarantined", file_id: file.id });
});

test.skipIf(!hasMinio)("the bucket is created even if S3 starts after the service", async () => {
  const minio = await startMinio();
  await minio.stop();
  await using service = await startService({ toml: minio.toml });
  refused(await service.admin().presign(PNG), 503, "storage_unavailable");
  await minio.start();
  expect((await service.admin().upload()).mime_type).toBe("image/png");
  await minio.stop();
});
