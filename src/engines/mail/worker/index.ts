import { join } from "node:path";
import { ConvertdError } from "../../../core/errors";
import type { Facts } from "../../../core/facts";
import { serveFunctions, type WorkerJob } from "../../../system/own-workers";
import { decodeLabelled } from "./charset";
import { EncryptedMail, type Mail, type MailFile } from "./mail";
import { mailPage } from "./page";
import { openMail } from "./read";

type Settings = { encoding?: string; attachments: "list" | "embed" | "append"; isScanning: boolean };

/** The output folder holds `fileCount` files, named 0, 1 and so on. The attachments that were asked for come first. */
type Rendered = { attachmentNames: string[]; fileCount: number };

/** What the page does not show already, also from within forwarded mails. */
function filesToAppend(mail: Mail): MailFile[] {
  return mail.files.flatMap((file) => {
    if (file.forwarded) return filesToAppend(file.forwarded);
    return file.shown ? [] : [file];
  });
}

function wantedFiles(mail: Mail, attachments: Settings["attachments"]): MailFile[] {
  if (attachments === "list") return [];
  return attachments === "append" ? filesToAppend(mail) : mail.files.filter(({ shown }) => shown !== "in the text");
}

/** Plain text cannot state its own charset, so the one that the mail states is applied before the two are parted. */
async function bytesToAppend({ name, bytes, charset }: MailFile): Promise<Buffer> {
  // Programs write the others for any text, so detection does better.
  const isTelling = charset !== undefined && !/ascii|utf-?8|8859-1$/i.test(charset);
  if (!isTelling || !/\.(txt|csv|tsv|md|log)$/i.test(name)) return bytes;
  return Buffer.from(await decodeLabelled(bytes, [charset]));
}

async function renderMail(job: WorkerJob, { encoding, attachments, isScanning }: Settings): Promise<Rendered> {
  const { mail, decodedParts } = await openMail(job.input, encoding, job.warn);
  await Bun.write(job.output, mailPage(mail, job.warn));

  const wanted = wantedFiles(mail, attachments);
  const contents = await Promise.all(
    wanted.map((file) => (attachments === "append" ? bytesToAppend(file) : file.bytes)),
  );
  const written = new Set(contents);
  if (isScanning) contents.push(...[...decodedParts].filter((bytes) => bytes.length > 0 && !written.has(bytes)));
  for (const [position, bytes] of contents.entries()) await Bun.write(join(job.outputFolder, String(position)), bytes);
  return { attachmentNames: wanted.map(({ name }) => name), fileCount: contents.length };
}

async function mailFacts(job: WorkerJob, _: object): Promise<Facts> {
  try {
    await openMail(job.input, undefined, () => {});
    return { has_text: true, encrypted: false };
  } catch (error) {
    if (error instanceof EncryptedMail) return { encrypted: true };
    if (error instanceof ConvertdError && error.code === "nothing_to_convert") return { has_text: false };
    throw error;
  }
}

const FUNCTIONS = { renderMail, mailFacts };

export type MailFunctions = typeof FUNCTIONS;

export function runWorker(): Promise<void> {
  return serveFunctions(FUNCTIONS);
}
