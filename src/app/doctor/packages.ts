/** Names each package once. With no ffmpeg at all, a list of its encoders and filters says nothing more. */
export function listPackages(packages: readonly string[], installed: readonly string[]): string {
  const hasFfmpeg = installed.some((id) => id.startsWith("ffmpeg:"));
  const names = packages.map((name) => (hasFfmpeg ? name : name.replace(/^(ffmpeg.*?) \(.*/, "$1")));
  return [...new Set(names)].join(", ");
}
