import type { Dict, Objects } from "../../../worker/objects";
import { asText, textOf } from "../../../worker/strings";
import { isTag, newTag, setType, type Tag, tagsIn } from "./tree";

// PDF/UA wants each annotation described, and inside a tag of the right type.

const tagTypeOf = (annotation: Dict | undefined): string =>
  ({ "/Link": "/Link", "/Widget": "/Form" })[String(annotation?.["/Subtype"])] ?? "/Annot";

function whereItLeads(objects: Objects, link: Dict): string {
  const action = objects.dict(link["/A"]) ?? {};
  const page = objects.pages.indexOf(String(objects.list(link["/Dest"] ?? action["/D"])[0]));
  return textOf(action["/URI"] ?? action["/F"]) || (page < 0 ? "Link" : `Page ${page + 1}`);
}

export function describeAnnotation(objects: Objects, annotation: Dict): void {
  const type = annotation["/Subtype"];
  const parent = objects.dict(annotation["/Parent"]);
  if (type === "/Widget") {
    const field = annotation["/T"] || !parent ? annotation : parent;
    if (!textOf(field["/TU"])) field["/TU"] = asText(textOf(field["/T"]) || "Form field");
  } else if (!textOf(annotation["/Contents"])) {
    annotation["/Contents"] = asText(type === "/Link" ? whereItLeads(objects, annotation) : "Comment");
  }
}

/** Gives an annotation that lies in the wrong tag one of its own. */
export function retagAnnotations(objects: Objects, document: Tag): void {
  for (const tag of [...tagsIn(document)]) {
    // A field's tag may hold nothing but its annotation.
    const [first, second] = tag.kids;
    if (tag.type === "/Form" && !(first && "annotation" in first && !second)) setType(tag, "/Span");
    tag.kids = tag.kids.map((kid) => {
      if (isTag(kid) || !("annotation" in kid)) return kid;
      const type = tagTypeOf(objects.dict(kid.annotation));
      return type === tag.type ? kid : newTag(type, [kid]);
    });
  }
}

/** Returns the new tags of a page's `untagged` annotations. `bareLinks` are the page's link tags that hold only text. */
export function tagAnnotations(objects: Objects, page: string, untagged: string[], bareLinks: Tag[]): Tag[] {
  const links = untagged.filter((annotation) => tagTypeOf(objects.dict(annotation)) === "/Link");
  // LibreOffice writes both in the order of the text, so equal numbers pair off.
  const partners = links.length === bareLinks.length ? bareLinks : [];
  return untagged.flatMap((annotation) => {
    const partner = partners[links.indexOf(annotation)];
    partner?.kids.push({ page, annotation });
    return partner ? [] : [newTag(tagTypeOf(objects.dict(annotation)), [{ page, annotation }])];
  });
}
