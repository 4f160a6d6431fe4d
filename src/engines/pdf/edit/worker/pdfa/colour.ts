import { loadSharp } from "../../../../../system/sharp";
import { eachLinked } from "../../../worker/linked";
import type { Dict, Value } from "../../../worker/objects";
import { asNumber, numberIn } from "../../../worker/streams";
import { asText } from "../../../worker/strings";
import type { Conforming } from "./conforming";
import { standardProfile } from "./srgb";

// Every colour must be tied to a profile. The output intent does that for RGB and grey, and CMYK gets its own.

const CHANNELS: Record<string, number> = { GRAY: 1, "RGB ": 3, "Lab ": 3, CMYK: 4 };
const OUTPUT_CLASSES = ["mntr", "prtr"];
const INPUT_CLASSES = [...OUTPUT_CLASSES, "scnr", "spac"];
const HEADER_LENGTH = 128;

/** The profile's colour space, such as "RGB ", if this part of PDF/A allows the profile. */
function allowedSpace(job: Conforming, profile: Buffer | undefined, classes: string[]): string | undefined {
  if (!profile || profile.length < HEADER_LENGTH || profile.toString("latin1", 36, 40) !== "acsp") return undefined;
  const isAllowed =
    profile.readUInt8(8) < (job.part === 1 ? 3 : 5) && classes.includes(profile.toString("latin1", 12, 16));
  return isAllowed ? profile.toString("latin1", 16, 20) : undefined;
}

async function profileFor(channels: number): Promise<Buffer> {
  if (channels !== 4) return standardProfile(channels === 1 ? "grey" : "rgb");
  // libvips carries a free profile of an ordinary press, and gives it out only inside a picture.
  const sharp = loadSharp();
  const dot = sharp({ create: { width: 1, height: 1, channels: 3, background: "white" } });
  const { icc } = await sharp(await dot.withIccProfile("cmyk").jpeg().toBuffer()).metadata();
  if (!icc) throw new Error("libvips gave no CMYK profile.");
  return icc;
}

const addProfile = async ({ pdf }: Conforming, channels: number): Promise<string> =>
  pdf.addStream({ "/N": asNumber(channels) }, await profileFor(channels));

/** Keeps the file's own RGB intent. Returns the profile of its CMYK intent, if it had one. */
async function setOutputIntent(job: Conforming): Promise<Value | undefined> {
  const { objects } = job.pdf;
  const stated = objects.dict(objects.list(objects.catalog["/OutputIntents"])[0]) ?? {};
  const own = stated["/DestOutputProfile"] ?? null;
  const space = allowedSpace(job, await job.pdf.streamData(own), OUTPUT_CLASSES);
  if (space) Object.assign(objects.dict(own) ?? {}, { "/N": asNumber(CHANNELS[space] ?? 0) });
  if (own && space !== "RGB ") job.lose("colour", "the output intent");
  const isKept = space === "RGB ";
  const intent = {
    "/Type": "/OutputIntent",
    "/S": "/GTS_PDFA1",
    "/OutputConditionIdentifier": (isKept && stated["/OutputConditionIdentifier"]) || asText("sRGB"),
    "/DestOutputProfile": isKept ? own : await addProfile(job, 3),
  };
  objects.catalog["/OutputIntents"] = [intent];
  for (const page of objects.pages) delete objects.dict(page)?.["/OutputIntents"];
  return space === "CMYK" ? own : undefined;
}

async function mendProfile(job: Conforming, reference: string): Promise<void> {
  const { pdf } = job;
  const channels = numberIn(pdf.objects, pdf.objects.dict(reference)?.["/N"]) ?? 0;
  if (![1, 3, 4].includes(channels)) job.refuse("One of its colour profiles is damaged.");
  const profile = await pdf.streamData(reference);
  if (CHANNELS[allowedSpace(job, profile, INPUT_CLASSES) ?? ""] === channels) return;
  const isSrgb = profile?.toString("latin1").replaceAll("\0", "").includes("sRGB");
  if (!isSrgb) job.lose("colour", "profiles that are damaged or too new");
  await pdf.setStream(reference, { "/N": asNumber(channels) }, await profileFor(channels));
}

/** One ink must look the same wherever it is used. */
function unifyInks({ pdf: { objects } }: Conforming): void {
  const inks = new Map<Value | undefined, Value[]>();
  eachLinked(objects, (space) => {
    if (!Array.isArray(space) || space[0] !== "/Separation") return;
    const name = objects.resolve(space[1]);
    const first = inks.get(name) ?? space;
    inks.set(name, first);
    space.splice(2, 2, ...first.slice(2));
  });
}

export async function mendColours(job: Conforming): Promise<void> {
  const { objects } = job.pdf;
  const pressProfile = await setOutputIntent(job);
  const profiles = new Set<string>();
  const cmykUses: [Dict, string][] = [];
  if (job.part > 1) unifyInks(job);
  eachLinked(objects, (holder) => {
    for (const [key, value] of Object.entries(holder)) {
      if (key !== "/Alternate" && objects.resolve(value) === "/DeviceCMYK") cmykUses.push([holder as Dict, key]);
    }
    if (Array.isArray(holder) && holder[0] === "/ICCBased") profiles.add(String(holder[1]));
  });
  for (const reference of profiles) await mendProfile(job, reference);
  if (cmykUses.length === 0 && !job.drawsInCmyk) return;

  const cmyk = objects.add({ value: ["/ICCBased", pressProfile ?? (await addProfile(job, 4))] });
  for (const [holder, key] of cmykUses) holder[key] = cmyk;
  for (const resources of job.drawsInCmyk ? job.resources : []) {
    resources["/ColorSpace"] = { "/DefaultCMYK": cmyk, ...objects.dict(resources["/ColorSpace"]) };
  }
}
