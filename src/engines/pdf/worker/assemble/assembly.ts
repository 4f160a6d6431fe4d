import { isInvoiceClaim, isPdfuaClaim, pdfaClaim } from "../claims";
import { XMP_STREAM } from "../metadata";
import { writeXmp } from "../xmp";
import { type Bookmark, copyBookmarks, writeBookmarks } from "./bookmarks";
import { Copier, type Excerpt } from "./copier";
import { Form } from "./form";
import { Layers } from "./layers";
import { destinationOf, isTag, type Source, type SourcePage } from "./source";
import { type Dict, type Reference, textString, type Value } from "./syntax";
import { Tags } from "./tags";
import { distinctNames, nameTree, readEntries } from "./trees";
import { PdfWriter } from "./writer";

/** How a document opens and prints. A result takes these from its first input. */
const FIRST_INPUTS_SETTINGS = ["/Lang", "/PageLayout", "/PageMode", "/ViewerPreferences", "/OutputIntents", "/URI"];

export type Addition = Excerpt & {
  /** The title of a bookmark for these pages, which their own bookmarks go beneath. */
  heading?: string;
  withAttachments: boolean;
  /** Whether the result takes over this input's XMP, or its PDF/A claim alone if metadata is stripped. */
  withXmp: boolean;
};

/** The features of a whole document that no result takes over, as a warning names them. */
export function featuresLeftOut({ pdf, catalog }: Source): string[] {
  const opensWithScript = pdf.resolve(pdf.dict(catalog["/OpenAction"])?.["/S"]) === "/JavaScript";
  const scripts = readEntries(pdf, pdf.dict(catalog["/Names"])?.["/JavaScript"], "/Names");
  const found = {
    "its XFA form, so only its ordinary pages and fields remain": pdf.dict(catalog["/AcroForm"])?.["/XFA"],
    "its document scripts": scripts.size > 0 || catalog["/AA"] || opensWithScript,
    "its article threads": pdf.list(catalog["/Threads"]).length > 0,
    "its portfolio view": catalog["/Collection"],
    "its alternative sets of layers": pdf.list(pdf.dict(catalog["/OCProperties"])?.["/Configs"]).length > 0,
  };
  return Object.entries(found).flatMap(([feature, isPresent]) => (isPresent ? [feature] : []));
}

export function attachmentsOf({ pdf, catalog }: Source): Map<string, Value> {
  return readEntries(pdf, pdf.dict(catalog["/Names"])?.["/EmbeddedFiles"], "/Names");
}

/** A new PDF, put together from pages of others. A merge adds many inputs to one, and a split one input to many. */
export class Assembly implements Disposable {
  private readonly writer: PdfWriter;
  private readonly pageTree: Reference;
  private readonly pages: Reference[] = [];
  private readonly bookmarks: Bookmark[] = [];
  private readonly form = new Form();
  private readonly layers = new Layers();
  private readonly tags: Tags;
  private readonly labels: Value[] = [];
  private readonly destinations = new Map<string, Value>();
  private readonly attachments = new Map<string, Value>();
  private readonly associatedFiles: Value[] = [];
  private readonly distinctDestination = distinctNames();
  private readonly distinctAttachment = distinctNames();
  private hasLabels = false;
  private version = "1.4";
  private settings: Dict = {};
  private info: Value = null;

  constructor(path: string) {
    this.writer = new PdfWriter(path);
    this.pageTree = this.writer.reserve();
    this.tags = new Tags(this.writer);
  }

  [Symbol.dispose](): void {
    this.writer[Symbol.dispose]();
  }

  /** Copies all that it needs, so the input can be closed afterwards. */
  add(addition: Addition): { renamedScriptedFields: boolean } {
    const { source, pages } = addition;
    const { pdf } = source;
    const copier = new Copier(addition, this.writer);

    const firstPage = pages.map((page) => copier.keep(page.reference))[0] ?? null;
    const annotations = new Map(pages.map((page) => [page, liveAnnotations(copier, page)]));
    const unwritten = new Map([...annotations.values()].flat().map((original) => [copier.keep(original), original]));
    const fields = copier.branches(source.fields);
    for (const node of [...fields.values()].flat()) unwritten.delete(copier.keep(node.value));
    const tags = copier.branches(source.tags, (node) => !copier.isLeftOut(pdf.dict(node.value)?.["/Obj"]));
    for (const node of [...tags.values()].flat()) if (isTag(pdf, node.value)) copier.keep(node.value);

    this.tags.add(copier, tags);
    const renamedScriptedFields = this.form.add(copier, fields);
    for (const [copy, original] of unwritten) this.writer.put(copy, copier.copy(pdf.dict(original)));
    if (this.pages.length === 0) this.takeSettings(copier, addition);
    for (const [at, page] of pages.entries()) {
      this.addLabel(copier, page, pages[at - 1]);
      this.addPage(copier, page, annotations.get(page) ?? []);
    }
    this.addBookmarks(copyBookmarks(copier), addition.heading, firstPage);
    this.layers.add(copier);
    if (addition.withAttachments) this.addAttachments(copier);
    const catalogVersion = /^\/(\d\.\d)$/.exec(String(pdf.resolve(source.catalog["/Version"])))?.[1];
    for (const version of [pdf.version, catalogVersion ?? ""]) if (version > this.version) this.version = version;
    copier.finish();
    return { renamedScriptedFields };
  }

  finish(): void {
    const { writer } = this;
    const names = { "/Dests": nameTree(this.destinations), "/EmbeddedFiles": nameTree(this.attachments) };
    const catalog = writer.add({
      "/Type": "/Catalog",
      "/Pages": writer.put(this.pageTree, { "/Type": "/Pages", "/Kids": this.pages, "/Count": `${this.pages.length}` }),
      "/Outlines": writeBookmarks(writer, this.bookmarks),
      "/PageLabels": this.hasLabels ? { "/Nums": this.labels } : undefined,
      "/Names": Object.values(names).some(Boolean) ? names : undefined,
      "/AF": this.associatedFiles.length > 0 ? this.associatedFiles : undefined,
      ...this.settings,
      ...this.form.catalogEntries(),
      ...this.tags.catalogEntries(),
      ...this.layers.catalogEntries(),
    });
    writer.finish(this.version, { "/Root": catalog, "/Info": this.info });
  }

  private takeSettings(copier: Copier, { source, stripMetadata, withXmp }: Addition): void {
    const { pdf, catalog, xmp } = source;
    this.settings = Object.fromEntries(FIRST_INPUTS_SETTINGS.map((key) => [key, copier.copy(catalog[key])]));
    if (!stripMetadata) this.info = copier.copy(pdf.trailer["/Info"]);
    if (!withXmp) return;
    // A part has neither all of the tags nor an invoice's attachment.
    const kept = stripMetadata ? pdfaClaim(xmp) : xmp.filter((each) => !isPdfuaClaim(each) && !isInvoiceClaim(each));
    if (!stripMetadata && kept.length === xmp.length) {
      this.settings["/Metadata"] = copier.copy(catalog["/Metadata"]);
    } else if (kept.length > 0) {
      this.settings["/Metadata"] = this.writer.putStream(
        this.writer.reserve(),
        { ...XMP_STREAM },
        Buffer.from(writeXmp(kept)),
      );
    }
  }

  private addPage(copier: Copier, page: SourcePage, annotations: Reference[]): void {
    const dict = copier.copyDict(page.dict, {
      "/Type": "/Page",
      "/Parent": this.pageTree,
      "/Annots": annotations.length > 0 ? copier.copy(annotations) : undefined,
      // Article threads and document parts lead to other pages.
      "/B": undefined,
      "/DPart": undefined,
    });
    this.pages.push(this.writer.put(copier.keep(page.reference), dict));
    // The file's own links no longer need these names, but an address such as report.pdf#summary does.
    for (const name of copier.source.namesByPage.get(page.position) ?? []) {
      this.destinations.set(this.distinctDestination(name), copier.destination(name) ?? null);
    }
  }

  /** A page keeps its label. One that had none shows its number in the result. */
  private addLabel(copier: Copier, { labels, position }: SourcePage, before: SourcePage | undefined): void {
    if (before?.position === position - 1 && before.labels === labels) return;
    const at = this.pages.length;
    const first = Number(copier.source.pdf.resolve(labels?.style["/St"])) || 1;
    const style = labels
      ? copier.copyDict(labels.style, { "/St": `${first + position - labels.start}` })
      : { "/S": "/D", "/St": `${at + 1}` };
    this.labels.push(`${at}`, style);
    this.hasLabels ||= labels !== undefined;
  }

  private addBookmarks(own: Bookmark[], heading: string | undefined, firstPage: Value): void {
    if (heading === undefined) {
      for (const bookmark of own) this.bookmarks.push(bookmark);
      return;
    }
    // Null keeps the reader's zoom.
    const dict = { "/Title": textString(heading), "/Dest": [firstPage, "/XYZ", null, null, null] };
    this.bookmarks.push({ dict, isOpen: true, children: own });
  }

  private addAttachments(copier: Copier): void {
    const { pdf, catalog } = copier.source;
    for (const [name, file] of attachmentsOf(copier.source)) {
      this.attachments.set(this.distinctAttachment(name), copier.copy(file));
    }
    for (const file of pdf.list(catalog["/AF"])) this.associatedFiles.push(copier.copy(file));
  }
}

/** A page's annotations, but for the links to pages that are left out. */
function liveAnnotations(copier: Copier, page: SourcePage): Reference[] {
  const { pdf } = copier.source;
  return page.annotations.filter((reference) => {
    const annotation = pdf.dict(reference);
    const target = pdf.resolve(annotation?.["/Subtype"]) === "/Link" ? destinationOf(pdf, annotation) : undefined;
    if (target === undefined) return true;
    const found = copier.source.destination(target);
    return found !== undefined && !copier.isLeftOut(found.page.reference);
  });
}
