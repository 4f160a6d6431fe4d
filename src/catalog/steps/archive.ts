import { asArchive } from "../formats";
import { PACK, UNPACK } from "../operations/archive";
import { checkZipPassword, INPUT_PASSWORD } from "../options/passwords";
import type { OptionFault } from "../options/spec";
import { type StepKind, stepOf } from "./step";

const checkPack: StepKind["check"] = ({ to = "zip", password }): OptionFault | undefined => {
  if (password === undefined || to === "7z") return undefined;
  if (to === "zip") return checkZipPassword(password);
  return { key: "password", problem: `left out for ${to}, as only zip and 7z can be locked` };
};

export const ARCHIVE_STEPS: readonly StepKind[] = [
  stepOf(
    {
      op: "unpack",
      summary: "Takes the files out of an archive, in natural name order. Each is type-checked and scanned.",
      operation: UNPACK,
      options: [INPUT_PASSWORD, ...UNPACK.options],
    },
    (input) => (input && asArchive(input) ? [] : undefined),
  ),
  stepOf(
    { op: "pack", summary: "Puts all the files, of any type, into one archive.", operation: PACK, check: checkPack },
    () => [],
  ),
];
