import { warnOfMissingFamily } from "../../../../../system/font-coverage";
import type { EditContext } from "../edit";
import type { EditedPdf } from "../edited-pdf";
import { TextSetter } from "../text";

export async function openSetter(
  pdf: EditedPdf,
  { font, bold, italic }: { font?: string; bold?: boolean; italic?: boolean },
  context: EditContext,
): Promise<TextSetter> {
  await warnOfMissingFamily(context, font);
  return TextSetter.open(pdf, { family: font, bold, italic });
}
