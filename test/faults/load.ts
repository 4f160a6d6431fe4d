import { readFileSync } from "node:fs";
import { fileAt, order } from "../support/client";
import { inputPath } from "../support/folders";
import { saved, textOf } from "../support/pdf";
import { sharedService } from "../support/service";
import { RECIPES } from "./jobs";

export const SEED = Number(process.env.FAULT_SEED ?? 1);

/** The seed fixes what the clients ask for and when faults strike. How the processes interleave is up to the kernel. */
export function seeded(stream) {
  let draws = 0;
  return (below) => Bun.hash.xxHash32(`${SEED} ${stream} ${draws++}`) % below;
}

const kind = (name, target, preset) => ({ file: fileAt(inputPath(name)), target, more: { preset: { id: preset } } });

/** One of each family, whose result is the same bytes every time. */
export const KINDS = {
  image: kind("texture.png", "webp", "web"),
  audio: kind("phone.wav", "flac", "standard"),
  video: kind("upright.mp4", "mp4", "web"),
  archive: kind("tree.tar.gz", "zip", "standard"),
  document: kind("report.pdf", "txt", "standard"),
};

/** One for LibreOffice and one for Chromium. */
export const PRINTED_KINDS = {
  office: kind("report.docx", "pdf", "standard"),
  html: kind("invoice.html", "pdf", "standard"),
};

/** What two right results have in common. A printed PDF differs in its dates and ids, so it is compared by its text. */
export const essenceOf = ({ target }, bytes) =>
  target === "pdf" ? textOf(saved(bytes)) : Bun.SHA256.hash(bytes, "hex");

export const orderOf = (file, { target, more }) => order(file, target, more);

const references = new Map();

/** The essence of what a server that meets no fault makes of it. */
export function referenceFor(kind) {
  async function convert() {
    const user = (await sharedService()).admin();
    const job = await user.convert(orderOf(await user.upload(kind.file), kind));
    return essenceOf(kind, readFileSync(await user.save(job)));
  }
  if (!references.has(kind)) references.set(kind, convert());
  return references.get(kind);
}

/**
 * A client that notes what the server acknowledges. A step gives undefined when it is refused or gets no reply.
 * With a receiver, it asks for a webhook for every job, and for every other conversion and bulk.
 */
export function recorder(user, receiver) {
  const random = seeded("webhooks");
  const ledger = {
    user,
    keys: [],
    files: new Map(),
    jobs: new Map(),
    recipeJobs: new Map(),
    receiver,
    webhooks: new Map(),
    enginesOfKilled: [],
    refusals: [],
    unanswered: 0,
  };

  async function ask(step, request) {
    const reply = await request.catch(() => void ledger.unanswered++);
    if (!reply) return undefined;
    if (reply.status < 300) return reply;
    const body = reply instanceof Response ? await reply.json().catch(() => undefined) : reply.json;
    ledger.refusals.push({ step, status: reply.status, ...body?.error });
    return undefined;
  }

  return Object.assign(ledger, {
    async presign(kind) {
      const reservation = (await ask("presign", user.presign(kind.file)))?.json;
      if (reservation) ledger.keys.push(reservation.storage_key);
      return reservation;
    },
    put: (reservation, kind) => ask("put", user.put(reservation, kind.file)),
    async finalize(reservation, kind) {
      const file = (await ask("finalize", user.finalize(reservation, kind.file)))?.json;
      if (file) ledger.files.set(file.id, { kind, ...ledger.files.get(file.id), acknowledged: true });
      return file;
    },
    async upload(kind) {
      const reservation = await ledger.presign(kind);
      return reservation && (await ledger.put(reservation, kind)) && ledger.finalize(reservation, kind);
    },
    async convert(file, kind, count = 1) {
      const webhook_url = random(2) === 0 ? receiver?.url : undefined;
      const path = webhook_url ? "/v2/conversions" : "/v1/conversions";
      const item = { ...orderOf(file, kind), webhook_url };
      const bulk = { items: Array(count).fill(item), webhook_url };
      const body = (await ask("convert", count > 1 ? user.post(`${path}/bulk`, bulk) : user.post(path, item)))?.json;
      const ids = body ? (body.items?.map((each) => each.conversion_id) ?? [body.id]) : [];
      for (const id of ids) ledger.jobs.set(id, { kind, fileId: file.id });
      if (webhook_url) for (const id of ids) ledger.webhooks.set(id, "conversion");
      if (webhook_url && body?.items) ledger.webhooks.set(body.bulk_id, "bulk");
      return ids;
    },
    async run(files, recipe) {
      const inputs = files.map(({ id }) => id);
      const request = { inputs, steps: recipe.steps, webhook_url: receiver?.url };
      const job = (await ask("run", user.post("/v2/jobs", request)))?.json;
      if (job && receiver) ledger.webhooks.set(job.id, "job");
      if (job) ledger.recipeJobs.set(job.id, { recipe, inputs });
      return job;
    },
    jobStatus: async (id) => (await ask("status", user.get(`/v2/jobs/${id}`)))?.json,
    status: async (id) => (await ask("status", user.get(`/v1/conversions/${id}`)))?.json,
    async remove({ id }) {
      ledger.files.set(id, { ...ledger.files.get(id), mayBeDeleted: true });
      const reply = await ask("delete", user.remove({ id }));
      if (reply) ledger.files.get(id).deleted = true;
      return reply;
    },
    met: (step, code) => ledger.refusals.some((each) => each.step === step && each.code === code),
  });
}

/** Clients that upload, convert singly and in bulk, run jobs of several files, poll and delete, until they are stopped. */
export function startLoad(ledger, { clients = 4, kinds = Object.values(KINDS), limitMs = 600_000 } = {}) {
  const deadline = Date.now() + limitMs;
  let stopped = false;

  /** Waiting a little for the result keeps the slots busy without growing the queue. */
  async function waitBriefly(read) {
    for (let polls = 0; polls < 15 && !stopped; polls++) {
      if ((await read())?.completed_at) return;
      await Bun.sleep(20);
    }
  }

  async function runJob(random) {
    const recipe = RECIPES[random(RECIPES.length)];
    const deletes = random(5) === 0;
    const files = await Promise.all(recipe.kinds.map((kind) => ledger.upload(kind)));
    const job = files.every(Boolean) && (await ledger.run(files, recipe));
    if (!job) return;
    if (deletes) await ledger.remove(files.at(-1));
    await waitBriefly(() => ledger.jobStatus(job.id));
  }

  async function convert(random) {
    const kind = kinds[random(kinds.length)];
    const count = 1 + random(3);
    const deletes = random(5) === 0;
    const file = await ledger.upload(kind);
    if (!file) return;
    const ids = await ledger.convert(file, kind, count);
    if (deletes) await ledger.remove(file);
    if (ids.length > 0) await waitBriefly(() => ledger.status(ids.at(-1)));
  }

  async function client(random) {
    while (!stopped && Date.now() < deadline) {
      await Bun.sleep(random(30));
      await (random(3) === 0 ? runJob : convert)(random);
    }
  }

  const running = Promise.all(Array.from({ length: clients }, (_, index) => client(seeded(`client ${index}`))));
  async function stop() {
    stopped = true;
    await running;
  }
  return { stop, [Symbol.asyncDispose]: stop };
}
