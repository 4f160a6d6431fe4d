import type { OpenDocument } from "./document";
import { enumerated, indexed, type Uno, type UnoObject } from "./uno";

// What LibreOffice would show in a result, though the author hid it.

const GROUP = "com.sun.star.drawing.GroupShape";

async function removeFrom(uno: Uno, shapes: UnoObject, hiddenLayers: ReadonlySet<string>): Promise<void> {
  for (const shape of await Array.fromAsync(indexed(uno, shapes))) {
    if (!(await uno.get<boolean>(shape, "Visible"))) await uno.call(shapes, "remove", shape);
    else if ((await uno.call<string>(shape, "getShapeType")) === GROUP) await removeFrom(uno, shape, hiddenLayers);
    else if (hiddenLayers.has(await uno.get<string>(shape, "LayerName"))) await uno.call(shapes, "remove", shape);
  }
}

/** A pptx has no layers, and LibreOffice writes a hidden shape into it as an ordinary one. */
export async function removeHiddenShapes({ uno, document }: OpenDocument): Promise<void> {
  const hiddenLayers = new Set<string>();
  for await (const layer of indexed(uno, await uno.call(document, "getLayerManager"))) {
    if (!(await uno.get<boolean>(layer, "IsVisible"))) hiddenLayers.add(await uno.get<string>(layer, "Name"));
  }
  for await (const slide of indexed(uno, await uno.call(document, "getDrawPages"))) {
    await removeFrom(uno, slide, hiddenLayers);
  }
}

/** `indexes` count from 0. */
export async function hideSheets({ uno, document }: OpenDocument, indexes: readonly number[]): Promise<void> {
  const sheets = await Array.fromAsync(indexed(uno, await uno.call(document, "getSheets")));
  for (const [index, sheet] of sheets.entries()) if (indexes.includes(index)) await uno.set(sheet, "IsVisible", false);
}

export async function showSheets({ uno, document }: OpenDocument): Promise<void> {
  for await (const sheet of indexed(uno, await uno.call(document, "getSheets"))) {
    await uno.set(sheet, "IsVisible", true);
  }
}

/** LibreOffice 25.2 prints these prompts whatever its PDF filter is told. */
export async function removePlaceholders({ uno, document }: OpenDocument): Promise<void> {
  for (const field of await Array.fromAsync(enumerated(uno, await uno.call(document, "getTextFields")))) {
    const isPlaceholder = await uno.call<boolean>(field, "supportsService", "com.sun.star.text.textfield.JumpEdit");
    if (isPlaceholder) await uno.call(field, "dispose");
  }
}
