import { attachmentName, listAttachments } from "../../../worker/attachments";
import { eachLinked } from "../../../worker/linked";
import type { Dict, Value } from "../../../worker/objects";
import { asText } from "../../../worker/strings";
import type { Conforming } from "./conforming";
import { asPdfDate } from "./metadata";

const MIME_TYPE = /^\/[-\w+.]+\/[-\w+.]+$/;

/** Every record of an embedded file, wherever it is linked from. Each becomes an object of its own. */
function embeddedFiles({ pdf: { objects } }: Conforming): Set<string> {
  const found = new Set<string>();
  eachLinked(objects, (holder) => {
    for (const [key, value] of Object.entries(holder)) {
      if (!objects.dict(objects.dict(value)?.["/EF"])) continue;
      const reference = typeof value === "string" ? value : objects.add({ value });
      (holder as Dict)[key] = reference;
      found.add(reference);
    }
  });
  return found;
}

function describe({ pdf: { objects } }: Conforming, record: Dict, name: string): void {
  record["/Type"] = "/Filespec";
  record["/F"] ??= asText(name);
  record["/UF"] ??= asText(name);
  record["/AFRelationship"] ??= "/Unspecified";
  for (const content of Object.values(objects.dict(record["/EF"]) ?? {})) {
    const file = objects.dict(content) ?? {};
    if (!MIME_TYPE.test(String(objects.resolve(file["/Subtype"])))) {
      file["/Subtype"] = `/${Bun.file(name.replace(/.*\W(?=\w*\.)|\0/gs, "") || "file").type.replace(/;.*/, "")}`;
    }
    file["/Params"] = { "/ModDate": asText(asPdfDate(new Date())), ...objects.dict(file["/Params"]) };
  }
}

/** PDF/A-3 ties each file to the document. The other parts hold none. */
export function mendAttachments(job: Conforming, isInvoice: boolean): void {
  const { objects } = job.pdf;
  const { catalog } = objects;
  const files = embeddedFiles(job);
  const keys = new Map<Value, string>(listAttachments(objects).map(({ specification, key }) => [specification, key]));
  const nameOf = (specification: string): string =>
    attachmentName(objects, { specification, key: keys.get(specification) ?? "attachment" });
  if (job.part === 3) {
    for (const file of files) describe(job, objects.dict(file) ?? {}, nameOf(file));
    if (files.size > 0) catalog["/AF"] = [...new Set([...objects.list(catalog["/AF"]), ...files])];
    return;
  }
  if (files.size > 0 && (isInvoice || catalog["/Collection"])) {
    job.refuse(
      `It is ${isInvoice ? "an electronic invoice" : "a portfolio"}, and only level 3b keeps its attachments.`,
    );
  }
  for (const file of files) {
    job.lose("attachment", nameOf(file));
    delete objects.dict(file)?.["/EF"];
  }
  delete objects.dict(catalog["/Names"])?.["/EmbeddedFiles"];
  objects.eachDict((dict) => Array.isArray(objects.resolve(dict["/AF"])) && delete dict["/AF"]);
  if (catalog["/PageMode"] === "/UseAttachments") delete catalog["/PageMode"];
}
