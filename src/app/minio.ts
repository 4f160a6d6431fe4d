import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Config, parseListen } from "../config/schema";
import { ConvertdError, messageOf } from "../core/errors";
import type { Log } from "../core/log";
import type { Storage } from "../core/storage";
import { SECOND_MS } from "../core/units";
import { deriveKey } from "../core/vault";
import { createS3Storage } from "../storage/s3";
import { DEFAULT_REGION } from "../storage/s3-client";
import { writePrivateFile } from "./data-directory";
import { chooseAddress, endpointOf, requireFree } from "./minio-address";
import { findMinio, isInUse, type MinioLaunch, type MinioProcess, startMinio } from "./minio-process";

const START_SECONDS = 60;
const POLL_MS = 50;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30 * SECOND_MS;

const isLoopback = (hostname: string): boolean => /^(127\.|localhost$|::1$)/.test(hostname);

function deriveCredentials(instanceSecret: string): { user: string; password: string } {
  const derive = (purpose: string): string => Buffer.from(deriveKey(instanceSecret, purpose)).toString("hex");
  return { user: derive("minio user").slice(0, 20), password: derive("minio password").slice(0, 40) };
}

async function untilReady(storage: Storage, minio: MinioProcess): Promise<void> {
  let ending: string | undefined;
  void minio.ended.then((how) => {
    ending = how;
  });
  const deadline = Date.now() + START_SECONDS * SECOND_MS;
  for (;;) {
    try {
      return await storage.check();
    } catch (error) {
      if (ending) throw new ConvertdError("misconfigured", `MinIO did not start (${ending}).`);
      if (Date.now() > deadline) {
        throw new ConvertdError("misconfigured", `MinIO was not ready after ${START_SECONDS} s. ${messageOf(error)}`);
      }
    }
    await sleep(POLL_MS);
  }
}

/** Starts MinIO again whenever it ends. The returned function stops it for good. */
function supervise(first: MinioProcess, launch: MinioLaunch, log: Log): () => Promise<void> {
  const closing = new AbortController();
  const { signal } = closing;
  let current = first;

  async function runAgain(pauseMs: number): Promise<string> {
    await sleep(pauseMs, undefined, { signal });
    await requireFree(launch.address);
    signal.throwIfAborted();
    current = startMinio(launch, log);
    log.info({}, "Started MinIO again");
    return current.ended;
  }

  const loop = (async () => {
    let reason = await first.ended;
    let pauseMs = FIRST_PAUSE_MS;
    while (!signal.aborted) {
      log.error({ reason, pause_ms: pauseMs }, "MinIO is down, and will be started again");
      const startsAt = Date.now() + pauseMs;
      reason = await runAgain(pauseMs).catch(messageOf);
      const ranWell = Date.now() - startsAt > LONGEST_PAUSE_MS;
      pauseMs = ranWell ? FIRST_PAUSE_MS : Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
    }
  })();

  return async () => {
    closing.abort();
    await Promise.all([current.stop(), loop]);
  };
}

function warnOfUnreachableUrls({ server, storage }: Config, endpoint: string, log: Log): void {
  const hasRemoteClients = server.public_url !== "" || !isLoopback(parseListen(server.listen).hostname);
  const isLocal = isLoopback(new URL(endpoint).hostname.replace(/[[\]]/g, ""));
  if (!hasRemoteClients || !isLocal || storage.minio.public_endpoint !== "") return;
  log.warn(
    { endpoint },
    "Upload and download URLs work only on this machine. Set storage.minio.listen and public_endpoint",
  );
}

/**
 * The server, which passes its log, always runs a MinIO of its own.
 * Any other command uses the one that is running, or else starts one until `close`.
 */
export async function openMinio(config: Config, instanceSecret: string, serverLog?: Log): Promise<Storage> {
  const { binary: configured, listen, public_endpoint } = config.storage.minio;
  const folder = join(config.data_dir, "minio");
  const endpointFile = join(folder, "endpoint");
  const { user, password } = deriveCredentials(instanceSecret);
  const fixed = { bucket: "convertd", access_key: user, secret_key: password, region: DEFAULT_REGION };
  const connect = (endpoint: string): Storage =>
    createS3Storage({ ...fixed, endpoint, public_endpoint, session_token: "", path_style: true });

  const lastEndpoint = existsSync(endpointFile) ? readFileSync(endpointFile, "utf8").trim() : null;
  // A server waits, because the lock may be with a doctor's MinIO or with that of a server just killed.
  if (lastEndpoint !== null && (await isInUse(folder, serverLog ? START_SECONDS : 0))) {
    if (!serverLog) return connect(lastEndpoint);
    throw new ConvertdError("misconfigured", `Another MinIO is using ${folder}. Stop it first.`);
  }
  if (!serverLog && statSync(config.data_dir).uid !== process.getuid?.()) {
    const message = `MinIO would leave files that the server cannot change. Run this as the owner of ${config.data_dir}.`;
    throw new ConvertdError("misconfigured", message);
  }

  const launch = {
    binary: findMinio(configured),
    folder,
    address: await chooseAddress(listen, lastEndpoint),
    user,
    password,
  };
  const endpoint = endpointOf(launch.address);
  if (lastEndpoint !== null && lastEndpoint !== endpoint) {
    serverLog?.warn(
      { before: lastEndpoint, endpoint },
      "MinIO has moved, so URLs signed for its old address no longer work",
    );
  }
  mkdirSync(join(folder, "data"), { recursive: true, mode: 0o700 });
  writePrivateFile(endpointFile, `${endpoint}\n`);

  const storage = connect(endpoint);
  const minio = startMinio(launch, serverLog);
  await untilReady(storage, minio).catch(async (error) => {
    await minio.stop();
    throw error;
  });
  if (!serverLog) return { ...storage, close: minio.stop };
  serverLog.info({ endpoint, binary: launch.binary }, "Started MinIO");
  warnOfUnreachableUrls(config, endpoint, serverLog);
  return { ...storage, close: supervise(minio, launch, serverLog) };
}
