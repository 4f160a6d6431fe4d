import { readFileSync } from "node:fs";
import { basename } from "node:path";

export type Order = {
  target_format: string;
  preset: { id: string };
  options?: Record<string, unknown>;
  webhook_url?: string;
};

export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(what: string, status: number, body: string) {
    super(`${what} answered ${status}: ${body}`);
    this.status = status;
    this.code = /"code":"(\w+)"/.exec(body)?.[1] ?? "";
  }
}

type Job = {
  status: string;
  completed_at: string | null;
  error_message: string | null;
  output: { download_url: string };
};

export type Client = {
  url: string;
  key: string;
  call<Reply>(path: string, body?: unknown, method?: string): Promise<Reply>;
  /** Presigns and PUTs. The returned function finalizes, and gives the file's id. */
  stage(path: string): Promise<() => Promise<string>>;
  upload(path: string): Promise<string>;
  uploadInOneRequest(file: string | File): Promise<void>;
  /** One request to /v2/run, from the upload to the saved result. */
  run(inputs: string[], steps: object[], output: string): Promise<void>;
  /** Queues one bulk, and returns the conversions' ids. */
  bulk(fileIds: string[], order: Order): Promise<string[]>;
  completed(id: string): Promise<Job>;
  download(job: Job): Promise<Response>;
  /** The whole API: presign, PUT, finalize, convert, wait, download. */
  convert(input: string, output: string, order: Order): Promise<void>;
};

async function checked(pending: Promise<Response>): Promise<Response> {
  const response = await pending;
  if (!response.ok) throw new Refusal(response.url, response.status, await response.text());
  return response;
}

export function createClient(url: string, key: string): Client {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const mime = "application/octet-stream";

  function postForm(path: string, files: (string | File)[], fields: Record<string, string> = {}): Promise<Response> {
    const body = new FormData();
    for (const [name, value] of Object.entries(fields)) body.set(name, value);
    for (const file of files) {
      body.append("file", typeof file === "string" ? new File([readFileSync(file)], basename(file)) : file);
    }
    return checked(fetch(`${url}/v2/${path}`, { method: "POST", headers: { "x-api-key": key }, body }));
  }

  const client: Client = {
    url,
    key,

    async call<Reply>(path: string, body?: unknown, method = body ? "POST" : "GET") {
      const response = await checked(fetch(`${url}/v2/${path}`, { method, headers, body: JSON.stringify(body) }));
      return (response.status === 204 ? undefined : await response.json()) as Reply;
    },

    async stage(path) {
      const file = Bun.file(path);
      const filename = basename(path);
      type Reservation = { file_id: string; storage_key: string; upload_url: string };
      const reserved = await client.call<Reservation>("files/presign-upload", { filename, size: file.size, mime });
      await checked(fetch(reserved.upload_url, { method: "PUT", headers: { "content-type": mime }, body: file }));
      const body = { storage_key: reserved.storage_key, original_name: filename, declared_mime: mime };
      return async () => (await client.call<{ id: string }>(`files/${reserved.file_id}/finalize`, body)).id;
    },

    upload: async (path) => (await client.stage(path))(),

    uploadInOneRequest: async (file) => void (await (await postForm("files", [file])).json()),

    async run(inputs, steps, output) {
      const response = await postForm("run", inputs, { steps: JSON.stringify(steps) });
      await Bun.write(output, await response.bytes());
    },

    async bulk(fileIds, order) {
      const items = fileIds.map((input_file_id) => ({ input_file_id, ...order }));
      const created = await client.call<{ items: { conversion_id: string }[] }>("conversions/bulk", { items });
      return created.items.map((item) => item.conversion_id);
    },

    async completed(id) {
      for (;;) {
        const job = await client.call<Job>(`conversions/${id}?wait=60`);
        if (job.status === "completed") return job;
        if (job.completed_at) throw new Error(`The conversion ended as ${job.status}: ${job.error_message}`);
      }
    },

    download: (job) => checked(fetch(job.output.download_url)),

    async convert(input, output, order) {
      const { id } = await client.call<{ id: string }>("conversions", {
        input_file_id: await client.upload(input),
        ...order,
      });
      await Bun.write(output, await (await client.download(await client.completed(id))).bytes());
    },
  };
  return client;
}
