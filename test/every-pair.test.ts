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

const planOf = ({ target, plan }) => [target, ...plan.map(({ operation }) => operation.id)].join(" ");
const ROUTES_BY_PLAN = Map.groupBy(
  ROUTES.filter((route) => SOURCES.includes(route.source)),
  planOf,
);

/**
 * Many sources reach a target by the same plan. To stay short, a usual run tries each plan once, and a sixth of each
 * source's other targets. `npm run test:every-pair` tries them all.
 */
function isTried(source, target, position, count) {
  if (IS_THOROUGH) return true;
  const [first] = ROUTES_BY_PLAN.get(planOf(findRoute(source, target)));
  return first.source === source || (SOURCES.indexOf(source) + position) % Math.min(6, count) === 0;
}

test.each(SOURCES)("%s converts to its targets in the matrix", async (source) => {
  const user = (await sharedService()).admin();
  const file = await user.upload(fileAt(samplePath(source), FORMATS[source].mime));
  expect(file.mime_type).toBe(FORMATS[source].mime);
  const entries = Object.entries(ok(await user.get("/v1/formats")).formats[file.mime_type]);
  const declared = ROUTES.filter((route) => route.source === source).map((route) => route.target);
  expect(entries.map(([target]) => target)).toEqual(declared);

  // A picture converts to text only if it shows some.
  const isPicture = FORMATS[source].kind === "image";
  const legible = isPicture ? await user.upload(fileAt(await pictureWithWord(source), file.mime_type)) : file;
  const tried = entries.filter(([target], position) => isTried(source, target, position, entries.length));
  const orders = tried.map(([target, { presets }]) =>
    order(target === "txt" || target === "md" ? legible : file, target, {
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
