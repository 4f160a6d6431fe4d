import { SECOND_MS } from "../../core/units";
import type { Found } from "./scan";

/** A file, and since when it has been seen not to change. */
export type Sighting = Found & {
  since: number;
  /** Of its bytes at the last reading. A share can change a preallocated file's bytes and none of its times. */
  sha256?: string;
  /** Whether it looks unfinished or has failed, and so must rest for longer. */
  isDoubtful: boolean;
};

/** Keeps what is known of the files that have not changed, and starts afresh with the others. */
export function updateSightings(earlier: ReadonlyMap<string, Sighting>, files: Found[]): Map<string, Sighting> {
  const since = performance.now();
  return new Map(
    files.map((file) => {
      const known = earlier.get(file.path);
      return [file.path, known?.stamp === file.stamp ? known : { ...file, since, isDoubtful: false }];
    }),
  );
}

export function hasRested({ since }: Sighting, seconds: number): boolean {
  return performance.now() - since >= seconds * SECOND_MS;
}

/** Notes the bytes that were just read. Returns false, and starts the wait again, if they are not those read before. */
export function confirmBytes(sighting: Sighting, sha256: string): boolean {
  const isSame = (sighting.sha256 ?? sha256) === sha256;
  sighting.sha256 = sha256;
  if (!isSame) sighting.since = performance.now();
  return isSame;
}
