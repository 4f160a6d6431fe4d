import { baseName } from "../../../../catalog/file-names";
import { FORMATS } from "../../../../catalog/formats";
import type { ATTACH_FILES } from "../../../../catalog/operations/pdf-edits";
import type { AttachmentDetails } from "../../../../catalog/options/pdf-properties";
import { quoted } from "../../../../core/spelling";
import { attachmentName, listAttachments, setAttachments } from "../../worker/attachments";
import { pdfaPart } from "../../worker/claims";
import { asNumber } from "../../worker/streams";
import { asText } from "../../worker/strings";
import { dropPdfaClaim, xmpOf } from "./document-xmp";
import type { Asset, Edit } from "./edit";
import type { EditedPdf } from "./edited-pdf";

const RELATIONSHIPS = {
  unspecified: "/Unspecified",
  source: "/Source",
  data: "/Data",
  alternative: "/Alternative",
  supplement: "/Supplement",
};

/** XML and JSON are plain text by their content, so there the name says more. */
function mimeOf({ name, format }: Asset): string {
  if (format !== undefined && format !== "txt") return FORMATS[format].mime;
  return Bun.file(baseName(name)).type.replace(/;.*/, "");
}

export function freeName(wanted: string, taken: ReadonlySet<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = wanted.replace(/(?<=.)(\.[^.]*)?$/u, `-${number}$1`);
  return name;
}

export function addSpecification(pdf: EditedPdf, asset: Asset, name: string, given: AttachmentDetails): string {
  const { mime_type = mimeOf(asset), relationship = "unspecified" } = given;
  const now = `D:${new Date().toISOString().replace(/[-:T]|\.\d+/g, "")}`;
  const details = { "/Size": asNumber(Bun.file(asset.path).size), "/ModDate": asText(now) };
  const dict = { "/Type": "/EmbeddedFile", "/Subtype": `/${mime_type}`, "/Params": details };
  const content = pdf.addStreamFromFile(dict, asset.path);
  return pdf.objects.add({
    value: {
      "/Type": "/Filespec",
      "/F": asText(name),
      "/UF": asText(name),
      "/EF": { "/F": content, "/UF": content },
      "/AFRelationship": RELATIONSHIPS[relationship],
    },
  });
}

export const attach: Edit<typeof ATTACH_FILES> = async (pdf, { relationship, details = "{}" }, context) => {
  const detailsByName = new Map<string, AttachmentDetails>(Object.entries(JSON.parse(details)));
  const { objects } = pdf;
  const attachments = listAttachments(objects);
  const taken = new Set(attachments.flatMap((each) => [each.key, attachmentName(objects, each)]));
  // PDF/A-3 and electronic invoices look for an attachment in this second list.
  const associated = [...objects.list(objects.catalog["/AF"])];
  for (const asset of context.assets) {
    const wanted = baseName(asset.name);
    const name = freeName(wanted, taken);
    if (name !== wanted) {
      context.warn("names_changed", `The PDF has an attachment ${quoted(wanted)}, so the new one is ${quoted(name)}.`);
    }
    const specification = addSpecification(pdf, asset, name, { relationship, ...detailsByName.get(asset.name) });
    taken.add(name);
    attachments.push({ key: name, specification });
    associated.push(specification);
  }
  setAttachments(objects, attachments);
  objects.catalog["/AF"] = associated;
  if (pdfaPart(await xmpOf(pdf)) !== "3") await dropPdfaClaim(pdf, context, "Only PDF/A-3 may hold such attachments");
};
