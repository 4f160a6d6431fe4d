// What the one account does to the server. All of it runs in the process of generator.ts.
import { readFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { availableParallelism } from "node:os";
import { type Client, type Order, Refusal } from "../client";

export type LoadInputs = Record<"longVideo" | "longDocx" | "longScan" | "smallPicture" | "largePicture", string>;

export type RunningLoad = {
  /** How much of the load is on the server at this moment. 0 means that it is absent. */
  look(): number | Promise<number>;
  /** Ends the load, and returns once the server has none of its work left. */
  stop(): Promise<void>;
};

export type Load = {
  title: string;
  /** What `look` counts. */
  unit: string;
  start(client: Client, inputs: LoadInputs, noteRefusal: (refusal: Refusal) => void): Promise<RunningLoad>;
};

const UPLOADS_AT_ONCE = 200;
const READERS = 260;
const TO_JPG: Order = { target_format: "jpg", preset: { id: "web" } };

/** The API lists jobs of steps and plain conversions apart. */
type List = "jobs" | "conversions";

async function count(client: Client, list: List, status: string): Promise<number> {
  return (await client.call<{ items: unknown[] }>(`${list}?status=${status}&limit=20`)).items.length;
}

/** Deleting a file cancels its jobs. */
async function cancelJobsOf(client: Client, list: List, files: string[]): Promise<void> {
  for (const file of files) await client.call(`files/${file}`, undefined, "DELETE");
  while ((await count(client, list, "processing")) > 0) await Bun.sleep(100);
}

/** Runs `work` again and again. The returned function stops that. */
function repeat(work: () => Promise<void>): () => Promise<void> {
  let stopped = false;
  const running = (async () => {
    while (!stopped) await work();
  })();
  return () => {
    stopped = true;
    return running;
  };
}

/** Queues more of each job than there are slots. */
async function longJobs(client: Client, jobs: [path: string, step: object][]): Promise<RunningLoad> {
  const files = await Promise.all(jobs.map(([path]) => client.upload(path)));
  for (let copy = 0; copy < 4 * availableParallelism(); copy++) {
    for (const [index, [, step]] of jobs.entries())
      await client.call("jobs", { inputs: [files[index]], steps: [step] });
  }
  return { look: () => count(client, "jobs", "processing"), stop: () => cancelJobsOf(client, "jobs", files) };
}

const transcodes: Load = {
  title: "long transcodes",
  unit: "jobs running",
  start: (client, { longVideo }) => longJobs(client, [[longVideo, { op: "convert", to: "webm" }]]),
};

const documents: Load = {
  title: "long documents and OCR",
  unit: "jobs running",
  start: (client, { longScan, longDocx }) =>
    longJobs(client, [
      [longDocx, { op: "convert", to: "pdf" }],
      [longScan, { op: "ocr" }],
    ]),
};

const queue: Load = {
  title: "a queue full of small jobs",
  unit: "jobs waiting, counted up to 20",
  async start(client, { smallPicture }, noteRefusal) {
    const file = await client.upload(smallPicture);
    async function fillWithBulksOf(size: number): Promise<void> {
      try {
        for (;;) await client.bulk(Array(size).fill(file), TO_JPG);
      } catch (error) {
        const isFull = error instanceof Refusal && (error.status === 429 || error.code === "queue_full");
        if (!isFull) throw error;
        noteRefusal(error);
      }
    }
    await fillWithBulksOf(100);
    const stopFilling = repeat(async () => {
      for (const size of [100, 10]) await fillWithBulksOf(size);
      await Bun.sleep(500);
    });
    return {
      look: () => count(client, "conversions", "queued"),
      stop: () => stopFilling().then(() => cancelJobsOf(client, "conversions", [file])),
    };
  },
};

const uploads: Load = {
  title: `bursts of ${UPLOADS_AT_ONCE} uploads`,
  unit: "uploads under way",
  async start(client, _, noteRefusal) {
    const text = new Blob(["A line of an ordinary text file.\n".repeat(2000)]);
    let underWay = 0;
    let accepted = 0;
    async function upload(): Promise<void> {
      underWay++;
      try {
        // Each differs from the others, because clamd remembers the files that it has found clean.
        await client.uploadInOneRequest(new File([crypto.randomUUID(), text], "notes.txt"));
        accepted++;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        noteRefusal(error);
      }
      underWay--;
    }
    const stop = repeat(async () => void (await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, upload))));
    return { look: () => (accepted > 0 ? underWay : 0), stop };
  },
};

/** Counts the open connections on which the server has bytes that it cannot send. A paused socket cannot tell. */
function countStalled(sockets: Socket[]): number {
  const ports = new Set(sockets.map((socket) => socket.localPort));
  const hexOf = (pair = "", index: number): number => Number.parseInt(pair.split(":")[index] ?? "", 16);
  const connections = readFileSync("/proc/net/tcp", "utf8").split("\n");
  return connections.filter((line) => {
    const [, , remote, state, queues] = line.trim().split(/\s+/);
    return state === "01" && ports.has(hexOf(remote, 1)) && hexOf(queues, 0) > 0;
  }).length;
}

const readers: Load = {
  title: `${READERS} stalled readers of a bulk's zip`,
  unit: "readers stalled",
  async start(client, { largePicture }, noteRefusal) {
    const item = {
      input_file_id: await client.upload(largePicture),
      target_format: "tiff",
      preset: { id: "lossless" },
    };
    type Bulk = { bulk_id: string; items: { conversion_id: string }[] };
    const bulk = await client.call<Bulk>("conversions/bulk", { items: Array(4).fill(item) });
    for (const { conversion_id } of bulk.items) await client.completed(conversion_id);

    const { host, hostname, port } = new URL(client.url);
    const request = `GET /v2/bulks/${bulk.bulk_id}/output HTTP/1.1\r\nHost: ${host}\r\nX-Api-Key: ${client.key}\r\n\r\n`;
    const sockets = Array.from({ length: READERS }, () => {
      // A reader that the server drops is no longer counted.
      const socket = connect(Number(port), hostname).on("error", () => {});
      socket.once("data", (chunk: Buffer) => {
        socket.pause();
        const status = Number(chunk.toString("latin1", 9, 12));
        if (status !== 200) noteRefusal(new Refusal("The zip", status, chunk.toString()));
      });
      socket.write(request);
      return socket;
    });
    // The readers have stalled once the buffers on the way to them are full.
    await Bun.sleep(2000);
    async function stop(): Promise<void> {
      for (const socket of sockets) socket.destroy();
    }
    return { look: () => countStalled(sockets), stop };
  },
};

const webhooks: Load = {
  title: "webhooks to a receiver that hangs",
  unit: "webhooks hanging",
  async start(client, { smallPicture }) {
    const hanging = new Set<object>();
    const receiver = createServer((socket) => {
      hanging.add(socket);
      socket.on("close", () => hanging.delete(socket));
      socket.on("error", () => {});
      socket.resume();
    });
    await new Promise<void>((resolve) => receiver.listen(0, "127.0.0.1", resolve));
    const { port } = receiver.address() as { port: number };
    const files = Array(100).fill(await client.upload(smallPicture));
    const ids = await client.bulk(files, { ...TO_JPG, webhook_url: `http://127.0.0.1:${port}/` });
    for (const id of ids) await client.completed(id);
    return { look: () => hanging.size, stop: async () => void receiver.close() };
  },
};

/** The webhooks come last, since the server goes on trying them. */
export const LOADS = { transcodes, documents, queue, uploads, readers, webhooks };

export type LoadName = keyof typeof LOADS;
