import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { MARKER, sharedClamd } from "../support/clamd";
import { ok, PNG, refused } from "../support/client";
import { startService } from "../support/service";
import { consoleClient, firstLink, redeem } from "./client";

test("a file that is now known as malware is not drawn, and a stop leaves no copy of one that was", async () => {
  const clamd = await sharedClamd();
  await using service = await startService();
  const admin = consoleClient(service, await redeem(service, firstLink(service)));
  const marked = { name: "marked.txt", mime: "text/plain", bytes: Buffer.from(MARKER) };
  const [infected, clean] = [ok(await admin.upload(marked), 201), ok(await admin.upload(PNG), 201)];
  await service.stop();
  await service.start({ CONVERTD_ANTIVIRUS_MODE: "required", CONVERTD_ANTIVIRUS_ADDRESS: clamd.socket });

  const pages = ({ id }) => admin.post(`/files/${id}/pages`, { first: 1, count: 1 });
  refused(await pages(infected), 422, "malware_detected");
  expect(ok(await pages(clean)).total).toBe(1);
  const copies = () => readdirSync(join(service.dataDir, "scratch")).filter((name) => name.startsWith("pages"));
  expect(copies()).toHaveLength(1);
  await service.stop();
  expect(copies()).toEqual([]);
});
