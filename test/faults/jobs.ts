import { fileAt, ok } from "../support/client";
import { inputPath } from "../support/folders";
import { sharedService } from "../support/service";

const recipe = (names, steps) => ({ kinds: names.map((name) => ({ file: fileAt(inputPath(name)) })), steps });

/** Jobs of several inputs or outputs, whose results are the same bytes every time. */
export const RECIPES = [
  recipe(["report.pdf", "report.pdf"], [{ op: "merge" }, { op: "split" }, { op: "convert", to: "txt" }]),
  recipe(["quadrants.png", "texture.png", "sideways.jpg", "transparent.png"], [{ op: "convert", to: "webp" }]),
  recipe(["tree.tar.gz"], [{ op: "unpack" }]),
];

export const checksums = (job) => job.outputs.map(({ filename, sha256 }) => `${filename} ${sha256}`);

const references = new Map();

/** The names and checksums of what a server that meets no fault makes of it. */
export function referenceForRecipe(recipe) {
  async function run() {
    const user = (await sharedService()).admin();
    const inputs = [];
    for (const { file } of recipe.kinds) inputs.push((await user.upload(file)).id);
    const { id } = ok(await user.post("/v2/jobs", { inputs, steps: recipe.steps }), 202);
    const job = ok(await user.get(`/v2/jobs/${id}?wait=60`));
    if (job.outputs.length < 2) throw new Error(`The undisturbed job gave too little: ${JSON.stringify(job)}`);
    return checksums(job);
  }
  if (!references.has(recipe)) references.set(recipe, run());
  return references.get(recipe);
}
