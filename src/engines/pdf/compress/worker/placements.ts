import { type Dict, isReference, type Objects, type Value } from "../../worker/objects";
import { LARGEST_UNPACKED, numberIn, numbersIn, type Streams, unpack } from "../../worker/streams";
import { tokensOf, unescapeName } from "../../worker/tokens";

// A picture has no resolution of its own: that follows from how large it is drawn.

/** The lengths in points of a picture's two edges, at its largest use. They are infinite if that cannot be told. */
export type DrawnSize = { width: number; height: number };

export type Placements = {
  sizes: ReadonlyMap<string, DrawnSize>;
  /** Whether all content could be read, so that a picture without a size is drawn nowhere. */
  complete: boolean;
};

/** A transformation without its shift, which has no bearing on sizes. */
type Matrix = readonly [number, number, number, number];

/** A resource that content uses, and the transformation at that point. */
type Use = { category: string; name: string; matrix: Matrix };

const IDENTITY: Matrix = [1, 0, 0, 1];
const UNKNOWN: Matrix = [Number.NaN, Number.NaN, Number.NaN, Number.NaN];
const CATEGORY_OF = new Map([
  ["Do", "/XObject"],
  ["scn", "/Pattern"],
  ["SCN", "/Pattern"],
  ["gs", "/ExtGState"],
]);

/** Forms that draw each other can multiply the work without end. */
const MOST_USES = 2_000_000;
const DEEPEST_NESTING = 40;

function multiply([a, b, c, d]: Matrix, [e, f, g, h]: Matrix): Matrix {
  return [a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h];
}

function matrixOf([a = 1, b = 0, c = 0, d = 1]: number[]): Matrix {
  return [a, b, c, d];
}

function usesIn(content: string): Use[] {
  const uses = new Map<string, Use>();
  const saved: Matrix[] = [];
  let matrix = IDENTITY;
  let operands: string[] = [];
  for (const { kind, text } of tokensOf(content)) {
    if (kind !== "word") {
      if (operands.push(text) > 6) operands.shift();
      continue;
    }
    const category = CATEGORY_OF.get(text);
    const name = operands.at(-1);
    if (text === "q") saved.push(matrix);
    else if (text === "Q") matrix = saved.pop() ?? matrix;
    else if (text === "cm") matrix = operands.length < 6 ? UNKNOWN : multiply(matrixOf(operands.map(Number)), matrix);
    else if (category && name?.[0] === "/") uses.set(`${category}${name} ${matrix}`, { category, name, matrix });
    operands = [];
  }
  return [...uses.values()];
}

function everyResourceIn(objects: Objects, resources: Dict): Use[] {
  return [...new Set(CATEGORY_OF.values())].flatMap((category) =>
    Object.keys(objects.dict(resources[category]) ?? {}).map((name) => ({ category, name, matrix: UNKNOWN })),
  );
}

/** A page's content is one stream, or a list of them. */
function contentsOf(objects: Objects, { "/Contents": contents = null }: Dict): Value[] {
  return Array.isArray(objects.resolve(contents)) ? objects.list(contents) : [contents];
}

/** An appearance is stretched so that its box fills the annotation's rectangle. */
function appearanceMatrix(objects: Objects, annotation: Dict, appearance: Dict): Matrix {
  const sizeOf = (box: Value | undefined): DrawnSize => {
    const [left = 0, bottom = 0, right = 0, top = 0] = numbersIn(objects, box);
    return { width: Math.abs(right - left), height: Math.abs(top - bottom) };
  };
  const target = sizeOf(annotation["/Rect"]);
  const { width, height } = sizeOf(appearance["/BBox"]);
  const [a, b, c, d] = matrixOf(numbersIn(objects, appearance["/Matrix"]));
  const across = target.width / (Math.abs(a) * width + Math.abs(c) * height);
  const up = target.height / (Math.abs(b) * width + Math.abs(d) * height);
  return [across, 0, 0, up];
}

/** The streams that show an annotation, in all of its states. */
export function appearancesOf(objects: Objects, annotation: Dict | undefined): string[] {
  return Object.values(objects.dict(annotation?.["/AP"]) ?? {})
    .flatMap((entry) => (objects.dict(entry)?.["/BBox"] ? [entry] : Object.values(objects.dict(entry) ?? {})))
    .filter(isReference);
}

/** Follows every page, form, pattern, soft mask and annotation. */
export async function findPlacements(objects: Objects, streams: Streams, linked: Set<string>): Promise<Placements> {
  const sizes = new Map<string, DrawnSize>();
  const usesOfForm = new Map<string, Use[]>();
  const namesIn = new WeakMap<Dict, Map<string, Value>>();
  let visitedOnPage = new Set<string>();
  let usesLeft = MOST_USES;
  let complete = true;

  /** Content that cannot be read is taken to use all of its resources, at any size. */
  async function readUses(parts: Value[], scopes: Dict[]): Promise<Use[]> {
    let content = "";
    for (const part of parts.filter((one) => objects.dict(one))) {
      const stream = streams.get(String(part));
      const unpacked = stream && (await unpack(objects, stream, LARGEST_UNPACKED - content.length));
      if (!unpacked || unpacked.codec) {
        complete = false;
        return scopes.flatMap((scope) => everyResourceIn(objects, scope));
      }
      content += `${unpacked.data.toString("latin1")}
`;
    }
    return usesIn(content);
  }

  /** `scopes` runs from the innermost resources outwards, since old files leave those of a form to its page. */
  function lookUp(scopes: Dict[], { category, name }: Use): Value | undefined {
    for (const scope of scopes) {
      const entries = objects.dict(scope[category]);
      if (!entries) continue;
      const names = namesIn.get(entries) ?? new Map(Object.entries(entries).flatMap(spellings));
      namesIn.set(entries, names);
      if (names.has(name)) return names.get(name);
    }
    // A viewer may read the name otherwise, and find a picture.
    if (category === "/XObject") complete = false;
    return undefined;
  }

  function record(picture: Value | undefined, [a, b, c, d]: Matrix): void {
    if (!isReference(picture)) return;
    const known = sizes.get(picture) ?? { width: 0, height: 0 };
    const length = (x: number, y: number): number => (Number.isNaN(x + y) ? Infinity : Math.hypot(x, y));
    sizes.set(picture, { width: Math.max(known.width, length(a, b)), height: Math.max(known.height, length(c, d)) });
  }

  async function draw(reference: Value | undefined, outer: Matrix, scopes: Dict[]): Promise<void> {
    const dict = objects.dict(reference);
    if (!dict || !isReference(reference)) return;
    if (objects.resolve(dict["/Subtype"]) === "/Image") {
      for (const picture of [reference, dict["/SMask"], dict["/Mask"]]) record(picture, outer);
      return;
    }
    const visit = `${reference} ${outer}`;
    if (numberIn(objects, dict["/PatternType"]) === 2 || visitedOnPage.has(visit)) return;
    visitedOnPage.add(visit);
    const inner = [objects.dict(dict["/Resources"]) ?? {}, ...scopes];
    const uses = usesOfForm.get(reference) ?? (await readUses([reference], inner));
    usesOfForm.set(reference, uses);
    const matrix = multiply(matrixOf(numbersIn(objects, dict["/Matrix"])), outer);
    await follow(uses, matrix, inner);
  }

  async function follow(uses: Use[], base: Matrix, scopes: Dict[]): Promise<void> {
    usesLeft -= uses.length;
    if (usesLeft < 0 || scopes.length > DEEPEST_NESTING) {
      complete = false;
      return;
    }
    for (const use of uses) {
      const resource = lookUp(scopes, use);
      // A pattern is laid out in the space of its page or form, whatever has been transformed since.
      const matrix = use.category === "/Pattern" ? base : multiply(use.matrix, base);
      const isState = use.category === "/ExtGState";
      await draw(isState ? objects.dict(objects.dict(resource)?.["/SMask"])?.["/G"] : resource, matrix, scopes);
    }
  }

  for (const reference of objects.pages) {
    const page = objects.dict(reference) ?? {};
    const unit = numberIn(objects, page["/UserUnit"]) ?? 1;
    const base: Matrix = [unit, 0, 0, unit];
    const scopes = inheritedResources(objects, page);
    visitedOnPage = new Set();
    await follow(await readUses(contentsOf(objects, page), scopes), base, scopes);
    for (const annotation of objects.list(page["/Annots"]).map((entry) => objects.dict(entry) ?? {})) {
      for (const appearance of appearancesOf(objects, annotation)) {
        const fitted = appearanceMatrix(objects, annotation, objects.dict(appearance) ?? {});
        await draw(appearance, multiply(fitted, base), scopes);
      }
    }
  }

  // What no page draws directly, such as a Type 3 glyph, a button's icon or a template, may be shown at any size.
  const others: Dict[] = [];
  objects.eachDict((dict) => {
    if (dict["/CharProcs"] || objects.resolve(dict["/Type"]) === "/Template") others.push(dict);
  });
  for (const dict of others) {
    const parts = [...Object.values(objects.dict(dict["/CharProcs"]) ?? {}), ...contentsOf(objects, dict)];
    const scopes = [objects.dict(dict["/Resources"]) ?? {}];
    await follow(await readUses(parts, scopes), UNKNOWN, scopes);
  }
  for (const reference of linked) {
    const isForm = streams.get(reference)?.dict["/BBox"] !== undefined;
    if (isForm && !usesOfForm.has(reference)) await draw(reference, UNKNOWN, []);
  }
  // After giving up, a larger use of any picture may have been missed.
  return { sizes: usesLeft < 0 ? new Map() : sizes, complete };
}

/** Some versions of qpdf give a name with its escapes, and others without. */
function spellings([name, value]: [string, Value]): [string, Value][] {
  return [
    [unescapeName(name.replace(/^n:/, "")), value],
    [name, value],
  ];
}

function inheritedResources(objects: Objects, page: Dict): Dict[] {
  let node: Dict | undefined = page;
  for (let depth = 0; node && depth < DEEPEST_NESTING; depth++) {
    const resources = objects.dict(node["/Resources"]);
    if (resources) return [resources];
    node = objects.dict(node["/Parent"]);
  }
  return [];
}
