import { expect, test } from "bun:test";
import { FORMATS } from "../src/catalog/formats";
import { RENDER_PAGE } from "../src/catalog/operations/pdf";
import { findRoute, ROUTES } from "../src/catalog/routes";
import { fileAt, ok, order } from "./support/client";
import { readBack } from "./support/read-back";
import { CAMERA_MADE, EMPTY_SHELLS, samplePath } from "./support/samples";
import { pictureWithWord } from "./support/scans";
import { sharedService } from "./support/service";
import { IS_THOROUGH } from "./support/thorough";

/** A page at its usual resolution would take longer to read back than to make. */
function optionsFor(source, target) {
  return findRoute(source, target).plan.some(({ operation }) => operation === RENDER_PAGE) ? { width: 64 } : {};
}

const NOT_CONVERTIBLE = [...CAMERA_MADE, ...EMPTY_SHELLS];
const SOURCES = [...new Set(ROUTES.map((route) => route.source))].filter((source) => !NOT_CONVERTIBLE.includes(source));

/** What a route shows to work: its plan, and that the plan's last operation writes the target. */
function proofsOf({ target, plan }) {
  const ids = plan.map(({ operation }) => operation.id);
  return [ids.join(" "), `${ids.at(-1)} writes ${target}`];
}

/** A document that is only repacked has not been read, nor has a video that gives only its sound. */
function readsAll({ source, target, family }, ownFamily) {
  return FORMATS[source].kind === "video" ? FORMATS[target].kind === "video" : family === ownFamily;
}

/**
 * Many pairs share a plan. To stay short, a usual run tries each source, each plan, and each target of each last
 * operation. `npm run test:every-pair` tries all pairs.
 */
function usualRoutes() {
  const chosen = [];
  const proven = new Set();
  const newProofs = (route) => proofsOf(route).filter((proof) => !proven.has(proof)).length;
  function choose(route) {
    chosen.push(route);
    for (const proof of proofsOf(route)) proven.add(proof);
  }
  for (const [position, source] of SOURCES.entries()) {
    const routes = ROUTES.filter((route) => route.source === source);
    const reading = routes.filter((route) => readsAll(route, routes[0].family));
    const rotated = reading.map((_, at) => reading[(at + position) % reading.length]);
    choose(rotated.toSorted((a, b) => newProofs(b) - newProofs(a))[0]);
  }
  for (const wanted of [2, 1]) {
    for (const route of ROUTES) if (SOURCES.includes(route.source) && newProofs(route) === wanted) choose(route);
  }
  return chosen;
}

const TRIED = IS_THOROUGH ? ROUTES : usualRoutes();
const isText = (target) => target === "txt" || target === "md";

test.each(SOURCES)("%s converts to its targets in the matrix", async (source) => {
  const user = (await sharedService()).admin();
  const file = await user.upload(fileAt(samplePath(source), FORMATS[source].mime));
  expect(file.mime_type).toBe(FORMATS[source].mime);
  const entries = Object.entries(ok(await user.get("/v1/formats")).formats[file.mime_type]);
  const declared = ROUTES.filter((route) => route.source === source).map((route) => route.target);
  expect(entries.map(([target]) => target)).toEqual(declared);

  const tried = entries.filter(([target]) => TRIED.some((route) => route.source === source && route.target === target));
  // A picture converts to text only if it shows some.
  const needsWord = FORMATS[source].kind === "image" && tried.some(([target]) => isText(target));
  const legible = needsWord ? await user.upload(fileAt(await pictureWithWord(source), file.mime_type)) : file;
  const orders = tried.map(([target, { presets }]) =>
    order(isText(target) ? legible : file, target, {
      preset: { id: presets[0].id },
      options: optionsFor(source, target),
    }),
  );
  const results = [];
  for (const { conversion_id, target_format } of ok(await user.bulk(orders), 202).items) {
    results.push({ path: await user.save(await user.ended(conversion_id)), target: target_format });
  }
  readBack(results, source);
});
