import { readFileSync } from "node:fs";
import { quoted } from "../../core/spelling";
import { MB } from "../../core/units";
import { storageLimitReached } from "../../service/files";
import { requireAllowedFileCount } from "../../service/jobs";
import { requireAllowedSize } from "../../service/uploads";
import { attachmentName } from "../../storage/download-headers";
import { type FormRules, readForm } from "../form";
import type { Exchange } from "./exchange";
import { Refusal, refuse } from "./fields";
import type { Form, SentFile } from "./route";

const FIELD_LIMITS = { count: 1000, bytes: 4 * MB, overheadBytes: 8 * MB };
const MAX_TEXT_BYTES = MB;

export function formRules({ context, caller }: Exchange): FormRules {
  const tier = context.policy.tiers[caller.account.tier];
  return {
    maxFiles: tier.job_files_max,
    fieldLimits: FIELD_LIMITS,
    intake: caller.intake,
    onFile: context.expectUpload,
    checkPart: (part, count) => requireAllowedFileCount(context, caller, count, part),
    checkSize({ part, name, size }, total) {
      requireAllowedSize(context, caller, size, part, name);
      if (tier.max_stored_mb > 0 && total > tier.max_stored_mb * MB) throw storageLimitReached(context.policy, caller);
    },
  };
}

/** Describes a file that lies in the exchange's folder. */
export function sentFile({ part, name: givenName, size, path }: Omit<SentFile, "text">): SentFile {
  // macOS sends an accent apart from its letter, and a page that names the file has them as one character.
  const name = attachmentName(givenName.normalize("NFC"));
  function text(): string {
    if (size > MAX_TEXT_BYTES) refuse(part, `holds ${quoted(name)}, which may be up to ${MAX_TEXT_BYTES} bytes`);
    return new TextDecoder().decode(readFileSync(path));
  }
  return { part, name, size, path, text };
}

/** Reads the request's form, and writes its files into the exchange's folder. */
export async function receiveForm(exchange: Exchange): Promise<Form> {
  const { request, folder } = exchange;
  if (!/^multipart\/form-data\s*;.*\bboundary=./i.test(request.headers.get("content-type") ?? "")) {
    throw new Refusal(415, "The Content-Type must be multipart/form-data, with a boundary.");
  }
  const { allValues, files } = await readForm(request, folder, formRules(exchange));
  exchange.liftIdleTimeout();
  // To Gotenberg a part with no file name is a field, whatever type the client has given it.
  for (const unnamed of files.filter(({ isNamed }) => !isNamed)) {
    allValues.set(unnamed.part, [...(allValues.get(unnamed.part) ?? []), sentFile(unnamed).text()]);
  }
  return { fields: allValues, files: files.filter(({ isNamed }) => isNamed).map(sentFile) };
}
