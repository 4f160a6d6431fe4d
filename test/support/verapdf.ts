import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const bundled = join(import.meta.dir, "../../.tools/verapdf");
const isBundled = existsSync(join(bundled, "bin/verapdf"));
const program = isBundled ? join(bundled, "bin/verapdf") : Bun.which("verapdf");

export const hasVerapdf = program !== null;

if (!hasVerapdf) {
  const message = "veraPDF was not found at .tools/verapdf or on PATH";
  if (process.env.CI) throw new Error(`${message}, and CI must run the PDF/A tests.`);
  console.warn(`\nWARNING: THE PDF/A TESTS ARE SKIPPED. ${message}.\n`);
}

const env = {
  ...process.env,
  ...(isBundled && { JAVA_HOME: join(bundled, "lib/jvm") }),
  // These shorten Java's start, which is most of a run.
  JAVA_OPTS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
};

function verdictsOf(job) {
  const results = [job?.validationResult ?? []].flat();
  if (results.length === 0) return [{ profile: undefined, failures: [`Not validated: ${JSON.stringify(job)}`] }];
  return results.map(verdictOf);
}

function verdictOf(result) {
  const failures = result.details.ruleSummaries.map(
    ({ clause, testNumber, description, checks }) =>
      `${clause}-${testNumber}: ${checks?.[0]?.errorMessage ?? description}`,
  );
  return { profile: /PDF\/\S+/.exec(result.profileName)[0].toLowerCase(), failures };
}

/**
 * Validates PDFs, and gives `{ profile, failures }` for each, in order. A valid file has no failures.
 * `flavour` is such as "2b" or "ua1". Without it, each file is held to its own claim, and `profile` says which that is,
 * such as "pdf/a-2b". Java starts slowly, so pass many files in one call.
 */
export async function verapdf(paths, flavour = "0") {
  return (await validate(paths, flavour)).map(([first]) => first);
}

/**
 * Holds each file to all its claims in one start of Java, and gives such as `{ "pdf/a-2b": [], "pdf/ua-1": [] }`.
 * veraPDF leaves out a claim of PDF/UA that stands beside PDF/A-1.
 */
export async function failuresByClaim(paths) {
  const files = await validate(paths, "0");
  return files.map((verdicts) => Object.fromEntries(verdicts.map(({ profile, failures }) => [profile, failures])));
}

async function validate(paths, flavour) {
  const files = paths.map((path) => resolve(path));
  const command = [program, "--format", "json", "--flavour", flavour, "--nonpdfext", ...new Set(files)];
  const child = Bun.spawn(command, { env, stderr: "pipe" });
  const [out, err] = await Promise.all([child.stdout.text(), child.stderr.text()]);
  if (!out.startsWith("{")) throw new Error(`veraPDF gave no report: ${out}${err}`);
  const { jobs } = JSON.parse(out).report;
  return files.map((file) => verdictsOf(jobs.find(({ itemDetails }) => itemDetails.name === file)));
}
