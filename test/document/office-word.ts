import { zipSync } from "fflate";
import { written } from "./office-fixtures";

// Builds small Word files from their XML.

const OOXML = "http://schemas.openxmlformats.org";
const RELATIONSHIPS = `${OOXML}/officeDocument/2006/relationships`;
const NAMESPACES = `xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:r="${RELATIONSHIPS}" xmlns:m="${OOXML}/officeDocument/2006/math"
  xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"`;
const WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml";
const ROOTS = { styles: "styles", header: "hdr", footer: "ftr", footnotes: "footnotes", numbering: "numbering" };

export const run = (text, properties = "") =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const runs = (content) => (content.startsWith("<") || content === "" ? content : run(content));
export const paragraph = (...content) => `<w:p>${content.map(runs).join("")}</w:p>`;
export const styled = (style, more = "") => `<w:pPr><w:pStyle w:val="${style}"/>${more}</w:pPr>`;
export const table = (...rows) =>
  `<w:tbl><w:tblGrid>${rows[0].map(() => '<w:gridCol w:w="2500"/>').join("")}</w:tblGrid>${rows
    .map(
      (cells) =>
        `<w:tr>${cells.map((cell) => `<w:tc>${cell.startsWith("<") ? cell : paragraph(cell)}</w:tc>`).join("")}</w:tr>`,
    )
    .join("")}</w:tbl>`;

export const code = (text) => `<w:r><w:instrText xml:space="preserve"> ${text} </w:instrText></w:r>`;
export const mark = (type, inside = "") => `<w:r><w:fldChar w:fldCharType="${type}">${inside}</w:fldChar></w:r>`;

/** Without `result`, the field has none stored. `form` holds the settings of a form field. */
export const field = (instruction, result, form) =>
  mark("begin", form && `<w:ffData>${form}</w:ffData>`) +
  (instruction.startsWith("<") ? instruction : code(instruction)) +
  (result === undefined ? "" : mark("separate") + runs(result)) +
  mark("end");

/** `parts` holds the content of styles, header, footer, footnotes or numbering. `chunks` maps file names, which are also their ids, to bytes. */
export function docx(body, { chunks = {}, ...parts } = {}) {
  const relationship = (id, type, target) =>
    `<Relationship Id="${id}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`;
  const relationships = (list) =>
    `<Relationships xmlns="${OOXML}/package/2006/relationships">${list.join("")}</Relationships>`;
  const names = Object.keys(parts);
  const references = names
    .filter((name) => name === "header" || name === "footer")
    .map((name) => `<w:${name}Reference w:type="default" r:id="${name}"/>`);
  const types = names.map((name) => `<Override PartName="/word/${name}.xml" ContentType="${WORD_TYPE}.${name}+xml"/>`);
  const files = {
    "[Content_Types].xml": `<Types xmlns="${OOXML}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Override PartName="/word/document.xml" ContentType="${WORD_TYPE}.document.main+xml"/>${types.join("")}</Types>`,
    "_rels/.rels": relationships([relationship("main", "officeDocument", "word/document.xml")]),
    "word/document.xml": `<?xml version="1.0" encoding="UTF-8"?><w:document ${NAMESPACES}><w:body>${body}<w:sectPr>${references.join("")}</w:sectPr></w:body></w:document>`,
    "word/_rels/document.xml.rels": relationships([
      ...names.map((name) => relationship(name, name, `${name}.xml`)),
      ...Object.keys(chunks).map((name) => relationship(name, "aFChunk", `/word/${name}`)),
    ]),
  };
  for (const name of names)
    files[`word/${name}.xml`] = `<w:${ROOTS[name]} ${NAMESPACES}>${parts[name]}</w:${ROOTS[name]}>`;
  for (const [name, content] of Object.entries(chunks)) files[`word/${name}`] = content;
  return written(
    "made.docx",
    zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, Buffer.from(content)]))),
  );
}
