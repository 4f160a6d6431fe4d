import { readFile, rm } from "node:fs/promises";
import { openImage } from "../../../../../system/sharp";
import { refuseAbnormalExit, runProgram } from "../../../../../system/worker-programs";
import type { Dict, Value } from "../../../worker/objects";
import { inherited } from "../../../worker/page-tree";
import { asNumber, deflated, numbersIn } from "../../../worker/streams";
import type { EditContext } from "../edit";
import type { Conforming } from "./conforming";
import { contentOf, resourceOf } from "./content";
import { instructionsOf } from "./instructions";

// A page that cannot be mended becomes a picture of itself. Its own text stays beneath, unseen, with its tags.

/** `annotations` are those that must be part of the picture. */
export type FaultyPage = { number: number; page: Dict; annotations: Value[] };

const DPI = 300;
const JPEG_QUALITY = 88;
/** Text and drawings pack smaller than this without loss, in bytes a pixel. Photos do not. */
const MOST_FOR_LOSSLESS = 0.2;
const MOST_MEGAPIXELS = 36;
const FOR_TEXT = /^(q|Q|cm|BT|ET|T[cwzLfsdDm*jJ]|'|"|BMC|BDC|EMC)$/;

/** Gives content that shows nothing, and the resources that it needs. `copies` holds the forms that were made so. */
async function textOnly(job: Conforming, contents: Value | undefined, resources: Dict, copies: Map<Value, Value>) {
  const { pdf } = job;
  const { objects } = pdf;
  const content = (await contentOf(pdf, contents)) ?? "";
  const forms: Dict = {};
  const kept = ["q 3 Tr"];
  const open = { q: 0, text: 0, sections: 0 };
  for (const { operator, operands, start, end } of instructionsOf(content)) {
    if (operator === "Q" && open.q === 0) continue;
    if (FOR_TEXT.test(operator)) kept.push(content.slice(start, end));
    open.q += Number(operator === "q") - Number(operator === "Q");
    open.text += Number(operator === "BT") - Number(operator === "ET");
    open.sections += Number(/^B[DM]C$/.test(operator)) - Number(operator === "EMC");

    const drawn = (operator === "Do" && resourceOf(objects, resources, "/XObject", operands[0]?.text)) || null;
    const form = objects.dict(drawn);
    if (!form || objects.resolve(form["/Subtype"]) !== "/Form") continue;
    if (!copies.has(drawn)) {
      copies.set(drawn, null);
      const inner = await textOnly(job, drawn, objects.dict(form["/Resources"]) ?? resources, copies);
      const same = Object.entries(form).filter(([key]) => /^\/(Subtype|BBox|Matrix|OC|StructParents?)$/.test(key));
      copies.set(
        drawn,
        await pdf.addStream({ ...Object.fromEntries(same), "/Resources": inner.resources }, inner.content),
      );
    }
    const name = `/Text${Object.keys(forms).length}`;
    forms[name] = copies.get(drawn) ?? null;
    if (forms[name]) kept.push(`${name} Do`);
  }
  const closing = (operator: string, count: number): string => `${operator} `.repeat(Math.max(0, count));
  kept.push(closing("ET", open.text) + closing("EMC", open.sections) + closing("Q", open.q + 1));
  const own = { "/Font": resources["/Font"] ?? {}, "/Properties": resources["/Properties"] ?? {}, "/XObject": forms };
  return { content: kept.join("\n"), resources: own };
}

async function addPicture(job: Conforming, path: string, number: number, pixels: number[]): Promise<string> {
  const [width = 1, height = 1] = pixels;
  const target = job.pdf.scratchPath("page");
  const size = ["-scale-to-x", `${width}`, "-scale-to-y", `${height}`];
  const exit = await runProgram([
    "pdftoppm",
    "-f",
    `${number}`,
    "-l",
    `${number}`,
    ...size,
    "-singlefile",
    path,
    target,
  ]);
  refuseAbnormalExit("pdftoppm", exit);
  const file = await readFile(`${target}.ppm`).catch(() => Buffer.alloc(0));
  await rm(`${target}.ppm`, { force: true });
  if (exit.code !== 0 || !file.toString("latin1", 0, 32).startsWith(`P6\n${width} ${height}\n`)) {
    job.refuse(`Page ${number} can be neither mended nor drawn.`);
  }
  const samples = file.subarray(-width * height * 3);
  const lossless = (await deflated(samples)).data;
  const isPhoto = lossless.length > width * height * MOST_FOR_LOSSLESS;
  const asJpeg = () => openImage(samples, { raw: { width, height, channels: 3 } }).jpeg({ quality: JPEG_QUALITY });
  const dict = {
    "/Subtype": "/Image",
    "/Width": asNumber(width),
    "/Height": asNumber(height),
    "/ColorSpace": "/DeviceRGB",
    "/BitsPerComponent": asNumber(8),
    "/Filter": isPhoto ? "/DCTDecode" : "/FlateDecode",
  };
  return job.pdf.addStream(dict, isPhoto ? await asJpeg().toBuffer() : lossless);
}

/** Writes the file with these pages unturned, and with only the annotations that belong in their pictures. */
async function writeForDrawing(job: Conforming, pages: FaultyPage[], path: string): Promise<void> {
  const before = pages.map(({ page }) => ({ ...page }));
  for (const { page, annotations } of pages) Object.assign(page, { "/Rotate": asNumber(0), "/Annots": annotations });
  await job.pdf.write(path);
  for (const [at, { page }] of pages.entries()) {
    delete page["/Rotate"];
    delete page["/Annots"];
    Object.assign(page, before[at]);
  }
}

export async function turnIntoPictures(job: Conforming, pages: FaultyPage[], context: EditContext): Promise<void> {
  const { pdf } = job;
  const { objects } = pdf;
  const path = pdf.scratchPath("to-draw.pdf");
  await writeForDrawing(job, pages, path);
  const mostPixels = Math.min(context.maxMegapixels, MOST_MEGAPIXELS) * 1e6;
  const copies = new Map<Value, Value>();
  for (const [at, { number, page }] of pages.entries()) {
    const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = numbersIn(objects, inherited(objects, page, "/MediaBox"));
    const [width, height] = [Math.abs(x2 - x1), Math.abs(y2 - y1)];
    const scale = Math.min(DPI / 72, Math.sqrt(mostPixels / (width * height)));
    const picture = await addPicture(job, path, number, [Math.ceil(width * scale), Math.ceil(height * scale)]);
    const text = await textOnly(job, page["/Contents"], objects.dict(page["/Resources"]) ?? {}, copies);
    const place = [width, 0, 0, height, Math.min(x1, x2), Math.min(y1, y2)].map((part) => part.toFixed(3)).join(" ");
    text.resources["/XObject"]["/Page"] = picture;
    page["/Contents"] = await pdf.addStream({}, `${text.content}\n/Artifact BMC q ${place} cm /Page Do Q EMC`);
    page["/Resources"] = text.resources;
    delete page["/Group"];
    context.progress((at + 1) / pages.length);
  }
  await rm(path);
}
