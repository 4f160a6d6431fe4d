import { beforeAll, describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { PDFDocument } from "pdf-lib";
import { createPacer, paceFor } from "../../src/core/pacer";
import { MB } from "../../src/core/units";
import { pieceReaderOf } from "../../src/http/download-pieces";
import { startGotenberg } from "../gotenberg/rig";
import { fileAt, formOf, refused } from "../support/client";
import { atEnd, tempDir } from "../support/folders";
import { hasMinio, sharedMinio } from "../support/minio";
import { startService } from "../support/service";
import { tool, until } from "../support/tools";
import { put, readAll, s3Rig } from "./rig";
import { s3Error, s3Toml, startProxy } from "./s3-proxy";

/** Several times what the kernel holds for a connection. */
const NOISE = randomBytes(20 * MB);
const env = { CONVERTD_SERVER_STALL_SECONDS: "5" };

function largeTar() {
  const noise = join(tempDir(), "noise.bin");
  writeFileSync(noise, NOISE);
  tool("tar", "-cf", `${noise}.tar`, "-C", dirname(noise), "noise.bin");
  return fileAt(`${noise}.tar`, "application/x-tar");
}

/** Sends a request, and reads the start of the answer. After that it reads only when it is told to. */
async function startReader(address, key, form) {
  const url = new URL(address);
  const encoded = new Response(form);
  const type = encoded.headers.get("content-type");
  const body = await encoded.bytes();
  const socket = connect(Number(url.port), url.hostname);
  atEnd(() => socket.destroy());
  const headers = [`host: ${url.host}`, `x-api-key: ${key}`, "connection: close"];
  if (form) headers.push(`content-type: ${type}`, `content-length: ${body.length}`);
  socket.write(`${form ? "POST" : "GET"} ${url.pathname} HTTP/1.1\r\n${headers.join("\r\n")}\r\n\r\n`);
  socket.write(body);

  const start = Promise.withResolvers();
  let [received, wanted] = [0, 0];
  socket.on("error", start.reject).on("data", (chunk) => {
    received += chunk.length;
    if (received >= wanted) socket.pause();
    start.resolve(chunk.toString("latin1", 0, 400));
  });
  expect(await start.promise).toStartWith("HTTP/1.1 200");
  const hex = (port) => Number(port).toString(16).toUpperCase().padStart(4, "0");
  const serversEnd = `:${hex(url.port)} 0100007F:${hex(socket.localPort)} 01 `;
  return {
    /** A client that reads nothing cannot see the connection end, so the kernel is asked. */
    isConnected: () => readFileSync("/proc/net/tcp", "latin1").includes(serversEnd),
    received: () => received,
    readMore(bytes) {
      wanted = received + bytes;
      socket.resume();
    },
  };
}

describe.skipIf(!hasMinio)("downloads through the server", () => {
  let [proxy, onS3, tar, content] = [];
  beforeAll(async () => {
    proxy = startProxy((await sharedMinio()).settings);
    onS3 = await startService({ toml: s3Toml(proxy.settings), env });
    tar = largeTar();
    content = `/v2/files/${(await onS3.admin().upload(tar)).id}/content`;
  });

  test("a reader that stalls is dropped, and one that is slow is not", async () => {
    const onDisk = await startGotenberg({ env });
    const pdf = await PDFDocument.create();
    pdf.addPage();
    const embed = new FormData();
    embed.append("files", new Blob([await pdf.save()]), "a.pdf");
    embed.append("embeds", new Blob([NOISE]), "noise.bin");
    const convert = (service) =>
      startReader(`${service.url}/v2/convert`, service.admin().key, formOf(tar, { target_format: "zip" }));
    const [slow, ...stalled] = await Promise.all([
      startReader(onS3.url + content, onS3.admin().key).then((reader) => {
        const timer = setInterval(() => reader.readMore(MB / 8), 500);
        return { ...reader, [Symbol.dispose]: () => clearInterval(timer) };
      }),
      convert(onS3),
      convert(onDisk.service),
      startReader(`${onDisk.url}/forms/pdfengines/embed`, onDisk.service.admin().key, embed),
    ]);
    {
      using _reading = slow;
      await until(() => !stalled.some((reader) => reader.isConnected()), "the stalled readers to be dropped", 40_000);
    }
    slow.readMore(Number.POSITIVE_INFINITY);
    await until(() => slow.received() > tar.bytes.length, "the slow reader to get everything", 40_000);
  });

  test("a failure of the store gives an error or cuts the connection, and the log stays JSON", async () => {
    const outage = () => s3Error(500, "InternalError", "The disk has failed.");
    const admin = onS3.admin();
    expect(Buffer.from((await admin.get(content)).bytes).equals(tar.bytes)).toBe(true);
    proxy.intercept = outage;
    refused(await admin.get(content), 503, "storage_unavailable");

    proxy.intercept = ({ headers }) => (headers.get("range")?.startsWith("bytes=0-") ? undefined : outage());
    const command = ["curl", "-s", "-o", "/dev/null", "-H", `x-api-key: ${admin.key}`, onS3.url + content];
    // These are curl's exit codes for a partial transfer and for a reset.
    expect([18, 56]).toContain(await Bun.spawn(command).exited);
    proxy.intercept = () => undefined;
    const lines = onS3.log().trim().split("\n");
    expect(lines.map((line) => JSON.parse(line).msg)).toContain("A download failed, and its connection was cut");
  });

  test("one account's 300 readers hold little memory and few connections, and leave others room", async () => {
    const own = startProxy((await sharedMinio()).settings);
    const rig = await s3Rig(own.settings);
    const storageKey = await rig.store(NOISE);
    const fileOf = (accountId) => ({ accountId, storageKey, sizeBytes: NOISE.length });
    const reader = pieceReaderOf({ storage: rig.storage, pacer: createPacer(paceFor(2)) });
    const released = Promise.withResolvers();
    let [held, isHolding] = [0, true];
    own.intercept = () => {
      if (!isHolding) return;
      held++;
      return released.promise;
    };

    const crowd = Array.from({ length: 300 }, () => reader.chunks(fileOf("crowd")));
    const firstChunks = Promise.all(crowd.map((chunks) => chunks.next()));
    await until(() => held >= 4, "the crowd to reach the store");
    isHolding = false;
    const readAnother = () => readAll({ stream: () => reader.chunks(fileOf("another")) });
    expect((await readAnother()).equals(NOISE)).toBe(true);
    expect(held).toBe(4);

    released.resolve();
    const pieces = (await firstChunks).map(({ value }) => value.buffer.byteLength);
    expect(pieces.reduce((sum, bytes) => sum + bytes)).toBeLessThan(100 * MB);
    expect(await put((await rig.begin(1)).url, "x")).toBe(200);
    await Promise.all(crowd.map((chunks) => chunks.return()));
  });
});
