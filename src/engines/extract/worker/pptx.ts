import { type Document, type Element, Text } from "domhandler";
import { prepend, removeElement } from "domutils";
import { ConvertdError } from "../../../core/errors";
import { ommlAsText } from "../../../readers/equations";
import {
  ancestor,
  childElements,
  descendant,
  descendants,
  nodesOf,
  parseXml,
  replaceWith,
} from "../../../readers/xml-tree";
import { type Block, headingOf, inScript, textRun, type Warn } from "./content";
import { readWithLibrary } from "./library";
import { type Losses, warnOfLosses } from "./losses";
import {
  childNamed,
  type Package,
  partOfType,
  partText,
  relationsOf,
  requireWholePart,
  writePart,
  zipPackage,
} from "./package";

const isTrue = (value: string | undefined): boolean => value === "1" || value === "true";

const runOf = (text: string): string => `<a:r><a:t>${Bun.escapeHTML(text)}</a:t></a:r>`;

/** PowerPoint stores a shape with an equation twice: as text, and as a picture for older programs. */
function writeEquationsAsText(slide: Document): number {
  const equations = descendants(slide, "a14:m");
  const choices = new Set(equations.map((equation) => ancestor(equation, "mc:Choice")));
  for (const equation of equations) replaceWith(equation, nodesOf(runOf(ommlAsText(equation))));
  for (const choice of choices) if (choice?.parent) replaceWith(choice.parent as Element, choice.children);
  return equations.length;
}

function writeScriptsAsText(slide: Document): void {
  for (const run of descendants(slide, "a:r")) {
    const baseline = Number.parseFloat(childNamed(run, "a:rPr")?.attribs.baseline ?? "0");
    const text = childNamed(run, "a:t")?.children[0];
    if (baseline && text instanceof Text) text.data = inScript(text.data, baseline > 0 ? "raised" : "lowered");
  }
}

/** Authors park shapes beside a slide, where they are not shown. */
function isOffSlide(shape: Element, slideSize: Element | undefined): boolean {
  const frame = descendant(shape, "p:xfrm") ?? descendant(shape, "a:xfrm");
  if (!frame || frame.attribs.rot) return false;
  const corner = childNamed(frame, "a:off")?.attribs;
  const size = childNamed(frame, "a:ext")?.attribs;
  const left = Number(corner?.x);
  const top = Number(corner?.y);
  if (left >= Number(slideSize?.attribs.cx) || top >= Number(slideSize?.attribs.cy)) return true;
  return left + Number(size?.cx) < 0 || top + Number(size?.cy) < 0;
}

function removeHiddenShapes(shapes: Element, slideSize: Element | undefined): void {
  for (const { attribs, parent } of descendants(shapes, "p:cNvPr")) {
    if (isTrue(attribs.hidden) && parent?.parent) removeElement(parent.parent);
  }
  for (const shape of childElements(shapes)) {
    if (shape.name !== "p:grpSpPr" && isOffSlide(shape, slideSize)) removeElement(shape);
  }
}

/** The library gives all slides as one run of blocks, so each gets a first shape whose text is `mark`. */
function markStart(shapes: Element, mark: string): void {
  const names = '<p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr/></p:nvSpPr>';
  const [marker] = nodesOf(`<p:sp>${names}<p:txBody><a:p>${runOf(mark)}</a:p></p:txBody></p:sp>`);
  const [first] = shapes.children;
  if (first && marker) prepend(first, marker);
}

function isMark(block: Block, mark: string): boolean {
  return block.kind === "paragraph" && block.content.some((each) => each.kind === "text" && each.text === mark);
}

/** A slide starts with its title or else its number, and ends with its speaker notes. */
function arrangeSlide(blocks: Block[], number: number): Block[] {
  const title = blocks.find(({ kind }) => kind === "heading");
  const label: Block = { kind: "paragraph", content: [textRun("Notes:", { bold: true })] };
  const rest = blocks
    .filter((block) => block !== title)
    .map((block) => (block.kind === "quote" ? { ...block, blocks: [label, ...block.blocks] } : block));
  return [title ?? headingOf(2, `Slide ${number}`), ...rest];
}

export async function readPptx(parts: Package, warn: Warn): Promise<Block[]> {
  const main = partOfType(relationsOf(parts, ""), "officeDocument") ?? "ppt/presentation.xml";
  await requireWholePart(parts, main);
  const presentation = parseXml(partText(parts, main));
  const slideParts = new Map(relationsOf(parts, main).map(({ id, part }) => [id, part]));
  const listed = descendants(presentation, "p:sldId");
  const slideSize = descendant(presentation, "p:sldSz");
  const losses = { equations: 0, objects: 0, comments: 0 } satisfies Losses;
  const mark = crypto.randomUUID();
  const shownNumbers: number[] = [];

  for (const [position, entry] of listed.entries()) {
    const name = slideParts.get(entry.attribs["r:id"] ?? "") ?? "";
    await requireWholePart(parts, name);
    const slide = parseXml(partText(parts, name));
    const shapes = descendant(slide, "p:spTree");
    if (!shapes || /^(0|false)$/.test(descendant(slide, "p:sld")?.attribs.show ?? "")) {
      removeElement(entry);
      continue;
    }
    losses.equations += writeEquationsAsText(slide);
    removeHiddenShapes(shapes, slideSize);
    writeScriptsAsText(slide);
    const objects = descendants(slide, "p:oleObj", "a:videoFile", "a:audioFile");
    losses.objects += objects.filter((object) => !ancestor(object, "mc:Fallback")).length;
    const comments = partText(parts, partOfType(relationsOf(parts, name), "comments"));
    losses.comments += comments.match(/<p\d*:cm\s/g)?.length ?? 0;
    markStart(shapes, mark);
    writePart(parts, name, slide);
    shownNumbers.push(position + 1);
  }
  if (shownNumbers.length === 0) {
    throw new ConvertdError("nothing_to_convert", "This presentation has no slide that is not hidden.");
  }
  writePart(parts, main, presentation);

  const slides: Block[][] = [];
  for (const block of await readWithLibrary(zipPackage(parts), "pptx")) {
    if (isMark(block, mark)) slides.push([]);
    else slides.at(-1)?.push(block);
  }
  if (slides.every((blocks) => blocks.length === 0)) return [];
  const hidden = listed.length - shownNumbers.length;
  if (hidden > 0) warn("pages_dropped", `Hidden slides are left out: ${hidden} of ${listed.length}.`);
  warnOfLosses(losses, warn);
  return slides.flatMap((blocks, at) => arrangeSlide(blocks, shownNumbers[at] ?? 0));
}
