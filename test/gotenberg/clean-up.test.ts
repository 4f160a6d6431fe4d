import { Database } from "bun:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { S3Client } from "bun";
import { MARKER, sharedClamd } from "../support/clamd";
import { hasMinio, sharedMinio } from "../support/minio";
import { attempt, until } from "../support/tools";
import { file, sample, startGotenberg } from "./rig";

const MERGE = "/forms/pdfengines/merge";
const pdf = sample("report.pdf");

async function onDisk() {
  const port = await startGotenberg({ clamd: await sharedClamd() });
  return { port, objects: async () => port.service.objects() };
}

async function onS3() {
  const { toml, settings } = await sharedMinio();
  const { endpoint, access_key: accessKeyId, secret_key: secretAccessKey } = settings;
  const bucket = `gotenberg-${crypto.randomUUID()}`;
  const port = await startGotenberg({ clamd: await sharedClamd(), toml, env: { CONVERTD_STORAGE_S3_BUCKET: bucket } });
  const client = new S3Client({ endpoint, bucket, accessKeyId, secretAccessKey });
  return { port, objects: async () => (await client.list()).contents ?? [] };
}

describe.each([["disk", onDisk], ...(hasMinio ? [["S3", onS3]] : [])])("nothing is left on %s", (_, start) => {
  let [port, objects] = [];
  const folders = () => readdirSync(join(port.service.dataDir, "scratch")).filter((name) => /^(form|job)/.test(name));
  function records() {
    const { dataDir } = port.service;
    const name = readdirSync(dataDir).find((entry) => entry.endsWith(".db"));
    using database = new Database(join(dataDir, name), { readonly: true });
    return ["jobs", "job_files", "files"].flatMap((table) => database.query(`select * from ${table}`).all());
  }
  const expectBareRecords = () => expect(JSON.stringify(records())).not.toMatch(/\.pdf|merge|Private/);
  // The time is far less than the files' lease, so it is not the lease's end that removes them.
  const emptied = () => until(async () => (await objects()).length + folders().length === 0, "no files", 25_000);

  /** Sends a request whose job hangs, because the PDF workers are frozen. */
  async function hang(init) {
    await port.bytes(MERGE, { files: pdf });
    await emptied();
    const frozen = port.service.engines(/pdf-worker/).map(({ pid }) => pid);
    for (const pid of frozen) process.kill(pid, "SIGSTOP");
    const answer = port.post(MERGE, { files: [pdf, pdf] }, {}, init).catch((error) => error);
    await until(() => port.service.jobFolders().length > 0, "the job to start");
    expect(await objects()).toHaveLength(2);
    return { answer, frozen };
  }

  beforeAll(async () => {
    ({ port, objects } = await start());
  });
  afterAll(() => port.service.stop("SIGKILL"));

  test("after a success, a failure, a refusal and an infected file", async () => {
    const infected = file("b.pdf", Buffer.concat([await pdf.bytes(), Buffer.from(MARKER)]));
    for (const [fields, expected] of [
      [{ files: [pdf, pdf], metadata: { Title: "Private" } }, /^200/],
      [{ files: [pdf, sample("locked.pdf")] }, /^400 .*locked/],
      [{ files: pdf, flatten: "maybe" }, /^400 .*'flatten'/],
      [{ files: [pdf, infected] }, /^400 The form field 'files': "b.pdf": The scan found Test.Marker/],
    ]) {
      expect(await port.refusal(MERGE, fields)).toMatch(expected);
      expect(await objects()).toEqual([]);
    }
    await emptied();
    expect(records().map(({ status }) => status)).toContain("completed");
    expectBareRecords();
  });

  test("after a client hangs up while it sends", async () => {
    const socket = connect(Number(new URL(port.url).port), "127.0.0.1");
    socket.write(`POST ${MERGE} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n`);
    socket.write("Content-Type: multipart/form-data; boundary=b\r\n\r\n");
    socket.write('--b\r\nContent-Disposition: form-data; name="files"; filename="a.pdf"\r\n\r\n%PDF-');
    await until(() => folders().length > 0, "the form to begin");
    socket.destroy();
    await emptied();
  });

  test("after a client hangs up while it waits, which cancels its job", async () => {
    const client = new AbortController();
    const { frozen } = await hang({ signal: client.signal });
    client.abort();
    // The job cannot finish, so its folder goes only if it is cancelled.
    await emptied();
    // It may have been cancelled before it took a worker, which is then still frozen.
    for (const pid of frozen) attempt("sh", "-c", `kill -CONT ${pid}`);
  });

  test("after the server is killed in the middle of a job", async () => {
    await hang();
    await port.service.stop("SIGKILL");
    await port.service.start({ CONVERTD_SERVER_SHUTDOWN_SECONDS: "0" });
    await emptied();
    expectBareRecords();
  });

  test("after a stop that a job outlasts, whose client gets a 503", async () => {
    const { answer } = await hang();
    expect(await port.service.stop()).toBe(0);
    expect((await answer).status).toBe(503);
    expect([await objects(), folders()]).toEqual([[], []]);
  });
});
